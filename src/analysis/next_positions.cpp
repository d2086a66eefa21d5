
#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <vector>

#include "src/analysis/crossover.hpp"
#include "src/analysis/statistics.hpp"
#include "src/io/units.hpp"

namespace gpubench {
namespace {

constexpr double narrow_enough = 1.21;  // 10% either way
constexpr double long_step = 2.5;
constexpr double narrowest_step = 1.11;
constexpr double wide_gap = 1.3;  // as a speed-up
constexpr std::size_t most_rounds = 9;

/// A position, and how many rematches it should have had.
struct Wish {
  std::size_t position;
  std::size_t rematches = 1;
};

using Wishes = std::vector<Wish>;

// What a verdict or an interval hangs on is measured at two moments, which shows the drift.
constexpr std::size_t twice = 2;

double factor(std::size_t low, std::size_t high) {
  return static_cast<double>(high) / static_cast<double>(low);
}

bool is_wide(const SpeedupEstimate& estimate) {
  return estimate.speedup.low > wide_gap || estimate.speedup.high < 1 / wide_gap;
}

/// Strictly between, near the middle on a log axis, and round enough to read.
std::optional<std::size_t> middle_of(std::size_t low, std::size_t high, Between between) {
  if (between == Between::none) return std::nullopt;
  const double middle = static_cast<double>(low) * std::sqrt(factor(low, high));
  const auto chosen = static_cast<std::size_t>(between == Between::powers_of_two
                                                   ? std::exp2(std::round(std::log2(middle)))
                                                   : rough_size(middle));
  return chosen > low && chosen < high ? std::optional(chosen) : std::nullopt;
}

/// In order: halving the long steps at the interval's ends, ties of the sweep, the short steps, and
/// the ends themselves.
Wishes to_narrow(const Crossing& crossing, bool begins, const Speedups& speedups, Between between) {
  using Step = std::pair<std::size_t, std::size_t>;
  const Step lower{crossing.low, speedups.upper_bound(crossing.low)->first};
  const Step upper{std::prev(speedups.find(crossing.high))->first, crossing.high};
  std::vector<Step> steps{begins ? upper : lower};
  if (!crossing.has_plateau) steps.push_back(begins ? lower : upper);
  const auto width = [](const Step& step) { return factor(step.first, step.second); };
  std::ranges::stable_sort(steps, std::greater(), width);

  // Where ties fill most of the interval, shaving its ends gains little.
  const double whole = crossing.has_plateau ? width(steps[0]) : factor(crossing.low, crossing.high);
  const double worth_halving = std::max(narrowest_step, std::cbrt(whole));
  Wishes wishes;
  for (const Step& step : steps) {
    const auto middle = middle_of(step.first, step.second, between);
    if (middle && width(step) > std::max(long_step, worth_halving)) wishes.push_back({*middle});
  }
  for (const Step& step : steps) {
    for (const std::size_t end : {step.first, step.second}) {
      if (lead_of(speedups.at(end)) == Lead::level) wishes.push_back({end});
    }
  }
  for (const Step& step : steps) {
    const auto middle = middle_of(step.first, step.second, between);
    if (middle && whole > narrow_enough && width(step) > worth_halving) wishes.push_back({*middle});
  }
  for (const auto& [end, step] :
       {std::pair(crossing.low, lower), std::pair(crossing.high, upper)}) {
    // A wide skip needs no second look, unless it opens so suddenly that a row may be disturbed.
    const bool is_doubted = !is_wide(speedups.at(end)) || width(step) < wide_gap;
    if (is_doubted && std::ranges::count(steps, step) > 0) wishes.push_back({end, twice});
  }
  return wishes;
}

}  // namespace

std::optional<std::size_t> next_rematch(const Speedups& speedups, Between between,
                                        const std::set<std::size_t>& barred) {
  const auto& [largest, at_largest] = *speedups.rbegin();
  const auto leads = leads_in(speedups);
  Wishes wishes;
  if (!is_wide(at_largest)) wishes.push_back({largest});
  const auto add = [&](const std::optional<Crossing>& crossing, bool begins) {
    if (crossing)
      std::ranges::copy(to_narrow(*crossing, begins, speedups, between),
                        std::back_inserter(wishes));
  };
  for (auto lead = leads.rbegin(); lead != leads.rend(); ++lead) {
    // A lone win or a lone loss is most often a disturbed row.
    if (lead->ends && lead->first == lead->last) wishes.push_back({lead->first});
    if (const auto earlier = std::next(lead); earlier != leads.rend()) {
      const auto between_them = speedups.upper_bound(earlier->last);
      if (std::next(between_them)->first == lead->first) wishes.push_back({between_them->first});
    }
  }
  for (const Wins& lead : leads | std::views::reverse) {
    add(lead.begins, true);
    add(lead.ends, false);
  }
  if (leads.empty()) {  // the most hopeful tie may yet be a win
    const auto& [position, best] = *std::ranges::max_element(
        speedups, {}, [](const auto& entry) { return entry.second.speedup.median; });
    if (lead_of(best) == Lead::level) wishes.push_back({position});
  }
  if (!is_wide(at_largest) && lead_of(at_largest) != Lead::level)
    wishes.push_back({largest, twice});

  const auto next = std::ranges::find_if(wishes, [&](const Wish& wish) {
    const auto known = speedups.find(wish.position);
    return !barred.contains(wish.position) &&
           (known == speedups.end() || known->second.rematches < wish.rematches);
  });
  return next == wishes.end() ? std::nullopt : std::optional(next->position);
}

bool needs_another_round(const Rounds& rounds) {
  if (rounds.size() < fewest_rounds) return true;
  const SpeedupEstimate estimate = standing_of(rounds);
  if (is_wide(estimate) || rounds.size() == most_rounds) return false;
  if (rounds.size() < samples_for_95_percent) return true;
  // More rounds would only confirm a tie in which the median itself is within the drift.
  const Rounds typical{{estimate.speedup.median, 1}};
  return lead_of(estimate) == Lead::level && lead_of(standing_of(typical)) != Lead::level;
}

}  // namespace gpubench
