#include "src/analysis/crossover.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

namespace gpubench {
namespace {

constexpr double about_level = 1.1;        // as a speed-up
constexpr double well_ahead = 1.3;         // likewise
constexpr double greatest_drift = 2;       // of one row; a gap beyond it is real
constexpr double shortest_level = 3;       // as a factor of size
constexpr double longest_short_range = 2;  // likewise

using Entry = Speedups::value_type;

bool is_ahead(const Entry& entry) { return entry.second.lead == Lead::ahead; }
bool is_level(const Entry& entry) { return entry.second.lead == Lead::level; }
bool is_uncertain_win(const Entry& entry) {
  return is_level(entry) && entry.second.speedup.median > well_ahead;
}
bool is_short(const Entry& from, const Entry& to) {
  return to.first < longest_short_range * from.first;
}
double log_size(const Entry& entry) { return std::log(static_cast<double>(entry.first)); }

bool is_about_level(const Entry& entry) {
  return std::abs(std::log(entry.second.speedup.median)) < std::log(about_level);
}

/// The least factor by which the side that is ahead here wins.
double margin_of(const Entry* entry) {
  return std::max(entry->second.speedup.low, 1 / entry->second.speedup.high);
}

/// Neighbouring positions at which the same side wins.
struct Streak {
  std::vector<const Entry*> entries{};

  [[nodiscard]] const Entry* widest() const { return std::ranges::max(entries, {}, margin_of); }
  [[nodiscard]] bool was_confirmed() const {
    return std::ranges::any_of(entries, [](const Entry* entry) {
      return entry->second.passes > 0 && margin_of(entry) > about_level;
    });
  }
};

std::vector<Streak> streaks_in(const Speedups& speedups) {
  std::vector<Streak> streaks;
  Lead before = Lead::level;
  for (const Entry& entry : speedups) {
    const Lead lead = lead_of(entry.second.speedup);
    if (lead == Lead::level && before == Lead::ahead && entry.second.speedup.median > well_ahead)
      continue;
    if (lead != Lead::level && lead != before) streaks.emplace_back();
    if (lead != Lead::level) streaks.back().entries.push_back(&entry);
    before = lead;
  }
  return streaks;
}

/// A streak counts if it is somewhere more than about level, and rests on more than one
/// measurement. Where a sweep ends, one will do if no drift could explain it.
void level_weak_streaks(Speedups& speedups) {
  for (const Streak& streak : streaks_in(speedups)) {
    const double margin = margin_of(streak.widest());
    const std::size_t position = streak.widest()->first;
    const bool is_at_an_end =
        position == speedups.begin()->first || position == speedups.rbegin()->first;
    if (streak.was_confirmed() || (streak.entries.size() > 1 && margin > about_level) ||
        (is_at_an_end && margin > greatest_drift))
      continue;
    for (const Entry* entry : streak.entries) speedups.at(entry->first).lead = Lead::level;
  }
}

/// A lead goes on through positions that are only uncertain: those at a speed-up well above 1, or a
/// short level stretch after a long lead.
void join_leads(Speedups& speedups) {
  auto first = std::ranges::find_if(speedups, is_ahead);
  while (true) {
    const auto past = std::find_if_not(first, speedups.end(), is_ahead);
    const auto next = std::find_if(past, speedups.end(), is_ahead);
    if (next == speedups.end()) return;
    const Entry& last = *std::prev(past);
    const bool is_brief_tie =
        !is_short(*first, last) && is_short(last, *next) && std::all_of(past, next, is_level);
    if (is_brief_tie || std::all_of(past, next, is_uncertain_win)) {
      std::for_each(past, next, [](Entry& entry) { entry.second.lead = Lead::ahead; });
    } else {
      first = next;
    }
  }
}

/// A short lead that is followed by another, at once or with no loss between, may be noise. The
/// crossing can then be anywhere among them.
void level_short_leads(Speedups& speedups) {
  auto first = std::ranges::find_if(speedups, is_ahead);
  while (first != speedups.end()) {
    const auto past = std::find_if_not(first, speedups.end(), is_ahead);
    const auto next = std::find_if(past, speedups.end(), is_ahead);
    if (next == speedups.end()) return;
    const auto last = std::all_of(past, next, is_level) ? std::prev(past) : next;
    if (is_short(*first, *last))
      std::for_each(first, next, [](Entry& entry) { entry.second.lead = Lead::level; });
    first = next;
  }
}

/// The part of this step, on a log axis, over which the straight line of the speed-up is above 1.
double share_above_one(const Entry& from, const Entry& to) {
  const auto [less, more] =
      std::minmax({std::log(from.second.speedup.median), std::log(to.second.speedup.median)});
  if (more <= 0) return 0;
  return less >= 0 ? 1 : more / (more - less);
}

/// Spans the outermost of these positions that are about level.
template <class Iterator>
std::optional<LevelRange> level_among(Iterator begin, const Iterator& end) {
  std::vector<const Entry*> entries;
  for (begin = std::find_if(begin, end, is_about_level); begin != end; ++begin)
    entries.push_back(&*begin);
  while (!entries.empty() && !is_about_level(*entries.back())) entries.pop_back();
  if (entries.empty()) return std::nullopt;
  const auto [from, to] = std::minmax(entries.front()->first, entries.back()->first);
  if (to < shortest_level * from) return std::nullopt;
  const auto [least, greatest] = std::ranges::minmax(
      entries, {}, [](const Entry* entry) { return entry->second.speedup.median; });
  const LevelRange range{from, to, least->second.speedup.median, greatest->second.speedup.median};
  if (range.greatest_speedup > well_ahead * range.least_speedup) return std::nullopt;
  return range;
}

/// Goes both ways from `position`, as far as neither side is well ahead.
std::optional<LevelRange> level_around(const Speedups& speedups, std::size_t position) {
  const auto is_close = [](const Entry& entry) { return is_level(entry) || is_about_level(entry); };
  const auto start = speedups.find(position);
  return level_among(
      std::find_if_not(std::make_reverse_iterator(start), speedups.rend(), is_close).base(),
      std::find_if_not(start, speedups.end(), is_close));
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

  double at = log_size(*win);
  const bool never_crosses = past_level == end && far->second.speedup.median >= 1;
  if (never_crosses ||
      level_among(next, past_level)) {  // then only the place where the lead shows is known
    at = (at + log_size(*next)) / 2;
  } else {
    // Noise can take the line across 1 several times. Adding up its parts above 1 averages them.
    for (Iterator from = win; from != far; ++from) {
      const Entry& to = *std::next(from);
      at += share_above_one(*from, to) * (log_size(to) - log_size(*from));
    }
  }
  const auto [low, high] = std::minmax(win->first, far->first);
  return Crossing{std::exp(at), low, high};
}

std::vector<Wins> leads_in(const Speedups& speedups) {
  std::vector<Wins> leads;
  auto first = std::ranges::find_if(speedups, is_ahead);
  while (first != speedups.end()) {
    const auto past = std::find_if_not(first, speedups.end(), is_ahead);
    const auto last = std::prev(past);
    leads.push_back({first->first, last->first,
                     crossing_beyond(std::make_reverse_iterator(std::next(first)), speedups.rend()),
                     crossing_beyond(last, speedups.end())});
    first = std::find_if(past, speedups.end(), is_ahead);
  }
  return leads;
}

Verdict verdict_for(const Speedups& speedups, const std::vector<Wins>& leads) {
  const Lead at_largest = speedups.rbegin()->second.lead;
  if (at_largest == Lead::ahead) return leads.back().begins ? Verdict::crosses : Verdict::always;
  return leads.empty() && at_largest == Lead::behind ? Verdict::never : Verdict::unclear;
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"crosses", "always", "never", "unclear"};
  return names.at(static_cast<std::size_t>(verdict));
}

Crossover find_crossover(Speedups speedups, Pairing pairing, const Crossover* without_copies) {
  level_weak_streaks(speedups);
  join_leads(speedups);
  for (auto& [position, estimate] : speedups) {
    if (without_copies == nullptr || estimate.lead != Lead::ahead) continue;
    const auto above = without_copies->speedups.upper_bound(position);
    if (above != without_copies->speedups.begin() && !is_ahead(*std::prev(above)))
      estimate.lead = Lead::level;
  }
  level_short_leads(speedups);

  Crossover found{std::move(pairing), std::move(speedups)};
  found.leads = leads_in(found.speedups);
  found.verdict = verdict_for(found.speedups, found.leads);
  const Entry& largest = *found.speedups.rbegin();
  if (is_level(largest) && is_about_level(largest))
    found.level = level_around(found.speedups, largest.first);
  if (found.verdict != Verdict::crosses) return found;
  auto& begins = found.leads.back().begins;
  if (begins && without_copies != nullptr && without_copies->crossing)
    begins->size = std::clamp<double>(without_copies->crossing->size, begins->size, begins->high);
  found.crossing = begins;
  found.level = level_around(found.speedups, found.leads.back().first);
  return found;
}

std::vector<Crossover> crossovers_of(const Series& series) {
  std::vector<Crossover> all;
  std::optional<Crossover> resident;
  const bool copies_itself = has_function_that_copies(series);
  for (const Pairing& pairing : pairings_for(series)) {
    Speedups speedups = speedups_of(series, pairing);
    if (speedups.empty()) continue;
    const auto& transfer = pairing.challenger.transfer;
    const bool adds_copies =
        resident && transfer && suits_any_workload(*transfer) && !copies_itself;
    all.push_back(find_crossover(std::move(speedups), pairing, adds_copies ? &*resident : nullptr));
    if (pairing.challenger.name == "gpu-resident") resident = all.back();
  }
  return all;
}

double best_speedup(const Speedups& speedups) {
  const auto at = [](auto entry) { return entry->second.speedup.median; };
  double best = 0;
  for (auto here = speedups.begin(); here != speedups.end(); ++here) {
    if (here->second.passes == 0 && here != speedups.begin() && std::next(here) != speedups.end()) {
      const double beside = std::max(at(std::prev(here)), at(std::next(here)));
      if (beside > 1 && at(here) > greatest_drift * beside) continue;
    }
    best = std::max(best, at(here));
  }
  return best;
}

bool was_cut_short(const Crossover& crossover, const Series& series, const Results& results) {
  return std::ranges::count(results.cut_short,
                            CutShort{series.id, crossover.pairing.challenger.name}) > 0;
}

std::set<std::size_t> unconfirmed_positions(const Speedups& speedups) {
  std::set<std::size_t> positions;
  for (const Streak& streak : streaks_in(speedups)) {
    const Entry* widest = streak.widest();
    const bool is_plain = streak.entries.size() > 1 && margin_of(widest) > greatest_drift;
    if (!is_plain && widest->second.passes < 2) positions.insert(widest->first);
  }
  return positions;
}

}  // namespace gpubench
