// A crossover is the size from which the challenger wins, beyond the noise, at every larger size
// measured. Along a parameter, its values stand for the sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/analysis/speedups.hpp"

namespace gpubench {

/// `unclear`: the sides are level at the largest size, or a lead has ended by then.
enum class Verdict : std::uint8_t { crosses, always, never, unclear };

std::string name_of(Verdict verdict);

/// Where the two curves run side by side: within a tenth, over at least a threefold range.
struct LevelRange {
  std::size_t from = 0;
  std::size_t to = 0;
  double least_speedup = 0;
  double greatest_speedup = 0;
};

/// Where a lead begins or ends. `low` and `high` were measured, and the sides are level between.
struct Crossing {
  double size = 0;
  std::size_t low = 0;
  std::size_t high = 0;
};

/// An unbroken run of wins. It has no crossing where it reaches the end of the sweep.
struct Wins {
  std::size_t first = 0;
  std::size_t last = 0;
  std::optional<Crossing> begins{};
  std::optional<Crossing> ends{};
};

struct Crossover {
  Pairing pairing{};
  Speedups speedups{};  ///< never empty
  std::vector<Wins> leads{};
  Verdict verdict = Verdict::unclear;
  std::optional<Crossing> crossing{};  ///< for `crosses`
  std::optional<LevelRange> level{};   ///< around the crossing, or up to the largest size
};

/// `speedups` must not be empty. The challenger wins nowhere that `without_copies` does not.
Crossover find_crossover(Speedups speedups, Pairing pairing = {},
                         const Crossover* without_copies = nullptr);

/// For each pairing that has a position in common.
std::vector<Crossover> crossovers_of(const Series& series);

/// Leaves out a lone peak that only the sweep saw: over twice the speed-up at both neighbours,
/// beside another win. A run measures those again, but older files have them.
double best_speedup(const Speedups& speedups);

/// Whether refining it ran out of time.
bool was_cut_short(const Crossover& crossover, const Series& series, const Results& results);

/// Where a lead or a loss is short or slight, and has not yet held in two passes.
std::set<std::size_t> unconfirmed_positions(const Speedups& speedups);

/// Which positions may be measured besides those that have been.
enum class Between : std::uint8_t { any, powers_of_two, none };

/// Where the sides should take turns next: around each crossing, and wherever else a verdict or the
/// best speed-up rests on too little.
std::set<std::size_t> next_positions(const Crossover& crossover, Between between);

}  // namespace gpubench
