#include "src/analysis/warnings.hpp"
#include "src/io/strings.hpp"
#include "src/report/answer.hpp"
#include "src/report/sections.hpp"
#include "src/results/writer.hpp"

namespace gpubench {
namespace {

const char* position_key(const Series& series) {
  return series.id.along.empty() ? "size" : "value";
}

double rounded(double ratio) { return ratio < 0.01 ? ratio : four_decimals(ratio); }

Json sweep_fields(const SweepId& id) {
  Json fields = series_fields(id.series);
  if (!id.along.empty()) fields.update({{"param", id.along}, {"size", id.size}});
  return fields;
}

Json crossing_fields(const std::optional<Crossing>& crossing, const Series& series) {
  return {{position_key(series), crossing ? Json(std::llround(crossing->size)) : Json()},
          {"low", crossing ? Json(crossing->low) : Json()},
          {"high", crossing ? Json(crossing->high) : Json()}};
}

Json level_fields(const std::optional<LevelRange>& level) {
  if (!level) return {};
  return {{"from", level->from},
          {"to", level->to},
          {"least_speedup", rounded(level->least_speedup)},
          {"greatest_speedup", rounded(level->greatest_speedup)}};
}

Json leads(const Crossover& crossover, const Series& series) {
  Json entries = Json::array();
  for (const Wins& lead : crossover.leads) {
    entries.push_back({{"first", lead.first},
                       {"last", lead.last},
                       {"begins", lead.begins ? crossing_fields(lead.begins, series) : Json()},
                       {"ends", lead.ends ? crossing_fields(lead.ends, series) : Json()}});
  }
  return entries;
}

Json speedups(const Crossover& crossover, const Series& series) {
  Json entries = Json::array();
  for (const auto& [position, estimate] : crossover.speedups) {
    const auto [median, low, high] = estimate.speedup;
    entries.push_back({{position_key(series), position},
                       {"speedup", rounded(median)},
                       {"low", rounded(low)},
                       {"high", rounded(high)},
                       {"lead", name_of(estimate.lead)}});
    for (const PairedMeasurement* paired : series.paired) {
      if (paired->position != position || paired->challenger != crossover.pairing.challenger.name)
        continue;
      Json times;
      for (const auto& [baseline, challenger] : paired->rounds) {
        times["baseline"].push_back(nanoseconds(baseline));
        times["challenger"].push_back(nanoseconds(challenger));
      }
      if (paired->pass > 0) times["pass"] = paired->pass;
      if (!paired->disturbances.empty()) times["disturbed"] = names_of(paired->disturbances);
      entries.back()["rematches"].push_back(std::move(times));
    }
  }
  return entries;
}

/// At the largest size.
Json limit_fields(const std::string& role, const Side& side, const Crossover& crossover,
                  const Series& series, const Results& results) {
  const Row& row = *best_rows(series, side).at(crossover.speedups.rbegin()->first);
  const auto nearest = nearest_limit(row, results.ceilings);
  const auto limit = limit_of(row, results);
  return {{role + "_limit", nearest ? Json(name_of(nearest->bound)) : Json()},
          {role + "_share", limit ? Json(four_decimals(share_of(*limit, row))) : Json()}};
}

Json crossovers(const std::vector<Series>& all_series, const Results& results) {
  Json entries = Json::array();
  for (const Series& series : all_series) {
    const std::string on_library = library_remark(series, results);
    for (const Crossover& found : crossovers_of(series)) {
      const auto& [baseline, challenger] = found.pairing;
      Json entry = sweep_fields(series.id);
      entry.update({{"baseline", baseline.name},
                    {"challenger", challenger.name},
                    {"verdict", name_of(found.verdict)}});
      entry.update(crossing_fields(found.crossing, series));
      mark_if_recorded(entry, challenger.target, results);
      entry.update({{"level", level_fields(found.level)},
                    {"best_speedup", rounded(best_speedup(found.speedups))},
                    {"sentence", sentence_for(found, series, results)},
                    {"remark", remark_on(found, series)},
                    {"library_remark", on_library},
                    {"reason", reason_for(found, series, results)}});
      entry.update(limit_fields("baseline", baseline, found, series, results));
      entry.update(limit_fields("challenger", challenger, found, series, results));
      entry.update({{"cut_short", was_cut_short(found, series, results)},
                    {"leads", leads(found, series)},
                    {"standings", speedups(found, series)}});
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

Json reuses(const Results& results) {
  const auto measured = [](const Repayment& one) {
    return one.seconds ? Json(nanoseconds(*one.seconds)) : Json();
  };
  Json entries = Json::array();
  for (const Series& series : along_longest_axes(results)) {
    for (const Reuse& reuse : reuse_in(series, results)) {
      Json entry = sweep_fields(series.id);
      entry.update({{position_key(series), reuse.position},
                    {"transfer", name_of(reuse.transfer)},
                    {"cpu_call_time", nanoseconds(reuse.cpu)},
                    {"resident_call_time", nanoseconds(reuse.resident)},
                    {"calls", reuse.copies.calls},
                    {"measured_time", measured(reuse.copies)},
                    {"startup_time", nanoseconds(reuse.startup.beforehand)},
                    {"calls_for_startup", reuse.startup.calls},
                    {"measured_time_for_startup", measured(reuse.startup)},
                    {"sentence", sentence_for(reuse, series, results)}});
      mark_if_recorded(entry, Target::gpu, results);
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

Json answers(const Results& results) {
  Json entries = Json::array();
  for (const Series& series : along_longest_axes(results)) {
    if (series.rows.empty()) continue;
    const Answer answer = answer_for(series, results);
    Json lines = Json::array();
    for (const auto& [label, text] : answer.lines)
      lines.push_back({{"label", label}, {"text", text}});
    Json entry = sweep_fields(series.id);
    entry.update({{"text", text_of(answer)}, {"headline", headline_of(answer)}, {"lines", lines}});
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

Json verdict_fields(const Results& results) {
  return {{"answers", answers(results)},
          {"crossovers", crossovers(series_in(results), results)},
          {"param_crossovers", crossovers(param_series_in(results), results)},
          {"reuse", reuses(results)}};
}

}  // namespace gpubench
