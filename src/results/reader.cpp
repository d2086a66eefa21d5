#include "src/results/reader.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <limits>
#include <tuple>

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
               !name.ends_with("_kernel") && !name.ends_with("_doubt") &&
               !name.ends_with("_threads")) {
      machine.called_libraries[name] = {text(name), text(name + "_threading"),
                                        text(name + "_kernel"), text(name + "_doubt")};
      const std::string threads = text(name + "_threads");
      std::from_chars(threads.data(), threads.data() + threads.size(),
                      machine.called_libraries[name].threads);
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
  const auto if_given = [&](const char* key) {
    return gpu.has(key) ? std::optional(read_int(gpu[key])) : std::nullopt;
  };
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
                 .shares_host_memory = gpu["shares_host_memory"].flag(),
                 .has_f64_tensor_cores = gpu.is_set("f64_tensor_cores"),
                 .compiled_for = if_given("compiled_for").value_or(0),
                 .numa_node = if_given("numa_node"),
                 .pinned_numa_node = if_given("pinned_numa_node"),
                 .launches_block = gpu.is_set("launch_blocking")};
  for (const auto& [key, member] : gpu_state_fields)
    machine.gpu->state.*member = if_given(key).value_or(0);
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
    const double seconds = read_seconds(entry["real_time"]);
    if (kind == "cuda-startup") results.cuda_startup = seconds;
    if (kind == "staging-startup") results.staging_startup = seconds;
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

std::size_t read_position(const Field& entry, const SweepId& sweep) {
  return entry[sweep.along.empty() ? "size" : "value"].count(1);
}

void read_paired(const Field& crossover, Results& results) {
  const SweepId sweep = read_sweep(crossover);
  if (crossover.is_set("cut_short"))
    results.cut_short.push_back({sweep, crossover["challenger"].text()});
  for (const Field& estimate : crossover["standings"].items()) {
    if (!estimate.has("rematches")) continue;
    const std::size_t position = read_position(estimate, sweep);
    for (const Field& times : estimate["rematches"].items())
      results.paired.push_back({sweep, crossover["challenger"].text(), position, read_rounds(times),
                                read_disturbances(times),
                                times.has("pass") ? times["pass"].count(1, 1000) : 0});
  }
}

void read_reuse_runs(const Field& entry, Results& results) {
  for (const bool repays_startup : {false, true}) {
    const std::string ending = repays_startup ? "_for_startup" : "";
    if (!entry.has("measured_time" + ending)) continue;
    const SweepId sweep = read_sweep(entry);
    results.reuse_runs.push_back({sweep, read_position(entry, sweep),
                                  entry["transfer"].choice(all_transfers), repays_startup,
                                  entry["calls" + ending].count(1),
                                  read_seconds(entry["measured_time" + ending])});
  }
}

}  // namespace

void require_known_format(const Field& own, const std::filesystem::path& path) {
  if (const std::size_t format = own["format"].count(1); format > result_format)
    refuse_file(
        path,
        fmt::format("has the newer format {}; read it with the gpubench that wrote it", format));
}

Results read_setup(const Field& own) {
  const Field settings = own["settings"];
  return {.machine = read_machine(own["machine"]),
          .settings = {.cache = settings["cache"].choice(std::array{Cache::warm, Cache::cold}),
                       .seed = settings["seed"].count(),
                       .max_time = settings["max_time"].number(),
                       .max_launch_time = settings["max_launch_time"].number(),
                       .inputs = names_of(settings["inputs"].items(), &Field::text)},
          .interrupted = own["interrupted"].flag()};
}

std::vector<Skipped> read_skipped(const Field& own) {
  std::vector<Skipped> all;
  for (const auto& [key, status] :
       {std::pair("skipped", Status::skipped), {"failed", Status::failed}}) {
    for (const Field& entry : own.items_of(key)) {
      const std::string reason = entry["reason"].text();
      const bool lacks_gpu = status == Status::skipped && reason.starts_with(no_gpu_prefix);
      all.push_back({read_point(entry), lacks_gpu ? Status::no_gpu : status, reason,
                     read_transfer(entry),
                     entry.has("traceback") ? entry["traceback"].text() : ""});
    }
  }
  return all;
}

std::vector<SavedCrossover> read_crossovers(const Field& own) {
  std::vector<SavedCrossover> all;
  for (const char* key : {"crossovers", "param_crossovers"}) {
    for (const Field& entry : own.items_of(key)) {
      if (entry.has("recorded_on")) continue;
      SavedCrossover& saved =
          all.emplace_back(SavedCrossover{.verdict = entry["verdict"].text(),
                                          .sweep = read_sweep(entry),
                                          .baseline = entry["baseline"].text(),
                                          .challenger = entry["challenger"].text()});
      if (saved.verdict != "crosses") continue;
      saved.size = entry[saved.sweep.along.empty() ? "size" : "value"].positive();
      saved.low = entry["low"].positive();
      saved.high = entry["high"].positive();
    }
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
  for (const std::string& name :
       own.has("workloads") ? own["workloads"].keys() : std::vector<std::string>{}) {
    const Field entry = own["workloads"][name];
    results.workloads[name] = {entry["summary"].text(), entry["size_means"].text(),
                               names_of(entry.items_of("replaced_params"), &Field::text)};
  }
  read_figures(own, whole["benchmarks"], results.machine, results);
  if (own.has("recorded_gpu")) {
    const Field part = own["recorded_gpu"];
    const Machine machine = read_machine(part["machine"]);
    if (!machine.gpu || results.machine.gpu) part["machine"].refuse("the only machine with a GPU");
    results.recording = {part["file"].text(), part["date"].text(), machine};
    if (part.has("cpu_rows")) results.recording->cpu_rows = read_rows(part["cpu_rows"], machine);
    read_figures(part, part["rows"], machine, results);
  }
  for (const char* key : {"skipped", "failed"}) std::ignore = own[key].items();
  results.skipped = read_skipped(own);
  for (const char* key : {"crossovers", "param_crossovers"}) {
    for (const Field& crossover : own[key].items()) read_paired(crossover, results);
  }
  for (const Field& entry : own["reuse"].items()) read_reuse_runs(entry, results);
  return results;
}

std::string date_of(const Results& results) {
  const auto date = nlohmann::json::parse(results.context_json).value("date", nlohmann::json());
  return date.is_string() ? date.get<std::string>() : "an unknown date";
}

Results read_results(const std::filesystem::path& path) {
  return results_in(read_json(path), path);
}

}  // namespace gpubench
