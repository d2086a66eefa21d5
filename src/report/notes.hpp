#pragma once

#include <string>
#include <vector>

#include "src/analysis/series.hpp"

namespace gpubench {

/// What stands under a series' table: how it was checked and run, and what it left out.
std::vector<std::string> notes_on(const Series& series, const Results& results);

}  // namespace gpubench
