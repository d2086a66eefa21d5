#include "src/render/json.hpp"

#include <array>

#include "src/findings/limits.hpp"
#include "src/findings/warnings.hpp"
#include "src/io/strings.hpp"
#include "src/model/statistics.hpp"

namespace gpubench {
namespace {

/// Whether this side's figures belong in the part of the file that is being written.
struct FilePart {
  const Results* results;
  bool is_for_recorded;

  [[nodiscard]] bool holds(Target target) const {
    return is_recorded(target, *results) == is_for_recorded;
  }
};

/// What a row's repetitions and aggregates have in common. `time` is in the entry's own unit.
Json entry(const Row& row, std::size_t family, const std::string& aggregate, std::size_t iterations,
           double time) {
  const std::string name = name_of(row.id);
  Json fields{{"name", aggregate.empty() ? name : name + "_" + aggregate},
              {"family_index", family},
              {"per_family_instance_index", 0},
              {"run_name", name},
              {"run_type", aggregate.empty() ? "iteration" : "aggregate"},
              {"repetitions", row.repetitions.size()},
              {"threads", 1},
              {"iterations", iterations},
              {"real_time", time},
              {"cpu_time", time},
              {"time_unit", "ns"}};
  fields.update(encoded(row));
  return fields;
}

Json measured_fields(const Results& results, const Row& row, const Measurement& measured) {
  const Estimate& time = measured.time;
  const Cost cost = cost_of(row);
  const auto nearest = nearest_limit(row, results.ceilings);
  const auto limit = limit_of(row, results);
  const auto rate = [&](double amount) { return std::round(amount / time.median); };
  Json fields = encoded(measured);
  fields["items_per_second"] = rate(static_cast<double>(row.id.point.size));
  fields["bytes_per_second"] = rate(cost.bytes);
  if (cost.flops > 0) fields["flops_per_second"] = rate(cost.flops);
  fields.update(
      {{"limit", nearest ? Json(name_of(nearest->bound)) : Json()},
       {"share_of_limit", limit ? Json(four_decimals(limit->seconds / time.median)) : Json()},
       {"fits_in_cache", fits_in_cache(row, results)}});
  return fields;
}

Json repetition_entry(const Results& results, const Row& row, std::size_t family,
                      std::size_t index) {
  const Measurement& one = row.repetitions[index];
  Json fields = entry(row, family, "", one.samples * one.batch, nanoseconds(one.time.median));
  fields.update(measured_fields(results, row, one));
  fields["repetition_index"] = index;
  return fields;
}

Json aggregate_entry(const Results& results, const Row& row, std::size_t family,
                     const Aggregate& aggregate) {
  Json fields = entry(row, family, aggregate.name, row.repetitions.size(),
                      aggregate.is_ratio ? aggregate.value : nanoseconds(aggregate.value));
  fields.update({{"aggregate_name", aggregate.name},
                 {"aggregate_unit", aggregate.is_ratio ? "percentage" : "time"}});
  if (aggregate.name != "median") return fields;
  fields.update(measured_fields(results, row,
                                {.time = swept_time_of(row),
                                 .disturbances = disturbances_in(row),
                                 .planning = row.repetitions[0].planning,
                                 .tuning = row.repetitions[0].tuning}));
  return fields;
}

Json benchmarks(const FilePart& part) {
  const Results& results = *part.results;
  Json entries = Json::array();
  std::size_t family = 0;
  for (const Row& row : results.rows) {
    if (!part.holds(row.id.point.target)) continue;
    if (!results.settings.aggregates_only || row.aggregates.empty()) {
      for (std::size_t index = 0; index < row.repetitions.size(); ++index) {
        entries.push_back(repetition_entry(results, row, family, index));
      }
    }
    for (const Aggregate& one : row.aggregates)
      entries.push_back(aggregate_entry(results, row, family, one));
    ++family;
  }
  return entries;
}

Json machine_fields(const Machine& machine) {
  Json fields = encoded(machine);
  const auto& gpu = machine.gpu;
  if (gpu) fields["why_no_gpu"] = nullptr;
  fields["driver"] = gpu ? Json{{"version", gpu->driver}, {"cuda", gpu->driver_cuda}} : Json();
  fields["libraries"] = library_fields(machine);
  return fields;
}

Json ceiling_fields(const FilePart& part) {
  Json fields = Json::object();
  for (const auto& [ceiling, value] : part.results->ceilings) {
    if (!part.holds(is_on_gpu(ceiling) ? Target::gpu : Target::cpu)) continue;
    const CeilingInfo& info = info_of(ceiling);
    const bool is_latency = info.kind == CeilingKind::latency;
    constexpr std::array units{"ns", "B/s", "FLOP/s", "op/s"};
    fields[std::string(info.key)] = {{"value", is_latency ? nanoseconds(value) : std::round(value)},
                                     {"unit", units.at(static_cast<std::size_t>(info.kind))}};
  }
  return fields;
}

Json warnings(const Results& results) {
  Json entries = Json::array();
  for (const auto& [kind, message] : warnings_in(results))
    entries.push_back({{"kind", kind}, {"message", message}});
  return entries;
}

Json skipped(const Results& results, bool failed) {
  Json entries = Json::array();
  for (const Skipped& skip : results.skipped) {
    if ((skip.status == Status::failed) == failed) entries.push_back(encoded(skip));
  }
  return entries;
}

Json first_calls(const FilePart& part) {
  const Results& results = *part.results;
  Json entries = Json::array();
  const auto add = [&](const char* kind, const Json& fields) {
    entries.push_back({{"kind", kind}, {"time_unit", "ns"}});
    for (const char* key : {"workload", "dtype", "variant", "size"}) entries.back()[key] = nullptr;
    entries.back().update(fields);
  };
  for (const auto& [kind, target, member] : all_startups) {
    if (const auto seconds = results.*member; seconds && part.holds(target))
      add(kind, {{"real_time", nanoseconds(*seconds)}});
  }
  for (const FirstCall& first : results.first_calls) {
    if (part.holds(first.point.target)) add("first-call", encoded(first));
  }
  return entries;
}

Json recorded_gpu(const Results& results) {
  if (!results.recording) return {};
  const FilePart part{&results, true};
  Json rows = benchmarks(part);
  for (Json& row : rows) mark_if_recorded(row, Target::gpu, results);
  const Results host{.machine = results.recording->machine, .rows = results.recording->cpu_rows};
  Json fields = encoded(results.recording);
  fields.update({{"machine", machine_fields(results.recording->machine)},
                 {"ceilings", ceiling_fields(part)},
                 {"first_calls", first_calls(part)},
                 {"rows", rows},
                 {"cpu_rows", benchmarks({&host, false})}});
  return fields;
}

}  // namespace

void FieldWriter::put(const char* key, Json value, const Json& empty, Rules rules) {
  const bool is_empty = (rules & (rule::omitted | rule::nullable)) != 0 && value == empty;
  if (is_empty) value = nullptr;
  if (!is_empty || (rules & rule::nullable) != 0) object[key] = std::move(value);
}

std::string strict_text(const Json& value) {
  return value.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string valid_utf8(const std::string& text) {
  return Json::parse(strict_text(text)).get<std::string>();
}

void mark_if_recorded(Json& entry, Target target, const Results& results) {
  if (const auto& gpu = machine_for(target, results).gpu; gpu && is_recorded(target, results))
    entry["recorded_on"] = gpu->name;
}

Json json_of(const Results& results) {
  const FilePart measured{&results, false};
  Json own{{"format", result_format},
           {"version", GPUBENCH_VERSION},
           {"machine", machine_fields(results.machine)},
           {"ceilings", ceiling_fields(measured)},
           {"warnings", warnings(results)},
           {"skipped", skipped(results, false)},
           {"failed", skipped(results, true)},
           {"first_calls", first_calls(measured)}};
  own.update(encoded(results));
  own.update(verdict_fields(results));
  own["recorded_gpu"] = recorded_gpu(results);
  return {{"context", Json::parse(results.context_json)},
          {"benchmarks", benchmarks(measured)},
          {"gpubench", own}};
}

}  // namespace gpubench
