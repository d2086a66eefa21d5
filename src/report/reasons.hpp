// Why a verdict came out as it did, from the measured ceilings.
#pragma once

#include <string>

#include "src/analysis/crossover.hpp"
#include "src/analysis/limits.hpp"

namespace gpubench {

/// "launch latency", "memory bandwidth", "f64 arithmetic" and so on.
std::string bound_text(Bound bound, Target target, DType dtype, const Ceilings& ceilings);

/// What binds each side at the largest size, and the challenger below its crossover. Empty without
/// the ceilings.
std::string reason_for(const Crossover& crossover, const Series& series, const Results& results);

}  // namespace gpubench
