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

/// Where a lead begins or ends. `low` and `high` were measured, and the sides are level between.
struct Crossing {
  double size = 0;
  std::size_t low = 0;
  std::size_t high = 0;
  bool has_plateau = false;  ///< they are level for long, and `size` is where the lead shows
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
};

std::vector<Wins> leads_in(const Speedups& speedups);

/// `speedups` must not be empty.
Crossover find_crossover(Speedups speedups, Pairing pairing = {});

/// Leaves out a lone peak beside another win: over twice the speed-up at both neighbours. One slow
/// row of the baseline makes such a peak.
double best_speedup(const Speedups& speedups);

/// Whether its narrowing ran out of time.
bool was_cut_short(const Crossover& crossover, const Series& series, const Results& results);

/// For each pairing that has a position in common.
std::vector<Crossover> crossovers_of(const Series& series);

/// The positions that may be measured besides the sweep's own.
enum class Between : std::uint8_t { any, powers_of_two, none };

/// Empty once every crossing is known within 10%, or noise forbids more. None of `barred` is
/// offered.
std::optional<std::size_t> next_rematch(const Speedups& speedups, Between between,
                                        const std::set<std::size_t>& barred);

constexpr std::size_t fewest_rounds = 3;

/// A wide skip takes few rounds to see, and a tie takes the most.
bool needs_another_round(const Rounds& rounds);

}  // namespace gpubench
