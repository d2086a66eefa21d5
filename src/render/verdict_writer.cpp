#include "src/io/strings.hpp"
#include "src/render/json.hpp"
#include "src/render/words.hpp"

namespace gpubench {

// The figures within findings.
// NOLINTBEGIN(misc-use-internal-linkage): the writer looks for them in their types' namespace
void fields(FieldWriter& io, const Side& side) { io("name", side.name); }

void fields(FieldWriter& io, const Stretch& one) {
  list_figures(io, "lead, from, to", one.lead, one.from, one.to);
}

void fields(FieldWriter& io, const Crossing& one) {
  list_figures(io, "size, low, high", std::llround(one.size), one.low, one.high);
}

void fields(FieldWriter& io, const Binding& one) {
  list_figures(io, "limit, share, fits_in_cache", one.bound, one.share, one.is_in_cache);
}

void fields(FieldWriter& io, const Outcome& one) {
  const auto [speedup, low, high] = one.last_speedup;
  list_figures(io, "ranges, break_even, size, speedup, low, high", one.stretches, one.crossing,
               one.largest(), speedup, low, high);
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

const char* position_key(const Series& series) {
  return series.id.along.empty() ? "size" : "value";
}

Json crossing_fields(const std::optional<Crossing>& crossing, const Series& series) {
  return {{position_key(series), crossing ? Json(std::llround(crossing->size)) : Json()},
          {"low", crossing ? Json(crossing->low) : Json()},
          {"high", crossing ? Json(crossing->high) : Json()}};
}

/// The wide level stretch that ends the sweep, or leads up to a lasting lead.
Json level_fields(const Crossover& crossover) {
  const Stretch& level = crossover.stretches.rbegin()[crossover.crossing ? 1 : 0];
  std::set<double> speedups;
  for (const auto& [position, estimate] : crossover.speedups) {
    if (position >= level.from && position <= level.to) speedups.insert(estimate.speedup.median);
  }
  if (level.lead != Lead::level || !is_wide(level) || speedups.empty()) return {};
  return {{"from", level.from},
          {"to", level.to},
          {"least_speedup", *speedups.begin()},
          {"greatest_speedup", *speedups.rbegin()}};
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
                       {"speedup", median},
                       {"low", low},
                       {"high", high},
                       {"lead", name_of(estimate.lead)}});
    for (const PairedMeasurement* paired : series.paired) {
      if (paired->position == position && paired->challenger == crossover.pairing.challenger.name)
        entries.back()["rematches"].push_back(encoded(*paired));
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
    const Crossovers all = crossovers_of(series);
    const auto text = [&](const auto& one) {
      return one ? line_for(*one, series, results).text : "";
    };
    const std::string on_library = text(cpu_library(series, all, results));
    for (const Crossover& found : all) {
      const auto& [baseline, challenger] = found.pairing;
      Json entry = encoded(series.id);
      entry.update({{"baseline", baseline.name},
                    {"challenger", challenger.name},
                    {"verdict", name_of(found.verdict)}});
      entry.update(crossing_fields(found.crossing, series));
      mark_if_recorded(entry, challenger.target, results);
      entry.update({{"level", level_fields(found)},
                    {"best_speedup", best_speedup(found.speedups)},
                    {"sentence", sentence_for(found, series, results)},
                    {"remark", text(lone_cpu_variant(series, found.pairing))},
                    {"library_remark", on_library},
                    {"reason", reason_for(found, series, results)}});
      entry.update(limit_fields("baseline", baseline, found, series, results));
      entry.update(limit_fields("challenger", challenger, found, series, results));
      entry.update({{"cut_short", was_cut_short(found, series, results)},
                    {"ranges", encoded(found.stretches)},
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
      Json entry = encoded(series.id);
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
    Json entry = encoded(series.id);
    entry.update({{"text", text_of(answer, results)},
                  {"headline", headline_of(answer, results)},
                  {"lines", Json::array()},
                  {"advice", encoded(answer.advice)},
                  {"findings", Json::array()}});
    for (const Finding& finding : answer.findings) {
      const Line line = line_for(finding, answer.series, results);
      entry["lines"].push_back({{"label", line.label}, {"text", line.text}});
      if (!line.code.empty()) entry["lines"].back()["code"] = line.code;
      FieldWriter writer;
      const std::string text = text_of(line);
      finding.visit([&](const auto& one) {
        writer("kind", std::string(one.kind));
        writer("text", text);
        writer.flat(one);
      });
      entry["findings"].push_back(std::move(writer.object));
    }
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
