#include "src/analysis/crossover.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>
#include <utility>

namespace gpubench {
namespace {

constexpr double shortest_plateau = 4;  // as a factor of size
constexpr double flat_within = 1.1;     // as a speed-up; a slow rise through 1 is no plateau
constexpr double longest_flicker = 2;
constexpr double tallest_peak = 2;  // over its neighbours; scripts/plotting/runs.py has the same

using Entry = Speedups::value_type;

bool is_ahead(const Entry& entry) { return lead_of(entry.second) == Lead::ahead; }
bool is_level(const Entry& entry) { return lead_of(entry.second) == Lead::level; }
double log_size(const Entry& entry) { return std::log(static_cast<double>(entry.first)); }

/// The part of this step, on a log axis, over which the straight line of the speed-up is above 1.
double share_above_one(const Entry& from, const Entry& to) {
  const auto [less, more] =
      std::minmax({std::log(from.second.speedup.median), std::log(to.second.speedup.median)});
  if (more <= 0) return 0;
  return less >= 0 ? 1 : more / (more - less);
}

/// Goes outward from a lead's outermost `win`, up or down as the iterator does, through level
/// positions to a loss. Empty at the end of the sweep.
template <class Iterator>
std::optional<Crossing> crossing_beyond(const Iterator& win, const Iterator& end) {
  const Iterator next = std::next(win);
  if (next == end) return std::nullopt;
  const Iterator past_level = std::find_if_not(next, end, is_level);
  const bool finds_loss = past_level != end && !is_ahead(*past_level);
  const Iterator far = finds_loss ? past_level : std::prev(past_level);
  const double level_width =
      past_level == next ? 0 : std::abs(log_size(*std::prev(past_level)) - log_size(*next));
  const bool is_flat = std::all_of(next, past_level, [&](const Entry& entry) {
    const bool is_beside_win =
        std::abs(log_size(entry) - log_size(*win)) < std::log(shortest_plateau);
    return is_beside_win || std::abs(std::log(entry.second.speedup.median)) < std::log(flat_within);
  });
  const bool has_plateau = level_width > std::log(shortest_plateau) && (is_flat || !finds_loss);

  double at = log_size(*win);
  if (has_plateau) {
    at = (at + log_size(*next)) / 2;
  } else {
    // Noise can take the line across 1 several times. Adding up its parts above 1 averages them.
    for (Iterator from = win; from != far; ++from) {
      const Entry& to = *std::next(from);
      at += share_above_one(*from, to) * (log_size(to) - log_size(*from));
    }
  }
  const auto [low, high] = std::minmax(win->first, far->first);
  return Crossing{std::exp(at), low, high, has_plateau};
}

/// Close to a crossing, a lone win followed by a tie is noise, and no lead of its own.
Speedups without_flicker(Speedups speedups) {
  std::optional<std::size_t> lead_begins;
  bool has_tie_between = false;
  for (Entry& entry : speedups | std::views::reverse) {
    if (is_level(entry)) {
      has_tie_between = true;
    } else if (!is_ahead(entry)) {
      lead_begins.reset();
    } else if (lead_begins && has_tie_between && entry.first * longest_flicker > *lead_begins) {
      entry.second.speedup.low = 1;
    } else {
      lead_begins = entry.first;
      has_tie_between = false;
    }
  }
  return speedups;
}

Verdict verdict_for(const Speedups& speedups, const std::vector<Wins>& leads) {
  const Lead at_largest = lead_of(speedups.rbegin()->second);
  if (at_largest == Lead::ahead) return leads.back().begins ? Verdict::crosses : Verdict::always;
  return leads.empty() && at_largest == Lead::behind ? Verdict::never : Verdict::unclear;
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"crosses", "always", "never", "unclear"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::vector<Wins> leads_in(const Speedups& speedups) {
  const Speedups steady = without_flicker(speedups);
  std::vector<Wins> leads;
  auto first = std::ranges::find_if(steady, is_ahead);
  while (first != steady.end()) {
    const auto past = std::find_if_not(first, steady.end(), is_ahead);
    const auto last = std::prev(past);
    leads.push_back({first->first, last->first,
                     crossing_beyond(std::make_reverse_iterator(std::next(first)), steady.rend()),
                     crossing_beyond(last, steady.end())});
    first = std::find_if(past, steady.end(), is_ahead);
  }
  return leads;
}

Crossover find_crossover(Speedups speedups, Pairing pairing) {
  Crossover found{std::move(pairing), std::move(speedups)};
  found.leads = leads_in(found.speedups);
  found.verdict = verdict_for(found.speedups, found.leads);
  if (found.verdict == Verdict::crosses) found.crossing = found.leads.back().begins;
  return found;
}

double best_speedup(const Speedups& all) {
  std::vector<double> speedups;
  for (const auto& [position, estimate] : all) speedups.push_back(estimate.speedup.median);
  double best = std::max(speedups.front(), speedups.back());
  for (std::size_t k = 1; k + 1 < speedups.size(); ++k) {
    const double beside = std::max(speedups[k - 1], speedups[k + 1]);
    if (beside <= 1 || speedups[k] <= tallest_peak * beside) best = std::max(best, speedups[k]);
  }
  return best;
}

bool was_cut_short(const Crossover& crossover, const Series& series, const Results& results) {
  return std::ranges::count(results.cut_short,
                            CutShort{series.id, crossover.pairing.challenger.name}) > 0;
}

std::vector<Crossover> crossovers_of(const Series& series) {
  std::vector<Crossover> all;
  for (const Pairing& pairing : all_pairings()) {
    Speedups speedups = standings_of(evidence_of(series, pairing));
    if (!speedups.empty()) all.push_back(find_crossover(std::move(speedups), pairing));
  }
  return all;
}

}  // namespace gpubench
