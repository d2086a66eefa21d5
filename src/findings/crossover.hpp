// Who leads over which sizes, and where the sides break even. In a sweep of a parameter, read
// its values for "sizes".
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/findings/speedups.hpp"

namespace gpubench {

/// `unclear`: the sides are level at the largest size, or a lead has ended by then.
enum class Verdict : std::uint8_t { crosses, always, never, unclear };

std::string name_of(Verdict verdict);

/// A range over which the challenger is ahead, level or behind. The next begins where it ends.
struct Stretch {
  Lead lead = Lead::level;
  std::size_t from = 0;
  std::size_t to = 0;
};

/// Whether it is more than the narrow band around any crossing.
inline bool is_wide(const Stretch& stretch) { return stretch.to >= 3 * stretch.from; }

/// Where the sides break even. `low` and `high` were measured, and neither is surely faster
/// between.
struct Crossing {
  double size = 0;
  std::size_t low = 0;
  std::size_t high = 0;
};

/// The measured positions at which the challenger is ahead. It has no crossing at a sweep's end.
struct Wins {
  std::size_t first = 0;
  std::size_t last = 0;
  std::optional<Crossing> begins{};
  std::optional<Crossing> ends{};
};

/// All that is said of two sides in words.
struct Outcome {
  std::vector<Stretch> stretches{};    ///< in order, and over all the positions compared
  std::optional<Crossing> crossing{};  ///< below a lead that lasts
  Estimate last_speedup{};

  [[nodiscard]] std::size_t largest() const { return stretches.back().to; }
  [[nodiscard]] bool wins() const { return stretches.back().lead == Lead::ahead; }
  [[nodiscard]] bool has(Lead lead) const;
};

struct Crossover : Outcome {
  Pairing pairing{};
  Speedups speedups{};  ///< never empty
  std::vector<Wins> leads{};
  Verdict verdict = Verdict::unclear;
};

/// `speedups` must not be empty.
Crossover find_crossover(Speedups speedups, Pairing pairing = {});

using Crossovers = std::vector<Crossover>;

/// For each pairing that has a position in common, below any failure.
Crossovers crossovers_of(const Series& series);

// These are null if that was not measured.

/// The GPU against the CPU, with that transfer mode or on resident data.
const Crossover* gpu_crossover(const Crossovers& all, std::optional<Transfer> transfer);

/// All threads against one.
const Crossover* threads_crossover(const Crossovers& all);

double best_speedup(const Speedups& speedups);

/// Whether refining it ran out of time.
bool was_cut_short(const Crossover& crossover, const Series& series, const Results& results);

/// Where a stretch may be chance, and has not yet held in two passes.
std::set<std::size_t> unconfirmed_positions(const Crossover& crossover);

/// Which positions may be measured besides those that have been.
enum class Between : std::uint8_t { any, powers_of_two, none };

/// Where to measure next: the unconfirmed positions, and around each crossing and change of lead.
std::set<std::size_t> next_positions(const Crossover& crossover, Between between);

}  // namespace gpubench
