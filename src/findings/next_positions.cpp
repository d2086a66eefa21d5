#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <ranges>

#include "src/findings/crossover.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr int finest_steps_in_decade = 32;
constexpr std::size_t most_across_interval = 7;
constexpr std::size_t passes_to_confirm = 2;
constexpr double greatest_drift = 2;  // of one row; a gap beyond it is real
constexpr double wide_step = 1.5;     // as a factor of size

/// As a factor, whichever side is ahead.
double gap(const Speedups::value_type& entry) {
  return std::max(entry.second.speedup.median, 1 / entry.second.speedup.median);
}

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

/// The measured positions in the crossing's interval, new ones across it, and one near each end.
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

std::set<std::size_t> unconfirmed_positions(const Crossover& crossover) {
  std::set<std::size_t> positions;
  for (const auto& [lead, from, to] : crossover.stretches) {
    const std::ranges::subrange entries(crossover.speedups.lower_bound(from),
                                        crossover.speedups.upper_bound(to));
    if (lead == Lead::level || entries.empty()) continue;
    const auto widest = std::ranges::max_element(entries, {}, gap);
    const bool is_plain = gap(*widest) > greatest_drift && std::ranges::distance(entries) > 1;
    if (!is_plain && widest->second.passes < passes_to_confirm) positions.insert(widest->first);
  }
  return positions;
}

std::set<std::size_t> next_positions(const Crossover& crossover, Between between) {
  const Speedups& speedups = crossover.speedups;
  std::set<std::size_t> positions = unconfirmed_positions(crossover);
  for (const Wins& lead : crossover.leads) {
    for (const auto& crossing : {lead.begins, lead.ends}) {
      if (crossing) positions.merge(positions_for(*crossing, speedups, between));
    }
  }
  // The advice hangs on each change of lead, and on a close result at the largest size.
  for (auto here = speedups.begin(); here != speedups.end(); ++here) {
    const auto& [position, estimate] = *here;
    const auto next = std::next(here);
    const bool changes = next != speedups.end() && next->second.lead != estimate.lead;
    if (changes && next->first > wide_step * position)
      positions.merge(positions_between(position, next->first, 1, between));
    const bool is_close = gap(*here) < greatest_drift;
    const bool has_changed =
        here != speedups.begin() && std::prev(here)->second.lead != estimate.lead;
    if (is_close && estimate.passes < passes_to_confirm &&
        (changes || has_changed || next == speedups.end()))
      positions.insert(position);
  }
  return positions;
}

}  // namespace gpubench
