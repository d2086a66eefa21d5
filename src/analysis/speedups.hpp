// Who is ahead at each position, allowing for noise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/series.hpp"

namespace gpubench {

struct Side {
  std::string name{};
  Target target = Target::cpu;
  std::string variant{};  ///< empty for the fastest at each position
  Timer timer = Timer::total;
  std::optional<Transfer> transfer{};
};

struct Pairing {
  Side baseline{};
  Side challenger{};
};

/// `serial` against `openmp`; then `cpu` against `gpu-resident` and each `gpu-<transfer>`.
const std::vector<Pairing>& all_pairings();

/// By position. One is left out if the variant that was fastest nearest to it was skipped there,
/// since the side would then look slower than it is.
std::map<std::size_t, const Row*> best_rows(const Series& series, const Side& side);

enum class Lead : std::uint8_t { behind, level, ahead };

std::string name_of(Lead lead);

struct SpeedupEstimate {
  Estimate speedup{};  ///< the challenger's; its interval allows for drift
  std::size_t rematches = 0;
};

using Speedups = std::map<std::size_t, SpeedupEstimate>;

/// All that was measured of one pairing, by position.
struct Evidence {
  struct Times {
    Estimate baseline;
    Estimate challenger;
  };
  std::map<std::size_t, Times> swept{};
  std::map<std::size_t, std::vector<Rounds>> rematches{};
};

Lead lead_of(const SpeedupEstimate& estimate);

/// Of two rows that were measured one after the other.
SpeedupEstimate standing_of(const Estimate& baseline, const Estimate& challenger);
SpeedupEstimate standing_of(const Rounds& rounds);

/// Where both sides were measured.
Evidence evidence_of(const Series& series, const Pairing& pairing);

/// Rematches overrule the sweep. Where two measurements of one position disagree, every estimate
/// nearby is at least that uncertain.
Speedups standings_of(const Evidence& evidence);

}  // namespace gpubench
