#pragma once

#include <string>

#include "src/analysis/crossover.hpp"

namespace gpubench {

/// The crossover in plain words, claiming nothing beyond the sizes measured.
std::string sentence_for(const Crossover& crossover, const Series& series);

/// "1e6", or along a parameter "ops=64".
std::string position_text(std::size_t position, const Series& series);

}  // namespace gpubench
