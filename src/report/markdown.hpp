#pragma once

#include <string>

#include "src/results/results.hpp"

namespace gpubench {

/// What the console shows, answers first. No text from the results can act as markup.
std::string markdown_report(const Results& results);

}  // namespace gpubench
