#pragma once

#include <string>

#include "src/results/results.hpp"

namespace gpubench {

/// A line for each series, with its crossovers and best speed-ups. Empty unless several have any.
std::string summary_of(const Results& results);

}  // namespace gpubench
