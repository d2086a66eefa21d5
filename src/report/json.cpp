#include "src/report/json.hpp"

#include <array>
#include <cmath>

#include "src/analysis/crossover.hpp"
#include "src/analysis/limits.hpp"
#include "src/analysis/statistics.hpp"
#include "src/analysis/sweeps.hpp"
#include "src/analysis/warnings.hpp"
#include "src/text/strings.hpp"

namespace gpubench {
namespace {

constexpr double nanoseconds_in_a_second = 1e9;

/// To the picosecond, which keeps files short and loses nothing measurable.
double nanoseconds(double seconds) {
  return std::round(seconds * nanoseconds_in_a_second * 1e3) / 1e3;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json series_fields(const SeriesId& series) {
  Json params = Json::object();
  for (const auto& [key, value] : series.params) params[key] = json_of(value);
  return {{"workload", series.workload}, {"dtype", name_of(series.dtype)}, {"params", params}};
}

Json point_fields(const PointId& point) {
  Json fields = series_fields(point.series);
  fields.update({{"variant", point.variant},
                 {"target", point.target == Target::gpu ? "gpu" : "cpu"},
                 {"size", point.size}});
  return fields;
}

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
  fields.update(point_fields(row.id.point));
  fields.update({{"timer", name_of(row.id.timer)},
                 {"transfer", row.id.transfer ? Json(name_of(*row.id.transfer)) : Json()},
                 {"verified", true},
                 {"check", row.check}});
  if (!row.shape.empty()) fields["shape"] = row.shape;
  if (!row.library.empty()) fields["library"] = row.library;
  return fields;
}

Json estimate_fields(const Results& results, const Row& row, const Estimate& time) {
  const Cost cost = cost_of(row);
  const auto limit = binding_limit(row.id, row.demand, results.ceilings);
  const auto rate = [&](double amount) { return std::round(amount / time.median); };
  Json fields{{"ci_low", nanoseconds(time.low)},
              {"ci_high", nanoseconds(time.high)},
              {"items_per_second", rate(static_cast<double>(row.id.point.size))},
              {"bytes_per_second", rate(cost.bytes)}};
  if (cost.flops > 0) fields["flops_per_second"] = rate(cost.flops);
  fields.update({{"limit", limit ? Json(limit->name) : Json()},
                 {"share_of_limit",
                  limit ? Json(std::round(limit->seconds / time.median * 1e4) / 1e4) : Json()},
                 {"fits_in_cache", fits_in_cache(row, results)}});
  return fields;
}

Json repetition_entry(const Results& results, const Row& row, std::size_t family,
                      std::size_t index) {
  const Measurement& one = row.repetitions[index];
  Json fields = entry(row, family, "", one.samples * one.batch, nanoseconds(one.time.median));
  fields.update(estimate_fields(results, row, one.time));
  fields.update(
      {{"repetition_index", index}, {"samples", one.samples}, {"converged", one.converged}});
  if (!one.disturbances.empty()) {
    fields["disturbed"] =
        names_of(one.disturbances, [](Disturbance kind) { return name_of(kind); });
  }
  if (one.planning) fields["planning_time"] = nanoseconds(one.planning->seconds);
  if (one.stream_held) fields["stream_held"] = *one.stream_held;
  if (one.launches) {
    fields["launches"] = one.launches->count;
    fields["longest_launch"] = nanoseconds(one.launches->longest);
  }
  return fields;
}

Json aggregate_entry(const Results& results, const Row& row, std::size_t family,
                     const Aggregate& aggregate) {
  Json fields = entry(row, family, aggregate.name, row.repetitions.size(),
                      aggregate.is_ratio ? aggregate.value : nanoseconds(aggregate.value));
  fields.update({{"aggregate_name", aggregate.name},
                 {"aggregate_unit", aggregate.is_ratio ? "percentage" : "time"}});
  if (aggregate.name == "median") fields.update(estimate_fields(results, row, time_of(row)));
  return fields;
}

Json benchmarks(const Results& results) {
  Json entries = Json::array();
  for (std::size_t family = 0; family < results.rows.size(); ++family) {
    const Row& row = results.rows[family];
    if (!results.settings.aggregates_only || row.aggregates.empty()) {
      for (std::size_t index = 0; index < row.repetitions.size(); ++index) {
        entries.push_back(repetition_entry(results, row, family, index));
      }
    }
    for (const Aggregate& one : row.aggregates)
      entries.push_back(aggregate_entry(results, row, family, one));
  }
  return entries;
}

Json machine_fields(const Machine& machine) {
  Json fields{{"cpu", machine.cpu},
              {"instruction_set", machine.instruction_set},
              {"threads", machine.threads},
              {"cpus_allowed", machine.cpus_allowed},
              {"cpu_quota", or_null(machine.cpu_quota)},
              {"cache_bytes", machine.cache.all_threads_bytes},
              {"optimised", machine.is_optimised},
              {"gpu", nullptr},
              {"why_no_gpu", machine.gpu ? Json() : Json(machine.why_no_gpu)},
              {"driver", nullptr},
              {"libraries", machine.libraries}};
  for (const auto& [name, library] : machine.called_libraries) {
    fields["libraries"][name] = library.version;
    if (!library.threading.empty()) fields["libraries"][name + "_threading"] = library.threading;
    if (!library.kernel.empty()) fields["libraries"][name + "_kernel"] = library.kernel;
  }
  if (const auto& gpu = machine.gpu) {
    fields["gpu"] = {{"name", gpu->name},
                     {"index", gpu->index},
                     {"compute_capability", gpu->compute_capability},
                     {"multiprocessors", gpu->multiprocessors},
                     {"memory_bytes", gpu->memory_bytes},
                     {"cache_bytes", gpu->cache_bytes},
                     {"watchdog", gpu->has_watchdog},
                     {"shares_host_memory", gpu->shares_host_memory}};
    fields["driver"] = {{"version", gpu->driver}, {"cuda", gpu->driver_cuda}};
    fields["libraries"]["cuda_runtime"] = gpu->runtime;
  }
  return fields;
}

Json ceiling_fields(const Ceilings& ceilings) {
  Json fields = Json::object();
  for (const auto& [ceiling, value] : ceilings) {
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

Json settings_fields(const RunSettings& settings) {
  return {{"cache", name_of(settings.cache)},
          {"seed", settings.seed},
          {"max_time", settings.max_time},
          {"max_launch_time", settings.max_launch_time},
          {"inputs", settings.inputs}};
}

Json unmeasured(const Results& results, bool failed) {
  Json entries = Json::array();
  for (const Unmeasured& gap : results.unmeasured) {
    if ((gap.outcome == Outcome::failed) != failed) continue;
    entries.push_back(point_fields(gap.point));
    entries.back().update({{"transfer", gap.transfer ? Json(name_of(*gap.transfer)) : Json()},
                           {"reason", gap.reason}});
  }
  return entries;
}

Json first_calls(const Results& results) {
  Json entries = Json::array();
  const auto add = [&](const char* kind, const Json& fields, double seconds) {
    entries.push_back({{"kind", kind},
                       {"workload", nullptr},
                       {"dtype", nullptr},
                       {"variant", nullptr},
                       {"size", nullptr}});
    entries.back().update(fields);
    entries.back().update({{"real_time", nanoseconds(seconds)}, {"time_unit", "ns"}});
  };
  if (results.cuda_startup) add("cuda-startup", Json::object(), *results.cuda_startup);
  if (results.openmp_startup) add("openmp-startup", Json::object(), *results.openmp_startup);
  for (const FirstCall& first : results.first_calls) {
    Json fields = point_fields(first.point);
    fields["prepare_time"] = nanoseconds(first.prepare);
    add("first-call", fields, first.call);
  }
  return entries;
}

Json crossovers(const std::vector<Series>& all_series) {
  Json entries = Json::array();
  for (const Series& series : all_series) {
    for (const Crossover& found : crossovers_of(series)) {
      const auto& crossing = found.crossing;
      entries.push_back(series_fields(series.id));
      if (!series.along.empty())
        entries.back().update({{"param", series.along}, {"size", series.size}});
      entries.back().update({{"baseline", found.baseline},
                             {"challenger", found.challenger},
                             {"verdict", name_of(found.verdict)},
                             {series.along.empty() ? "size" : "value",
                              crossing ? Json(std::llround(crossing->size)) : Json()},
                             {"low", crossing ? Json(crossing->low) : Json()},
                             {"high", crossing ? Json(crossing->high) : Json()}});
    }
  }
  return entries;
}

}  // namespace

Json json_of(const ParamValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json json_of(const Results& results) {
  Json context = Json::parse(results.context_json);
  for (const auto& [key, value] : results.extra_context) context[key] = value;
  return {{"context", context},
          {"benchmarks", benchmarks(results)},
          {"gpubench",
           {{"format", result_format},
            {"version", GPUBENCH_VERSION},
            {"interrupted", results.interrupted},
            {"machine", machine_fields(results.machine)},
            {"settings", settings_fields(results.settings)},
            {"ceilings", ceiling_fields(results.ceilings)},
            {"warnings", warnings(results)},
            {"skipped", unmeasured(results, false)},
            {"failed", unmeasured(results, true)},
            {"first_calls", first_calls(results)},
            {"crossovers", crossovers(series_in(results))},
            {"param_crossovers", crossovers(param_series_in(results))}}}};
}

std::string strict_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gpubench
