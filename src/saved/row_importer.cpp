#include "src/io/sorting.hpp"
#include "src/saved/decoding.hpp"
#include "src/saved/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace gpubench {
namespace {

constexpr double errors_in_interval = 2 * 1.96;
constexpr double interval_freedom = 30;
constexpr double shortest_seconds = 1e-30;
constexpr std::string_view deviation_ending = "_stddev";

using Gathered = TimingGatherer::Gathered;

struct Label {
  std::string row;
  std::string aggregate{};  ///< empty for a repetition
};

Label label_of(const Field& entry) {
  std::string name = entry["name"].text();
  const bool is_named = entry.has("aggregate_name");
  if (is_named && entry.has("run_name"))
    return {entry["run_name"].text(), entry["aggregate_name"].text()};
  const bool is_aggregate =
      is_named ||
      (entry.has("run_type") && entry["run_type"].index_among({"iteration", "aggregate"}) == 1);
  const std::size_t mark = name.rfind('_');
  if (!is_aggregate || mark == std::string::npos) return {std::move(name)};
  return {name.substr(0, mark), name.substr(mark + 1)};
}

/// Empty for NaN and the infinities.
std::optional<double> seconds_in(const Field& entry) {
  const Field time = entry["real_time"];
  if (time.raw().is_null()) return std::nullopt;
  const std::size_t unit =
      entry.has("time_unit") ? entry["time_unit"].index_among({"ns", "us", "ms", "s"}) : 0;
  const bool is_negative = time.raw().is_number() && time.raw().get<double>() < 0;
  return is_negative ? 0 : time.number() * std::pow(1000, unit) * 1e-9;
}

bool is_time(std::optional<double> seconds) { return seconds >= shortest_seconds; }

void mark(Timing& timing, Status status, std::string reason) {
  if (status <= timing.status) return;
  timing.status = status;
  timing.reason = std::move(reason);
}

void add_time(Gathered& row, const Field& entry, const std::string& aggregate) {
  const auto text = [&](const char* key) { return entry.has(key) ? entry[key].text() : ""; };
  if (entry.is_set("error_occurred"))
    return mark(row.timing, Status::reported_error, "error: " + text("error_message"));
  if (entry.is_set("skipped"))
    return mark(row.timing, Status::skipped, "skipped: " + text("skip_message"));
  if (entry.has("verified") && entry["verified"].raw() == false && !entry.has("function"))
    return mark(row.timing, Status::failed, "not verified");

  const auto seconds = seconds_in(entry);
  if (aggregate == "stddev") row.deviation = seconds;
  if (!seconds || !is_time(seconds)) return;
  if (aggregate.empty()) row.repetitions.push_back(*seconds);
  if (aggregate == "median") row.median = seconds;
  if (aggregate == "mean") row.mean = seconds;
  if (aggregate == "mean" && entry.has("repetitions"))
    row.count = std::max<std::size_t>(entry["repetitions"].count(), 2);
}

/// gpubench's own fields. In other programs' files, these names could be counters.
void add_own(Timing& timing, const Field& entry) {
  if (timing.point.empty()) {
    const auto id = decoded<RowId>(entry);
    timing.workload = id.point.series.workload;
    timing.point = key_of(id.point);
    timing.kind = fmt::format("{}/{}/{}", id.point.variant, name_of(id.timer),
                              id.transfer ? name_of(*id.transfer) : "");
  }
  if (const double fastest = entry.has("fastest_time") ? entry["fastest_time"].number() * 1e-9 : 0;
      is_time(fastest))
    timing.fastest = std::min(fastest, timing.fastest > 0 ? timing.fastest : fastest);
  if (!entry.has("ci_low") || !entry.has("ci_high")) return;
  const double width = std::log(entry["ci_high"].positive() / entry["ci_low"].positive());
  timing.noise = {std::abs(width) / errors_in_interval, interval_freedom};
}

Timing timing_of(Gathered row) {
  Timing timing = std::move(row.timing);
  auto middle = row.median ? row.median : row.mean;
  if (!row.repetitions.empty()) middle = median_of(row.repetitions);
  if (!middle) mark(timing, Status::skipped, "its time is not a number above zero");
  if (!middle || timing.status == Status::failed) return timing;
  if (timing.status == Status::skipped) {  // only some of its repetitions were
    timing.status = Status::measured;
    timing.reason.clear();
  }
  timing.seconds = *middle;
  if (row.repetitions.size() > 1) {
    for (double& seconds : row.repetitions) seconds = std::log(seconds);
    timing.noise = noise_of_middle(std::move(row.repetitions));
  } else if (row.deviation) {
    const auto count = static_cast<double>(row.count);
    timing.noise = {*row.deviation / row.mean.value_or(*middle) / std::sqrt(count), count - 1};
  }
  return timing;
}

bool is_complexity_fit(const Field& entry) {
  return entry.raw().contains("big_o") || entry.raw().contains("rms");
}

}  // namespace

const KeySet& TimingGatherer::keys() {
  static const KeySet keys{"name",
                           "run_name",
                           "run_type",
                           "aggregate_name",
                           "repetitions",
                           "real_time",
                           "time_unit",
                           "big_o",
                           "rms",
                           "error_occurred",
                           "error_message",
                           "skipped",
                           "skip_message",
                           "verified",
                           "function",
                           "ci_low",
                           "ci_high",
                           "workload",
                           "dtype",
                           "variant",
                           "size",
                           "params",
                           "timer",
                           "transfer",
                           "target",
                           "fastest_time",
                           "family_index",
                           "per_family_instance_index",
                           "repetition_index"};
  return keys;
}

/// Benchmarks that share a name differ in their indices. In files that have none, the next one
/// begins where the repetitions or the aggregates start again.
TimingGatherer::Gathered& TimingGatherer::row_for(const std::string& name, const Field& entry,
                                                  const std::string& aggregate) {
  const bool is_repetition = aggregate.empty();
  const auto index = [&](const char* key) { return entry.has(key) ? entry[key].count() : 0; };
  const std::pair instance(index("family_index"), index("per_family_instance_index"));
  const bool is_first =
      is_repetition &&
      (entry.has("repetition_index") ? index("repetition_index") == 0 : index("repetitions") == 1);
  std::vector<std::size_t>& places = places_[name];
  Gathered* row = places.empty() ? nullptr : &rows_[places.back()];
  if (row == nullptr || row->instance != instance || (is_first && row->has_first_repetition) ||
      (row->mean && (aggregate == "mean" || (is_repetition && !entry.has("repetition_index"))))) {
    places.push_back(rows_.size());
    row = &rows_.emplace_back(Gathered{.timing = {.name = name}, .instance = instance});
  }
  row->has_first_repetition |= is_first;
  return *row;
}

void TimingGatherer::add(const Field& entry) {
  if (is_complexity_fit(entry)) return;
  const auto [name, aggregate] = label_of(entry);
  if (name.ends_with(deviation_ending) && !entry.has("run_type")) unmarked_.push_back(name);
  Gathered& row = row_for(name, entry, aggregate);
  add_time(row, entry, aggregate);
  if (entry.has("workload") && entry["workload"].raw().is_string()) add_own(row.timing, entry);
}

/// Old versions mark an aggregate only by its name's ending, and always write a deviation.
void TimingGatherer::claim_unmarked_aggregates() {
  for (const std::string& name : unmarked_) {
    if (!places_.contains(name)) continue;
    const std::string stem = name.substr(0, name.size() - deviation_ending.size());
    const auto take = [&](std::string_view ending) -> std::optional<double> {
      const auto place = places_.extract(stem + std::string(ending));
      if (!place) return std::nullopt;
      const std::vector<double>& times = rows_[place.mapped().front()].repetitions;
      return times.empty() ? std::nullopt : std::optional(times.front());
    };
    if (places_.try_emplace(stem, 1, rows_.size()).second)
      rows_.push_back({.timing = {.name = stem}});
    Gathered& row = rows_[places_[stem].front()];
    row.mean = take("_mean");
    row.median = take("_median");
    row.deviation = take(deviation_ending);
    take("_cv");
  }
}

std::vector<Timing> TimingGatherer::finish() && {
  claim_unmarked_aggregates();
  std::vector<bool> is_kept(rows_.size());
  for (auto& [name, places] : places_) {
    sort_stably(places, std::less(), [&](std::size_t place) { return rows_[place].instance; });
    for (std::size_t k = 0; k < places.size(); ++k) {
      is_kept[places[k]] = true;
      if (k > 0) rows_[places[k]].timing.name += fmt::format(" #{}", k + 1);
    }
  }
  std::vector<Timing> timings;
  timings.reserve(places_.size());
  for (std::size_t place = 0; place < rows_.size(); ++place) {
    if (is_kept[place]) timings.push_back(timing_of(std::move(rows_[place])));
  }
  return timings;
}

}  // namespace gpubench
