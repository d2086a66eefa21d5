// Verdicts in plain words, claiming nothing beyond the sizes measured.
#pragma once

#include <string>

#include "src/analysis/crossover.hpp"
#include "src/analysis/limits.hpp"
#include "src/analysis/reuse.hpp"

namespace gpubench {

std::string sentence_for(const Crossover& crossover, const Series& series, const Results& results);
std::string sentence_for(const Reuse& reuse, const Series& series, const Results& results);

/// For a table: "5.0e4", "1e6..1e7" if the sides are about level over that range, or the verdict.
std::string outcome_of(const Crossover& crossover);

/// A caveat on what the challenger was raced against, or nothing.
std::string remark_on(const Crossover& crossover, const Series& series);

/// "one core", "OpenMP", "the CPU", "the GPU" or "the recorded GPU".
std::string name_in_text(const Side& side, const Results& results);

/// "1e6", or along a parameter "ops=64".
std::string position_text(std::size_t position, const Series& series);

/// "launch latency", "memory bandwidth", "f64 arithmetic" and so on.
std::string bound_text(Bound bound, Target target, DType dtype, const Ceilings& ceilings);

/// What binds each side at the largest size, and the challenger below its crossover. Empty without
/// the ceilings.
std::string reason_for(const Crossover& crossover, const Series& series, const Results& results);

}  // namespace gpubench
