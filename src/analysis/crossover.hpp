// A crossover is the size from which the challenger wins at every larger size measured.
// Along a parameter, its values stand for the sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/series.hpp"

namespace gpubench {

/// `unclear`: the challenger wins somewhere, but not at the largest size.
enum class Verdict : std::uint8_t { crosses, always, never, unclear };

std::string name_of(Verdict verdict);

struct Crossing {
  double size = 0;       ///< interpolated on log-log axes
  std::size_t low = 0;   ///< the last size that the challenger loses
  std::size_t high = 0;  ///< the next size measured
};

struct Crossover {
  std::string baseline{};
  std::string challenger{};
  Verdict verdict = Verdict::unclear;
  std::optional<Crossing> crossing{};
  std::map<std::size_t, double> speedups{};  ///< the challenger's, where both were measured
};

/// Empty if the curves have no size in common.
std::optional<Crossover> find_crossover(const Curve& baseline, const Curve& challenger);

/// `serial` against `openmp`; then `cpu` against `gpu-resident` and each `gpu-<transfer>`.
std::vector<Crossover> crossovers_of(const Series& series);

}  // namespace gpubench
