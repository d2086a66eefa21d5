#include "src/analysis/speedups.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "src/analysis/statistics.hpp"

namespace gpubench {
namespace {

// Samples do not show how a time moves with the moment, or with where its arrays happen to lie.
// Taking turns cancels the first of these.
constexpr double drift_between_rows = 1.1;
constexpr double drift_within_a_rematch = 1.03;
constexpr double greatest_drift = 2;  // a row that is further off was disturbed
constexpr double neighbourhood = 10;  // as a factor of size

Estimate widened(Estimate estimate, double factor) {
  return {estimate.median, estimate.low / factor, estimate.high * factor};
}

bool is_on(const Side& side, const RowId& row) {
  return row.point.target == side.target && row.timer == side.timer &&
         row.transfer == side.transfer &&
         (side.variant.empty() || side.variant == row.point.variant);
}

/// Their middle, with the width of the widest.
SpeedupEstimate pooled(const std::vector<Rounds>& rematches) {
  std::vector<double> medians;
  double below = 1;
  double above = 1;
  for (const Rounds& rounds : rematches) {
    const auto [median, low, high] = standing_of(rounds).speedup;
    medians.push_back(median);
    below = std::min(below, low / median);
    above = std::max(above, high / median);
  }
  const double median = estimate_median(std::move(medians)).median;
  return {{median, median * below, median * above}, rematches.size()};
}

/// The factor between the least and the greatest of the speed-ups measured at one position.
double disagreement(const Evidence& evidence, std::size_t position) {
  std::vector<double> speedups;
  for (const Rounds& rounds : evidence.rematches.at(position))
    speedups.push_back(standing_of(rounds).speedup.median);
  if (const auto swept = evidence.swept.find(position); swept != evidence.swept.end()) {
    const double first = swept->second.baseline.median / swept->second.challenger.median;
    if (std::max(first / speedups[0], speedups[0] / first) < greatest_drift)
      speedups.push_back(first);
  }
  const auto [least, greatest] = std::ranges::minmax(speedups);
  return std::min(greatest / least, greatest_drift);
}

/// Whether this variant was the fastest at its nearest position.
bool leads_nearby(const Series& series, const std::map<std::size_t, const Row*>& best,
                  const RowId& like, std::size_t position) {
  const auto distance = [&](std::size_t other) {
    return std::abs(std::log(static_cast<double>(other) / static_cast<double>(position)));
  };
  std::optional<std::size_t> nearest;
  for (const auto& [other, row] : best) {
    if (row_for(series, like, other) != nullptr &&
        (!nearest || distance(other) < distance(*nearest)))
      nearest = other;
  }
  return nearest && best.at(*nearest)->id.point.variant == like.point.variant;
}

}  // namespace

const std::vector<Pairing>& all_pairings() {
  static const auto pairings = [] {
    const Side cpu{"cpu"};
    std::vector<Pairing> all{{{"serial", Target::cpu, "serial"}, {"openmp", Target::cpu, "openmp"}},
                             {cpu, {"gpu-resident", Target::gpu, "", Timer::resident}}};
    for (const Transfer transfer : all_transfers) {
      all.push_back({cpu, {"gpu-" + name_of(transfer), Target::gpu, "", Timer::total, transfer}});
    }
    return all;
  }();
  return pairings;
}

std::map<std::size_t, const Row*> best_rows(const Series& series, const Side& side) {
  std::map<std::size_t, const Row*> best;
  for (const Row* row : series.rows) {
    if (!is_on(side, row->id)) continue;
    const Row*& known = best[position_of(row->id.point, series)];
    if (known == nullptr || time_of(*row).median < time_of(*known).median) known = row;
  }
  auto fair = best;
  for (const Skipped* skip : series.skipped) {
    const RowId missing{skip->point, side.timer, side.transfer};
    const std::size_t position = position_of(skip->point, series);
    if (is_on(side, missing) && row_for(series, missing, position) == nullptr &&
        leads_nearby(series, best, missing, position)) {
      fair.erase(position);
    }
  }
  return fair;
}

std::string name_of(Lead lead) {
  constexpr std::array names{"behind", "level", "ahead"};
  return names.at(static_cast<std::size_t>(lead));
}

Lead lead_of(const SpeedupEstimate& estimate) {
  if (estimate.speedup.low > 1) return Lead::ahead;
  return estimate.speedup.high < 1 ? Lead::behind : Lead::level;
}

SpeedupEstimate standing_of(const Estimate& baseline, const Estimate& challenger) {
  return {widened({baseline.median / challenger.median, baseline.low / challenger.high,
                   baseline.high / challenger.low},
                  drift_between_rows)};
}

SpeedupEstimate standing_of(const Rounds& rounds) {
  std::vector<double> speedups(rounds.size());
  std::ranges::transform(rounds, speedups.begin(),
                         [](Round round) { return round.baseline / round.challenger; });
  return {widened(estimate_median(std::move(speedups)), drift_within_a_rematch), 1};
}

Evidence evidence_of(const Series& series, const Pairing& pairing) {
  Evidence evidence;
  auto& swept = evidence.swept;
  const auto challengers = best_rows(series, pairing.challenger);
  for (const auto& [position, row] : best_rows(series, pairing.baseline)) {
    if (challengers.contains(position))
      swept[position] = {time_of(*row), time_of(*challengers.at(position))};
  }
  for (const PairedMeasurement* rematch : series.rematches) {
    if (rematch->challenger == pairing.challenger.name && !swept.empty() &&
        rematch->position >= swept.begin()->first && rematch->position <= swept.rbegin()->first) {
      evidence.rematches[rematch->position].push_back(rematch->rounds);
    }
  }
  return evidence;
}

Speedups standings_of(const Evidence& evidence) {
  Speedups speedups;
  for (const auto& [position, times] : evidence.swept)
    speedups[position] = standing_of(times.baseline, times.challenger);
  for (const auto& [position, rematches] : evidence.rematches)
    speedups[position] = pooled(rematches);
  for (const auto& [place, rematches] : evidence.rematches) {
    const double drift = disagreement(evidence, place);
    for (auto& [position, estimate] : speedups) {
      const double distance = static_cast<double>(position) / static_cast<double>(place);
      if (std::max(distance, 1 / distance) >= neighbourhood) continue;
      auto& [median, low, high] = estimate.speedup;
      low = std::min(low, median / drift);
      high = std::max(high, median * drift);
    }
  }
  return speedups;
}

}  // namespace gpubench
