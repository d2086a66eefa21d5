// Who is ahead at each position, allowing for noise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/findings/series.hpp"
#include "src/model/statistics.hpp"

namespace gpubench {

struct Side {
  std::string name{};
  Target target = Target::cpu;
  std::string variant{};  ///< empty for the fastest at each position
  Timer timer = Timer::total;
  std::optional<Transfer> transfer{};
  VariantRole role = VariantRole::named;
};

bool is_on(const Side& side, const RowId& row);

struct Pairing {
  Side baseline{};
  Side challenger{};
};

inline bool is_gpu_against_cpu(const Pairing& pairing) {
  return pairing.baseline.target != pairing.challenger.target;
}

/// A variant's calls, without copies.
inline Side side_of(Target target, const std::string& variant = "") {
  return {variant, target, variant, target == Target::gpu ? Timer::resident : Timer::total};
}

/// A GPU function's calls, with the copies.
inline Side copying_side(const std::string& function) {
  return {function, Target::gpu, function, Timer::total, Transfer::pageable};
}

/// On each side, every variant against that side's baseline. Then against the CPU: each of several
/// GPU functions, and the GPU's best.
std::vector<Pairing> pairings_for(const Series& series);

/// By position. One is left out if the variant that was fastest nearest to it was skipped there,
/// since the side would then look slower than it is.
std::map<std::size_t, const Row*> best_rows(const Series& series, const Side& side);

/// Seconds by position, of the rows of the same kind as `like`.
std::map<double, double> curve_of(const Series& series, const RowId& like);

/// Rows that took over twice as long as their neighbours in the sweep suggest.
std::vector<const Row*> surprising_rows(const Series& series);

/// Whether it is that of a tuned variant, and well behind all threads.
bool is_badly_tuned(const Row& row, const Series& series);

enum class Lead : std::uint8_t { behind, level, ahead };

std::string name_of(Lead lead);

/// A smaller speed-up would repay no port, and may not hold in the next run.
constexpr double worth_a_port = 1.25;

/// A larger one counts however noisy it is, unless other work disturbed it.
constexpr double beyond_doubt = 1.5;

/// A speed-up between those two limits counts only if its confidence interval leaves out 1.
Lead lead_of(const Estimate& speedup, bool is_disturbed = false);

struct SpeedupEstimate {
  Estimate speedup{};            ///< the challenger's; its interval allows for drift
  std::size_t passes = 0;        ///< in which the sides took turns here; 0 if it is the sweep's
  Lead lead = lead_of(speedup);  ///< find_crossover() may change a borderline one
};

/// By position.
using Speedups = std::map<std::size_t, SpeedupEstimate>;

/// Samples do not show how a time moves with the moment, or with where its arrays happen to lie.
constexpr double drift_if_measured_once = 1.1;

/// Of two rows that were measured one after the other.
Estimate ratio_of(const Estimate& baseline, const Estimate& challenger);

/// Wherever both sides were measured. At a size of the sweep, it is the ratio of the table's times.
Speedups speedups_of(const Series& series, const Pairing& pairing);

}  // namespace gpubench
