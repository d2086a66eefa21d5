#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>

#include "src/analysis/crossover.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr int finest_steps_in_decade = 32;
constexpr std::size_t most_across_interval = 7;
constexpr double close = 1.3;  // as a speed-up

/// Up to `most` round positions strictly between, evenly spaced on a log axis. They come from one
/// fixed scale, so that later passes and other runs meet the same ones.
std::set<std::size_t> positions_between(std::size_t low, std::size_t high, std::size_t most,
                                        Between between) {
  if (between == Between::none) return {};
  const bool is_any = between == Between::any;
  for (double step = is_any ? std::numbers::ln10 / finest_steps_in_decade : std::numbers::ln2;;
       step *= 2) {
    std::set<std::size_t> found;
    for (int k = static_cast<int>(std::log(low) / step); k * step < std::log(high); ++k) {
      const double size = is_any ? rough_size(std::exp(k * step))
                                 : std::exp2(std::round(k * step / std::numbers::ln2));
      const auto position = static_cast<std::size_t>(size);
      if (position > low && position < high) found.insert(position);
    }
    if (found.size() <= most) return found;
  }
}

/// All that its interval holds, more across it, and one more in each of its end steps.
std::set<std::size_t> positions_for(const Crossing& crossing, const Speedups& speedups,
                                    Between between) {
  const auto low = speedups.find(crossing.low);
  const auto high = speedups.find(crossing.high);
  auto positions = positions_between(low->first, high->first, most_across_interval, between);
  positions.merge(positions_between(low->first, std::next(low)->first, 1, between));
  positions.merge(positions_between(std::prev(high)->first, high->first, 1, between));
  for (auto known = low; known != std::next(high); ++known) positions.insert(known->first);
  return positions;
}

}  // namespace

std::set<std::size_t> next_positions(const Crossover& crossover, Between between) {
  const Speedups& speedups = crossover.speedups;
  std::set<std::size_t> positions = unconfirmed_positions(speedups);
  for (const Wins& lead : crossover.leads) {
    for (const auto& crossing : {lead.begins, lead.ends}) {
      if (crossing) positions.merge(positions_for(*crossing, speedups, between));
    }
  }

  // The verdict hangs on the largest size, and the best tie may yet be a win.
  const auto& best = *std::ranges::max_element(
      speedups, {}, [](const auto& entry) { return entry.second.speedup.median; });
  for (const auto& [position, estimate] : {*speedups.rbegin(), best}) {
    const bool is_close = estimate.speedup.low < close && estimate.speedup.high > 1 / close;
    if (is_close && estimate.passes < 2) positions.insert(position);
  }
  if (best.second.speedup.median > best_speedup(speedups)) positions.insert(best.first);
  return positions;
}

}  // namespace gpubench
