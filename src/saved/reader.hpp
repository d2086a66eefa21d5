// Reading a result file. Errors are InputErrors that name the file and the cause.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

class Field;

/// A saved run, back as the data that it was written from. Whatever follows from those data, such
/// as a verdict, is worked out again.
Results read_results(const std::filesystem::path& path);

/// `file` is what read_json() gave for `path`.
Results results_in(const nlohmann::json& file, const std::filesystem::path& path);

/// When it was run, in words that can follow "of".
std::string date_of(const Results& results);

/// The `context` of a report by Google Benchmark, with `more`. Throws if a key is in both.
std::string context_in(const std::string& report, const std::map<std::string, std::string>& more);

// The parts, for a comparison, which cannot hold all of a long file. `own` is its key `gpubench`.

/// Call it before reading anything else.
void require_known_format(const Field& own, const std::filesystem::path& path);

/// The machine and the settings.
Results read_setup(const Field& own);

std::vector<Skipped> read_skipped(const Field& own);

/// Repetitions and aggregates are gathered into their rows, whose libraries `machine` must have.
std::vector<Row> read_rows(const Field& entries, const Machine& machine);

}  // namespace gpubench
