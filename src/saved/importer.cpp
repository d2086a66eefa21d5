#include "src/saved/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <system_error>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/io/sorting.hpp"
#include "src/saved/decoding.hpp"
#include "src/saved/reader.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::string words_for(const json& value) {
  if (value.is_null()) return "none";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// Whatever of it is there: the setup only gives warnings, so no form of it is refused.
void import_context(const json& file, TimedRun& run) {
  std::map<std::string, std::string> parts{{"num_cpus", "the number of CPUs"},
                                           {"cpu_scaling_enabled", "CPU frequency scaling"},
                                           {"library_version", "Google Benchmark's version"},
                                           {"library_build_type", "Google Benchmark's build type"}};
  if (!file.contains("gpubench")) parts["host_name"] = "the host";  // the only clue to its CPU
  for (const auto& [key, part] : parts) {
    const json::json_pointer place("/context/" + key);
    if (file.contains(place)) run.setup[part] = words_for(file.at(place));
  }
}

void add_setup(const Results& results, TimedRun& run) {
  const Machine& machine = results.machine;
  run.setup.insert({{"the CPU", machine.cpu},
                    {"the instruction set", machine.instruction_set},
                    {"the number of threads", words_for(machine.threads)},
                    {"the use of optimisation", words_for(machine.is_optimised)},
                    {"the GPU", machine.gpu ? machine.gpu->name : "none"},
                    {"the seed", words_for(results.settings.seed)},
                    {"the list of input files", words_for(results.settings.inputs)}});
  if (machine.gpu) run.setup["the GPU's driver"] = machine.gpu->driver;
  for (const auto& [name, value] : library_fields(machine))
    run.setup["the library " + name] = value;
}

std::string params_text(const SeriesId& series, const char* before, const char* between) {
  std::string text;
  for (const auto& [key, value] : series.params)
    text += before + key + between +
            std::visit([](const auto& held) { return words_for(held); }, value);
  return text;
}

void add_crossover(const Field& entry, TimedRun& run) {
  const auto [series, along, size] = decoded<SweepId>(entry);
  const char* const position = along.empty() ? "size" : "value";
  SavedCrossover saved{series.workload, entry["verdict"].text()};
  if (entry.has("low")) {
    saved.size = entry[position].positive();
    saved.low = entry["low"].positive();
    saved.high = entry["high"].positive();
  }
  for (const Field& estimate : entry.items_of("standings")) {
    const double at = estimate[position].positive();
    saved.speedups[at] = {estimate["speedup"].number(), estimate["low"].number(),
                          estimate["high"].number()};
    if (saved.size) continue;
    // With no crossing, it lies above any size that loses, or below all if each of them wins.
    if (saved.speedups[at].high < 1) saved.low = at;
    if (saved.verdict == "always") saved.high = std::min(saved.high, at);
  }
  run.crossovers[fmt::format("{} {}{}{}, {} over {}", series.workload, name_of(series.dtype),
                             params_text(series, " ", "="),
                             along.empty() ? "" : fmt::format(" along {} at size {}", along, size),
                             entry["challenger"].text(), entry["baseline"].text())] = saved;
}

void add_own_part(const Field& own, TimedRun& run) {
  if (own.has("version")) run.setup["gpubench's version"] = words_for(own["version"].raw());
  if (own.is_set("interrupted"))
    run.warnings.push_back(fmt::format("'{}' was interrupted", run.file));
  try {
    add_setup(read_setup(own), run);
  } catch (const InputError& error) {
    run.warnings.push_back(fmt::format("{}, so its setup is not compared", error.what()));
  }
  for (const auto& [point, status, reason, transfer, traceback, voids] : read_skipped(own)) {
    if (status != Status::failed && transfer) continue;  // its other rows are there
    run.skips.push_back({.name = key_of(point),
                         .status = std::max(status, Status::skipped),
                         .reason = reason,
                         .point = key_of(point)});
  }
  for (const char* key : {"crossovers", "param_crossovers"}) {
    for (const Field& entry : own.items_of(key)) {
      if (!entry.has("recorded_on")) add_crossover(entry, run);
    }
  }
}

TimedRun read_run(const fs::path& path) {
  TimingGatherer gatherer;
  std::size_t count = 0;
  std::exception_ptr bad_row;  // kept back, as a newer format would explain it
  const RowSink rows{&TimingGatherer::keys(), [&](const json& row) {
                       try {
                         if (!bad_row)
                           gatherer.add({row, path, fmt::format("benchmarks[{}]", count++)});
                       } catch (const InputError&) {
                         bad_row = std::current_exception();
                       }
                     }};
  const json file = read_json(path, &rows);
  const Field whole(file, path);
  const bool is_own = file.contains("gpubench");
  if (is_own) require_known_format(whole["gpubench"], path);
  if (!file.contains("benchmarks")) {
    refuse_file(path,
                "is not a benchmark result: it has no list of benchmarks; write one with gpubench "
                "--json=FILE");
  }
  if (!whole["benchmarks"].raw().is_array()) whole["benchmarks"].refuse("a list");
  if (bad_row) std::rethrow_exception(bad_row);
  TimedRun run{.file = path.string(), .rows = std::move(gatherer).finish()};
  import_context(file, run);
  if (is_own) add_own_part(whole["gpubench"], run);
  if (run.rows.empty() && run.skips.empty()) refuse_file(path, "holds no benchmarks");
  return run;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (is_run_in_folder(entry.path())) files.push_back(entry.path());
  }
  if (error) refuse_file(folder, "cannot be read: " + error.message());
  if (files.empty()) refuse_file(folder, "has no .json files");
  sort_stably(files, std::less());
  return files;
}

}  // namespace

std::string key_of(const PointId& point) {
  return name_of(point) + params_text(point.series, "/", ":");
}

bool is_run_in_folder(const fs::path& file) {
  return file.extension() == ".json" && !file.filename().string().starts_with('.');
}

Runs read_runs(const fs::path& path) {
  std::error_code ignored;  // reading it reports the cause
  Runs runs;
  for (const fs::path& file : fs::is_directory(path, ignored) ? files_in(path) : std::vector{path})
    runs.push_back(read_run(file));
  return runs;
}

}  // namespace gpubench
