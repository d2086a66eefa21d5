#include "src/findings/crossover.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>
#include <utility>

#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

using Entry = Speedups::value_type;

bool is_ahead(const Entry& entry) { return entry.second.lead == Lead::ahead; }
bool is_level(const Entry& entry) { return entry.second.lead == Lead::level; }
bool is_surely_faster(const Entry& entry) { return entry.second.speedup.low > 1; }
bool is_surely_slower(const Entry& entry) {
  return entry.second.lead == Lead::behind || entry.second.speedup.high < 1;
}
double log_size(const Entry& entry) { return std::log(static_cast<double>(entry.first)); }
double log_speedup(const Entry& entry) { return std::log(entry.second.speedup.median); }

/// Whether a position could as well have the lead `other`, as far as its interval tells.
bool is_borderline(const SpeedupEstimate& here, Lead other) {
  if (here.lead != Lead::level && other != Lead::level) return false;
  const auto [median, low, high] = here.speedup;
  const bool is_loss = here.lead == Lead::behind || other == Lead::behind;
  const Estimate gain = is_loss ? Estimate{1 / median, 1 / high, 1 / low} : here.speedup;
  return gain.low < worth_a_port && gain.high > worth_a_port && gain.median > 1 &&
         (here.lead == Lead::level || gain.median < beyond_doubt);
}

/// Curves that run along the edge of a lead would cross it many times by chance. So borderline
/// positions between two that have `lead` get it too.
void join_borderline_positions(Speedups& speedups, Lead lead) {
  const auto has_other_lead = [&](const Entry& one) { return one.second.lead != lead; };
  auto first = std::ranges::find_if_not(speedups, has_other_lead);
  while (first != speedups.end()) {
    const auto past = std::find_if(first, speedups.end(), has_other_lead);
    const auto next = std::find_if_not(past, speedups.end(), has_other_lead);
    const auto may_join = [&](const Entry& one) { return is_borderline(one.second, lead); };
    if (next != speedups.end() && std::all_of(past, next, may_join))
      std::for_each(past, next, [&](Entry& one) { one.second.lead = lead; });
    first = next;
  }
}

/// A win between two losses, or the reverse, may be a slow spell of the machine. So it counts as
/// level unless its confidence interval leaves out 1.
void level_unsure_reversals(Speedups& speedups) {
  const auto is_sure = [](const Entry& one) {
    return is_surely_faster(one) || one.second.speedup.high < 1;
  };
  for (auto first = speedups.begin(); first != speedups.end();) {
    const auto past = std::find_if(first, speedups.end(), [&](const Entry& one) {
      return one.second.lead != first->second.lead;
    });
    const auto is_opposite = [&](const Entry& one) {
      return !is_level(one) && one.second.lead != first->second.lead;
    };
    if (std::any_of(speedups.begin(), first, is_opposite) &&
        std::any_of(past, speedups.end(), is_opposite) && std::none_of(first, past, is_sure))
      std::for_each(first, past, [](Entry& one) { one.second.lead = Lead::level; });
    first = past;
  }
}

/// Where the straight line between two neighbours, on log axes, has that speed-up. It is round, so
/// that data and words agree, and is neither neighbour unless they touch.
std::size_t edge_between(const Entry& from, const Entry& to, double speedup) {
  const double rise = log_speedup(to) - log_speedup(from);
  const double share = rise == 0 ? 0.5 : (std::log(speedup) - log_speedup(from)) / rise;
  const double size =
      std::exp(std::lerp(log_size(from), log_size(to), std::clamp(share, 0.0, 1.0)));
  return std::max(from.first + 1, std::min<std::size_t>(rough_size(size), to.first - 1));
}

std::vector<Stretch> stretches_in(const Speedups& speedups) {
  const Entry* before = &*speedups.begin();
  std::vector<Stretch> all{{before->second.lead, before->first}};
  for (const Entry& entry : speedups) {
    while (all.back().lead != entry.second.lead) {
      const Lead lead = all.back().lead == Lead::level ? entry.second.lead : Lead::level;
      const bool is_loss = lead == Lead::behind || all.back().lead == Lead::behind;
      const std::size_t edge =
          edge_between(*before, entry, is_loss ? 1 / worth_a_port : worth_a_port);
      all.back().to = edge;
      if (all.back().from == edge && edge > before->first) all.pop_back();
      all.push_back({lead, edge});
    }
    before = &entry;
  }
  all.back().to = before->first;
  return all;
}

/// The part of this step, on a log axis, over which the straight line of the speed-up is above 1.
double share_above_one(const Entry& from, const Entry& to) {
  const auto [less, more] = std::minmax({log_speedup(from), log_speedup(to)});
  if (more <= 0) return 0;
  return less >= 0 ? 1 : more / (more - less);
}

/// Goes outward from a lead's outermost `win`, up or down as the iterator does, through level
/// positions to a loss. Where there is no loss, it is the lead's own `edge`.
template <class Iterator>
std::optional<Crossing> crossing_beyond(Iterator win, const Iterator& end, std::size_t edge) {
  if (std::next(win) == end) return std::nullopt;
  Iterator far = std::find_if_not(std::next(win), end, is_level);
  if (far == end || is_ahead(*far)) --far;
  auto size = static_cast<double>(edge);
  if (is_surely_slower(*far)) {
    while (is_surely_faster(*std::next(win))) ++win;
    while (is_surely_slower(*std::prev(far))) --far;
    // Noise can take the line across 1 several times. Adding up its parts above 1 averages them.
    double at = log_size(*win);
    for (Iterator from = win; from != far; ++from) {
      const Entry& to = *std::next(from);
      at += share_above_one(*from, to) * (log_size(to) - log_size(*from));
    }
    size = std::exp(at);
  }
  const auto [low, high] = std::minmax(win->first, far->first);
  return Crossing{size, low, high};
}

std::vector<Wins> leads_in(const Speedups& speedups, const std::vector<Stretch>& stretches) {
  std::vector<Wins> leads;
  auto past = speedups.begin();
  for (const Stretch& stretch : stretches) {
    if (stretch.lead != Lead::ahead) continue;
    const auto first = std::find_if(past, speedups.end(), is_ahead);
    past = std::find_if_not(first, speedups.end(), is_ahead);
    leads.push_back(
        {first->first, std::prev(past)->first,
         crossing_beyond(std::reverse_iterator(std::next(first)), speedups.rend(), stretch.from),
         crossing_beyond(std::prev(past), speedups.end(), stretch.to)});
  }
  return leads;
}

template <class Test>
const Crossover* find_if_any(const Crossovers& all, const Test& test) {
  const auto found = std::ranges::find_if(all, test, &Crossover::pairing);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"crosses", "always", "never", "unclear"};
  return names.at(static_cast<std::size_t>(verdict));
}

bool Outcome::has(Lead lead) const {
  return std::ranges::count(stretches, lead, &Stretch::lead) > 0;
}

Crossover find_crossover(Speedups speedups, Pairing pairing) {
  level_unsure_reversals(speedups);
  // Level comes first, so that a lead never grows over sizes that could as well be either's.
  for (const Lead lead : {Lead::level, Lead::behind, Lead::ahead})
    join_borderline_positions(speedups, lead);
  Crossover found{{stretches_in(speedups)}, std::move(pairing), std::move(speedups)};
  found.last_speedup = found.speedups.rbegin()->second.speedup;
  found.leads = leads_in(found.speedups, found.stretches);
  if (found.wins()) {
    found.crossing = found.leads.back().begins;
    found.verdict = found.crossing ? Verdict::crosses : Verdict::always;
  } else if (found.leads.empty() && found.stretches.back().lead == Lead::behind) {
    found.verdict = Verdict::never;
  }
  return found;
}

Crossovers crossovers_of(const Series& series) {
  const Series sound = below_failures(series);
  Crossovers all;
  for (const Pairing& pairing : pairings_for(sound)) {
    if (Speedups speedups = speedups_of(sound, pairing); !speedups.empty())
      all.push_back(find_crossover(std::move(speedups), pairing));
  }
  return all;
}

const Crossover* gpu_crossover(const Crossovers& all, std::optional<Transfer> transfer) {
  return find_if_any(all, [&](const Pairing& one) {
    return is_gpu_against_cpu(one) && one.challenger.variant.empty() &&
           one.challenger.transfer == transfer;
  });
}

const Crossover* threads_crossover(const Crossovers& all) {
  return find_if_any(
      all, [](const Pairing& one) { return one.challenger.role == VariantRole::all_threads; });
}

double best_speedup(const Speedups& speedups) {
  double best = 0;
  for (const auto& [position, estimate] : speedups) best = std::max(best, estimate.speedup.median);
  return best;
}

bool was_cut_short(const Crossover& crossover, const Series& series, const Results& results) {
  return std::ranges::count(results.cut_short,
                            CutShort{series.id, crossover.pairing.challenger.name}) > 0;
}

}  // namespace gpubench
