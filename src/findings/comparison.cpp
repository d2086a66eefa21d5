#include "src/findings/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "src/io/sorting.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

constexpr double errors_for_95_percent = 1.645;  // on one side
constexpr double rounding = 1e-9;                // so that 110 over 100 is not past 10%

/// What one side has under one name.
struct RowTimings {
  Sample sample{};
  const Timing* worst = nullptr;  ///< of its entries, in any run

  void note(const Timing& timing) {
    if (worst == nullptr || timing.status > worst->status) worst = &timing;
  }
  [[nodiscard]] bool is(Status status) const { return worst != nullptr && worst->status == status; }
  [[nodiscard]] std::optional<double> seconds() const {
    return sample.entries.empty() ? std::nullopt : std::optional(sample.median_seconds());
  }
};

struct Pair {
  std::string_view name;
  RowTimings before{};
  RowTimings after{};
};

/// In order of first appearance. If NEW skipped a point, each of that point's rows gets the
/// reason. A failed point that has no rows on either side gets a row of its own.
std::vector<Pair> pairs_of(const Runs& before, const Runs& after) {
  std::vector<Pair> pairs;
  std::unordered_map<std::string_view, std::size_t> places;
  const auto pair_named = [&](std::string_view name) -> Pair& {
    const auto [place, is_new] = places.try_emplace(name, pairs.size());
    return is_new ? pairs.emplace_back(Pair{name}) : pairs[place->second];
  };
  for (const auto& [runs, side] : {std::pair(&before, &Pair::before), {&after, &Pair::after}}) {
    for (std::size_t run = 0; run < runs->size(); ++run) {
      for (const Timing& timing : (*runs)[run].rows) {
        RowTimings& timings = pair_named(timing.name).*side;
        timings.note(timing);
        if (timing.seconds > 0) timings.sample.entries.push_back({run, &timing, timing.seconds});
      }
    }
  }

  std::unordered_map<std::string_view, RowTimings> skips;
  for (const TimedRun& run : after) {
    for (const Timing& skip : run.skips) skips[skip.point].note(skip);
  }
  std::unordered_set<std::string_view> told;
  for (Pair& pair : pairs) {
    const Timing* known = pair.before.worst != nullptr ? pair.before.worst : pair.after.worst;
    const auto skip = skips.find(known->point);
    if (skip == skips.end()) continue;
    pair.after.note(*skip->second.worst);
    told.insert(skip->first);
  }
  for (const TimedRun& run : after) {
    for (const Timing& skip : run.skips) {
      if (skip.status == Status::failed && !told.contains(skip.point))
        pair_named(skip.name).after.note(skip);
    }
  }
  return pairs;
}

/// Empty if the times are to decide.
std::optional<Change> verdict_by_status(const Pair& pair) {
  const bool had_time = !pair.before.sample.entries.empty();
  const bool has_time = !pair.after.sample.entries.empty();
  // Before Google Benchmark 1.8 an error was the only way to skip, so one that stays is no news.
  const bool is_new_error =
      pair.after.is(Status::reported_error) && !pair.before.is(Status::reported_error);
  if (pair.after.is(Status::failed) || is_new_error) return Change::failed;
  if (had_time && has_time) return std::nullopt;
  if (had_time) return Change::missing;
  return has_time ? Change::added : Change::unclear;
}

double allowed_change(double threshold) { return std::log1p(threshold) + rounding; }

Change verdict_by_time(const Movement& movement, double threshold) {
  const double size = std::abs(movement.change);
  const double allowed = allowed_change(threshold);
  if (size > allowed) {
    if (!movement.is_past_noise) return Change::unclear;
    return movement.change > 0 ? Change::slower : Change::faster;
  }
  const bool could_hide_more = size + (errors_for_95_percent * movement.error) > 2 * allowed;
  return could_hide_more && size > 0 ? Change::unclear : Change::same;
}

/// If each new run fails against each old one, taken alone, then so do all together, though they
/// are too few for a test of their own. The rows to blame are past the threshold in every pair.
void judge_in_pairs(const std::vector<Matched>& matched, std::size_t old_runs, std::size_t new_runs,
                    double threshold, std::vector<Movement>& found) {
  const auto only = [](const Sample& sample, std::size_t run) {
    return Sample{{sample.entries[run % sample.entries.size()]}};
  };
  std::vector<std::size_t> suspects = suspected_rises(found);
  for (std::size_t pair = 0; pair < old_runs * new_runs && !suspects.empty(); ++pair) {
    std::vector<Matched> alone;
    alone.reserve(matched.size());
    for (const auto& [before, after] : matched)
      alone.push_back({only(before, pair / new_runs), only(after, pair % new_runs)});
    const std::vector<Movement> seen = movements_of(alone);
    std::erase_if(suspects,
                  [&](std::size_t k) { return seen[k].change <= allowed_change(threshold); });
    if (std::ranges::none_of(suspects, [&](std::size_t k) { return seen[k].is_past_noise; }))
      return;
  }
  for (const std::size_t index : suspects) found[index].is_past_noise = true;
}

/// Empty unless NEW has the row in a smaller share of its runs than OLD has.
std::string why_often_missing(const Pair& pair, std::size_t old_runs, std::size_t new_runs) {
  const std::size_t count = pair.after.sample.entries.size();
  if (count * old_runs >= pair.before.sample.entries.size() * new_runs) return "";
  const std::string& cause = pair.after.worst->reason;
  return fmt::format("in only {} of {} new runs{}", count, new_runs,
                     cause.empty() ? "" : "; " + cause);
}

/// Empty unless there are several runs, and each gives its fastest sample.
std::optional<Sample> by_fastest(Sample sample) {
  for (Sample::Entry& entry : sample.entries) entry.seconds = entry.timing->fastest;
  const bool has_all = std::ranges::count(sample.entries, 0.0, &Sample::Entry::seconds) == 0;
  return has_all && sample.entries.size() > 1 ? std::optional(std::move(sample)) : std::nullopt;
}

/// A core that changes speed moves a run's median far more than its fastest sample. These can only
/// add to the slower rows, as a slowdown that spares some calls would not show in them.
void judge_by_fastest(const std::vector<Matched>& matched, const std::vector<std::size_t>& places,
                      Comparison& comparison) {
  std::vector<Matched> steadier;
  std::vector<ComparedRow*> rows;
  for (std::size_t index = 0; index < matched.size(); ++index) {
    auto before = by_fastest(matched[index].before);
    auto after = by_fastest(matched[index].after);
    if (!before || !after) continue;
    steadier.push_back({std::move(*before), std::move(*after)});
    rows.push_back(&comparison.rows[places[index]]);
  }
  const std::vector<Movement> found = movements_of(steadier);
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (rows[index]->verdict == Change::slower ||
        verdict_by_time(found[index], comparison.policy.threshold) != Change::slower)
      continue;
    *rows[index] = {.name = rows[index]->name,
                    .verdict = Change::slower,
                    .old_seconds = steadier[index].before.median_seconds(),
                    .new_seconds = steadier[index].after.median_seconds(),
                    .movement = found[index],
                    .reason = rows[index]->reason,
                    .is_by_fastest = true};
  }
}

/// Of the workloads that have a row to be judged.
void judge_crossovers(const Runs& before, const Runs& after,
                      const std::unordered_set<std::string>& workloads, Comparison& comparison) {
  for (const ComparedCrossover& one : compared_crossovers(before, after)) {
    if (!workloads.contains(one.before.workload)) continue;
    ++comparison.crossovers_in_common;
    if (has_moved(one, comparison.policy.threshold)) comparison.crossovers.push_back(one);
  }
}

bool is_worse(const ComparedRow& one, const ComparedRow& other) {
  if (one.verdict != other.verdict) return one.verdict < other.verdict;
  const double first = one.ratio().value_or(1);
  const double second = other.ratio().value_or(1);
  return one.verdict == Change::faster ? first < second : first > second;
}

}  // namespace

std::string name_of(Change change) {
  constexpr std::array names{"failed", "slower", "missing", "unclear", "faster", "added", "same"};
  return names.at(static_cast<std::size_t>(change));
}

std::optional<double> ComparedRow::ratio() const {
  return movement && old_seconds && new_seconds ? std::optional(*new_seconds / *old_seconds)
                                                : std::nullopt;
}

std::size_t Comparison::count(Change verdict) const {
  return std::ranges::count(rows, verdict, &ComparedRow::verdict);
}

std::size_t Comparison::count(Basis basis) const {
  return std::ranges::count_if(
      rows, [&](const ComparedRow& row) { return row.movement && row.movement->basis == basis; });
}

std::size_t Comparison::excused_by_noise() const {
  return std::ranges::count_if(rows, [&](const ComparedRow& row) {
    return row.verdict != Change::slower && row.movement &&
           row.movement->change > allowed_change(policy.threshold);
  });
}

bool Comparison::passes() const {
  return count(Change::failed) + count(Change::slower) == 0 &&
         (!policy.fails_on_unclear || excused_by_noise() == 0) &&
         (!policy.fails_on_crossover || crossovers.empty()) &&
         (policy.allows_missing || count(Change::missing) == 0);
}

Comparison compare(const Runs& before, const Runs& after, Policy policy,
                   const RowChoice& is_judged) {
  Comparison comparison{.policy = policy,
                        .old_files = names_of(before, &TimedRun::file),
                        .new_files = names_of(after, &TimedRun::file),
                        .warnings = setup_warnings(before, after)};
  std::vector<Matched> matched;
  std::vector<std::size_t> places;
  std::unordered_set<std::string> workloads;
  for (Pair& pair : pairs_of(before, after)) {
    ComparedRow row{.name = std::string(pair.name),
                    .old_seconds = pair.before.seconds(),
                    .new_seconds = pair.after.seconds()};
    if (is_judged && !is_judged(row.name)) continue;
    if (pair.before.worst != nullptr) workloads.insert(pair.before.worst->workload);
    if (!row.old_seconds && pair.after.worst == nullptr) continue;  // never measured, and now gone
    if (pair.before.worst != nullptr && pair.after.worst != nullptr) ++comparison.rows_in_common;
    if (const auto verdict = verdict_by_status(pair)) {
      row.verdict = *verdict;
      const RowTimings& lacking = *verdict == Change::added ? pair.before : pair.after;
      if (lacking.worst != nullptr) row.reason = lacking.worst->reason;
    } else {
      row.reason = why_often_missing(pair, before.size(), after.size());
      places.push_back(comparison.rows.size());
      matched.push_back({std::move(pair.before.sample), std::move(pair.after.sample)});
    }
    comparison.rows.push_back(std::move(row));
  }
  judge_crossovers(before, after, workloads, comparison);
  std::vector<Movement> found = movements_of(matched);
  judge_in_pairs(matched, before.size(), after.size(), policy.threshold, found);
  for (std::size_t index = 0; index < found.size(); ++index) {
    ComparedRow& row = comparison.rows[places[index]];
    row.movement = found[index];
    row.verdict = verdict_by_time(found[index], policy.threshold);
    // Slower stays slower, or --allow-missing would let it pass.
    if (!row.reason.empty()) row.verdict = std::min(row.verdict, Change::missing);
  }
  judge_by_fastest(matched, places, comparison);
  sort_stably(comparison.rows, is_worse);
  return comparison;
}

}  // namespace gpubench
