#include "src/results/timings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <system_error>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/results/reader.hpp"
#include "src/results/row_importer.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::string words_for(const json& value) {
  if (value.is_null()) return "none";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// Whatever of it is there: the setup only gives warnings, so no form of it is refused.
void read_setup(const json& file, TimedRun& run) {
  constexpr std::array<std::pair<const char*, const char*>, 13> parts{
      {{"/context/num_cpus", "the number of CPUs"},
       {"/context/cpu_scaling_enabled", "CPU frequency scaling"},
       {"/context/library_version", "Google Benchmark's version"},
       {"/context/library_build_type", "Google Benchmark's build type"},
       {"/gpubench/machine/cpu", "the CPU"},
       {"/gpubench/machine/instruction_set", "the instruction set"},
       {"/gpubench/machine/threads", "the number of threads"},
       {"/gpubench/machine/optimised", "the use of optimisation"},
       {"/gpubench/machine/driver/version", "the GPU's driver"},
       {"/gpubench/machine/gpu/name", "the GPU"},
       {"/gpubench/settings/seed", "the seed"},
       {"/gpubench/settings/inputs", "the list of input files"},
       {"/gpubench/version", "gpubench's version"}}};
  const auto at = [&](const char* place) -> const json* {
    const json::json_pointer pointer(place);
    return file.contains(pointer) ? &file.at(pointer) : nullptr;
  };
  const bool is_own = file.contains("gpubench");
  if (is_own) run.setup["the GPU"] = "none";
  for (const auto& [place, part] : parts) {
    if (const json* value = at(place)) run.setup[part] = words_for(*value);
  }
  if (const json* host = at("/context/host_name"); host != nullptr && !is_own)
    run.setup["the host"] = words_for(*host);  // the only clue to which CPU it was
  if (const json* found = at("/gpubench/machine/libraries");
      found != nullptr && found->is_object()) {
    for (const auto& [name, value] : found->items())
      run.setup["the library " + name] = words_for(value);
  }
}

std::string params_text(const Field& entry, const char* before, const char* between) {
  std::string text;
  if (!entry.has("params")) return text;
  for (const std::string& key : entry["params"].keys())
    text += before + key + between + words_for(entry["params"][key].raw());
  return text;
}

void read_skipped(const Field& own, TimedRun& run) {
  for (const auto& [key, status] :
       {std::pair("skipped", Status::skipped), {"failed", Status::failed}}) {
    if (!own.has(key)) continue;
    for (const Field& entry : own[key].items()) {
      if (status == Status::skipped && entry.has("transfer")) continue;  // its other rows are there
      run.skips.push_back({.name = point_name_of(entry) + params_text(entry, "/", ":"),
                           .status = status,
                           .reason = entry["reason"].text(),
                           .point = point_key_of(entry)});
    }
  }
}

void read_crossovers(const Field& entries, TimedRun& run) {
  for (const Field& entry : entries.items()) {
    if (entry.has("recorded_on")) continue;
    const bool along_param = entry.has("param");
    const std::string name = fmt::format(
        "{} {}{}{}, {} over {}", entry["workload"].text(), entry["dtype"].text(),
        params_text(entry, " ", "="),
        along_param
            ? fmt::format(" along {} at size {}", entry["param"].text(), entry["size"].count())
            : "",
        entry["challenger"].text(), entry["baseline"].text());
    SeenCrossover& seen = run.crossovers[name] = {entry["verdict"].text()};
    if (seen.verdict != "crosses") continue;
    seen.size = entry[along_param ? "value" : "size"].positive();
    seen.low = entry["low"].positive();
    seen.high = entry["high"].positive();
  }
}

TimedRun read_run(const fs::path& path) {
  TimingGatherer gatherer;
  std::size_t count = 0;
  std::exception_ptr
      bad_row;  // kept back, as a newer format, which is named later, would explain it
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
    throw InputError(fmt::format(
        "'{}' is not a benchmark result: it has no list of benchmarks; write one with gpubench "
        "--json=FILE",
        path.string()));
  }
  if (!whole["benchmarks"].raw().is_array()) whole["benchmarks"].refuse("a list");
  if (bad_row) std::rethrow_exception(bad_row);
  TimedRun run{.file = path.string(), .rows = std::move(gatherer).finish()};
  read_setup(file, run);
  if (is_own) {
    const Field own = whole["gpubench"];
    run.was_interrupted = own.is_set("interrupted");
    read_skipped(own, run);
    for (const char* key : {"crossovers", "param_crossovers"}) {
      if (own.has(key)) read_crossovers(own[key], run);
    }
  }
  if (run.rows.empty() && run.skips.empty())
    throw InputError(fmt::format("'{}' holds no benchmarks", path.string()));
  return run;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (is_run_in_folder(entry.path())) files.push_back(entry.path());
  }
  if (error)
    throw InputError(fmt::format("'{}' cannot be read: {}", folder.string(), error.message()));
  if (files.empty()) throw InputError(fmt::format("'{}' has no .json files", folder.string()));
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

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
