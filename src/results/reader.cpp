#include "src/results/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "gpubench/errors.hpp"

namespace gpubench {
namespace {

int read_int(const Field& field, std::size_t least = 0) {
  return static_cast<int>(field.count(least, std::numeric_limits<int>::max()));
}

void read_libraries(const Field& libraries, Machine& machine) {
  const auto text = [&](const std::string& key) {
    return libraries.has(key) ? libraries[key].text() : "";
  };
  for (const std::string& name : libraries.keys()) {
    if (name == "compiler" || name == "google_benchmark" || name == "openmp") {
      machine.libraries[name] = text(name);
    } else if (name != "cuda_runtime" && !name.ends_with("_threading") &&
               !name.ends_with("_kernel") && !name.ends_with("_doubt")) {
      machine.called_libraries[name] = {text(name), text(name + "_threading"),
                                        text(name + "_kernel"), text(name + "_doubt")};
    }
  }
}

Machine read_machine(const Field& field) {
  Machine machine{
      .cpu = field["cpu"].text(),
      .instruction_set = field["instruction_set"].text(),
      .threads = read_int(field["threads"], 1),
      .cpus_allowed = read_int(field["cpus_allowed"]),
      .cache = {field["one_thread_cache_bytes"].number(), field["cache_bytes"].number()},
      .is_optimised = field["optimised"].flag()};
  if (field.has("cpu_quota")) machine.cpu_quota = field["cpu_quota"].number();
  if (field.has("why_no_gpu")) machine.why_no_gpu = field["why_no_gpu"].text();
  read_libraries(field["libraries"], machine);
  if (!field.has("gpu")) return machine;
  const Field gpu = field["gpu"];
  machine.gpu = {.name = gpu["name"].text(),
                 .index = read_int(gpu["index"]),
                 .compute_capability = gpu["compute_capability"].text(),
                 .multiprocessors = read_int(gpu["multiprocessors"]),
                 .memory_bytes = gpu["memory_bytes"].count(),
                 .cache_bytes = gpu["cache_bytes"].count(),
                 .driver = field["driver"]["version"].text(),
                 .driver_cuda = field["driver"]["cuda"].text(),
                 .runtime = field["libraries"]["cuda_runtime"].text(),
                 .has_watchdog = gpu["watchdog"].flag(),
                 .shares_host_memory = gpu["shares_host_memory"].flag()};
  return machine;
}

RunSettings read_settings(const Field& field) {
  return {.cache = field["cache"].choice(std::array{Cache::warm, Cache::cold}),
          .seed = field["seed"].count(),
          .max_time = field["max_time"].number(),
          .max_launch_time = field["max_launch_time"].number(),
          .inputs = names_of(field["inputs"].items(), &Field::text)};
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
    const double seconds = read_seconds(entry["real_time"]);
    if (kind == "cuda-startup") results.cuda_startup = seconds;
    if (kind == "openmp-startup") results.openmp_startup = seconds;
    if (kind == "first-call")
      results.first_calls.push_back(
          {read_point(entry), read_seconds(entry["prepare_time"]), seconds});
  }
  for (Row& row : read_rows(rows, machine)) {
    const bool is_misplaced = results.recording && row.id.point.target == Target::cpu;
    if (is_misplaced) rows.refuse("a list of the GPU's rows alone");
    results.rows.push_back(std::move(row));
  }
}

void read_skipped(const Field& own, Results& results) {
  for (const Status status : {Status::skipped, Status::failed}) {
    for (const Field& entry : own[status == Status::failed ? "failed" : "skipped"].items()) {
      const std::string reason = entry["reason"].text();
      const bool lacks_gpu = status == Status::skipped && reason.starts_with(no_gpu_prefix);
      results.skipped.push_back(
          {read_point(entry), lacks_gpu ? Status::no_gpu : status, reason, read_transfer(entry)});
    }
  }
}

SweepId read_sweep(const Field& entry) {
  if (!entry.has("param")) return {read_series(entry)};
  return {read_series(entry), entry["param"].text(), entry["size"].count(1)};
}

Rounds read_rounds(const Field& times) {
  const auto baselines = times["baseline"].items();
  const auto challengers = times["challenger"].items();
  if (baselines.empty() || baselines.size() != challengers.size())
    times["challenger"].refuse("as long as the baseline's list, and not empty");
  Rounds rounds;
  for (std::size_t k = 0; k < baselines.size(); ++k)
    rounds.push_back({baselines[k].positive() * 1e-9, challengers[k].positive() * 1e-9});
  return rounds;
}

void read_rematches(const Field& crossover, Results& results) {
  const SweepId sweep = read_sweep(crossover);
  if (crossover.is_set("cut_short"))
    results.cut_short.push_back({sweep, crossover["challenger"].text()});
  for (const Field& estimate : crossover["standings"].items()) {
    if (!estimate.has("rematches")) continue;
    const std::size_t position = estimate[sweep.along.empty() ? "size" : "value"].count(1);
    for (const Field& times : estimate["rematches"].items())
      results.rematches.push_back(
          {sweep, crossover["challenger"].text(), position, read_rounds(times)});
  }
}

void read_reuse_runs(const Field& entry, Results& results) {
  for (const bool repays_startup : {false, true}) {
    const std::string ending = repays_startup ? "_for_startup" : "";
    if (!entry.has("measured_time" + ending)) continue;
    results.reuse_runs.push_back({read_sweep(entry), entry["transfer"].choice(all_transfers),
                                  repays_startup, entry["calls" + ending].count(1),
                                  read_seconds(entry["measured_time" + ending])});
  }
}

}  // namespace

Results results_in(const nlohmann::json& file, const std::filesystem::path& path) {
  if (!file.is_object() || !file.contains("gpubench")) {
    throw InputError(fmt::format(
        "'{}' is not a gpubench result; write one with gpubench --json=FILE", path.string()));
  }
  const Field whole(file, path);
  const Field own = whole["gpubench"];
  require_known_format(own, path);
  if (!whole["context"].raw().is_object()) whole["context"].refuse("an object");
  Results results{.context_json = whole["context"].raw().dump(),
                  .machine = read_machine(own["machine"]),
                  .settings = read_settings(own["settings"]),
                  .interrupted = own["interrupted"].flag()};
  read_figures(own, whole["benchmarks"], results.machine, results);
  if (own.has("recorded_gpu")) {
    const Field part = own["recorded_gpu"];
    const Machine machine = read_machine(part["machine"]);
    if (!machine.gpu || results.machine.gpu) part["machine"].refuse("the only machine with a GPU");
    results.recording = {part["file"].text(), part["date"].text(), machine};
    read_figures(part, part["rows"], machine, results);
  }
  read_skipped(own, results);
  for (const char* key : {"crossovers", "param_crossovers"}) {
    for (const Field& crossover : own[key].items()) read_rematches(crossover, results);
  }
  for (const Field& entry : own["reuse"].items()) read_reuse_runs(entry, results);
  return results;
}

Results read_results(const std::filesystem::path& path) {
  return results_in(read_json(path), path);
}

}  // namespace gpubench
