#pragma once

#include <string>

#include "src/results/results.hpp"

namespace gpubench {

/// The run for a person, in 100 columns: the machine, each series' table and verdicts, and a
/// summary.
std::string console_report(const Results& results);

}  // namespace gpubench
