#include "src/saved/reader.hpp"
#include "gpubench/errors.hpp"
#include "src/saved/decoding.hpp"

#include <fmt/format.h>

#include <tuple>

namespace gpubench {
namespace {

Machine read_machine(const Field& field) {
  auto machine = decoded<Machine>(field);
  set_libraries(decoded<std::map<std::string, std::string>>(field["libraries"]), machine);
  if (machine.gpu) {
    machine.gpu->driver = field["driver"]["version"].text();
    machine.gpu->driver_cuda = field["driver"]["cuda"].text();
  }
  return machine;
}

/// From this run's own part of the file, or from the recorded GPU's.
void read_figures(const Field& part, const Field& rows, const Machine& machine, Results& results) {
  for (const CeilingInfo& info : all_ceilings) {
    if (!part["ceilings"].has(std::string(info.key))) continue;
    const double value = part["ceilings"][std::string(info.key)]["value"].positive();
    results.ceilings[info.id] = info.kind == CeilingKind::latency ? value * 1e-9 : value;
  }
  for (const Field& entry : part["first_calls"].items()) {
    const std::string kind = entry["kind"].text();
    for (const Startup& startup : all_startups) {
      if (kind == startup.kind)
        results.*startup.seconds = decoded<double>(entry["real_time"], rule::ns);
    }
    if (kind == "first-call") results.first_calls.push_back(decoded<FirstCall>(entry));
  }
  for (Row& row : read_rows(rows, machine)) {
    const bool is_misplaced = results.recording && row.id.point.target == Target::cpu;
    if (is_misplaced) rows.refuse("a list of the GPU's rows alone");
    results.rows.push_back(std::move(row));
  }
}

std::size_t read_position(const Field& entry, const SweepId& sweep) {
  return entry[sweep.along.empty() ? "size" : "value"].count(1);
}

void read_paired(const Field& crossover, Results& results) {
  const auto sweep = decoded<SweepId>(crossover);
  if (crossover.is_set("cut_short"))
    results.cut_short.push_back({sweep, crossover["challenger"].text()});
  for (const Field& estimate : crossover["standings"].items()) {
    if (!estimate.has("rematches")) continue;
    const std::size_t position = read_position(estimate, sweep);
    for (const Field& times : estimate["rematches"].items()) {
      auto& pass = results.paired.emplace_back(decoded<PairedMeasurement>(times));
      if (pass.baseline_times.empty() || pass.baseline_times.size() != pass.challenger_times.size())
        times["challenger"].refuse("as long as the baseline's list, and not empty");
      std::tie(pass.sweep, pass.position) = std::tie(sweep, position);
      pass.challenger = crossover["challenger"].text();
    }
  }
}

void read_reuse_runs(const Field& entry, Results& results) {
  for (const bool repays_startup : {false, true}) {
    const std::string ending = repays_startup ? "_for_startup" : "";
    if (!entry.has("measured_time" + ending)) continue;
    const auto sweep = decoded<SweepId>(entry);
    results.reuse_runs.push_back({sweep, read_position(entry, sweep),
                                  entry["transfer"].choice(all_transfers), repays_startup,
                                  entry["calls" + ending].count(1),
                                  decoded<double>(entry["measured_time" + ending], rule::ns)});
  }
}

}  // namespace

std::optional<Field> FieldReader::find(const char* key, Rules rules) const {
  const bool may_lack = (rules & (rule::omitted | rule::nullable | rule::optional)) != 0;
  if (may_lack && !object_->has(key)) return std::nullopt;
  return (*object_)[key];
}

void require_known_format(const Field& own, const std::filesystem::path& path) {
  if (const std::size_t format = own["format"].count(1); format > result_format)
    refuse_file(
        path,
        fmt::format("has the newer format {}; read it with the gpubench that wrote it", format));
}

Results read_setup(const Field& own) {
  auto results = decoded<Results>(own);
  results.machine = read_machine(own["machine"]);
  return results;
}

std::vector<Skipped> read_skipped(const Field& own) {
  std::vector<Skipped> all;
  for (const auto& [key, status] :
       {std::pair("skipped", Status::skipped), {"failed", Status::failed}}) {
    for (const Field& entry : own.items_of(key))
      all.emplace_back(decoded<Skipped>(entry)).status = status;
  }
  return all;
}

Results results_in(const nlohmann::json& file, const std::filesystem::path& path) {
  if (!file.is_object() || !file.contains("gpubench"))
    refuse_file(path, "is not a gpubench result; write one with gpubench --json=FILE");
  const Field whole(file, path);
  const Field own = whole["gpubench"];
  require_known_format(own, path);
  if (!whole["context"].raw().is_object()) whole["context"].refuse("an object");
  Results results = read_setup(own);
  results.context_json = whole["context"].raw().dump();
  read_figures(own, whole["benchmarks"], results.machine, results);
  if (own.has("recorded_gpu")) {
    const Field part = own["recorded_gpu"];
    const Machine machine = read_machine(part["machine"]);
    if (!machine.gpu || results.machine.gpu) part["machine"].refuse("the only machine with a GPU");
    results.recording = decoded<Recording>(part);
    results.recording->machine = machine;
    if (part.has("cpu_rows")) results.recording->cpu_rows = read_rows(part["cpu_rows"], machine);
    read_figures(part, part["rows"], machine, results);
  }
  for (const char* key : {"skipped", "failed"}) std::ignore = own[key].items();
  results.skipped = read_skipped(own);
  for (Skipped& skip : results.skipped) {
    if (skip.point.target == Target::gpu && !machine_for(Target::gpu, results).gpu)
      skip.status = std::min(skip.status, Status::no_gpu);
  }
  for (const char* key : {"crossovers", "param_crossovers"}) {
    for (const Field& crossover : own[key].items()) read_paired(crossover, results);
  }
  for (const Field& entry : own["reuse"].items()) read_reuse_runs(entry, results);
  return results;
}

std::string date_of(const Results& results) {
  auto context = nlohmann::ordered_json::parse(results.context_json);
  return context["date"].is_string() ? context["date"].get<std::string>() : "an unknown date";
}

std::string context_in(const std::string& report, const std::map<std::string, std::string>& more) {
  auto context = nlohmann::ordered_json::parse(report).at("context");
  for (const auto& [key, value] : more) {
    if (context.contains(key)) {
      throw InputError("--benchmark_context: '" + key +
                       "' is one of the context's own keys; choose another");
    }
    context[key] = value;
  }
  return context.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

Results read_results(const std::filesystem::path& path) {
  return results_in(read_json(path), path);
}

}  // namespace gpubench
