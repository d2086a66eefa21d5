// A saved run, back as the data that it was written from. Whatever follows from those data, such as
// a verdict, is worked out again.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "gpubench/errors.hpp"
#include "src/io/json.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// `file` is what read_json() gave for `path`. Throws InputError, naming the path and the cause.
Results results_in(const nlohmann::json& file, const std::filesystem::path& path);

Results read_results(const std::filesystem::path& path);

/// With no suffix, which only a row's name holds.
SeriesId read_series(const Field& entry);
PointId read_point(const Field& entry);
std::optional<Transfer> read_transfer(const Field& entry);

inline double read_seconds(const Field& nanoseconds) { return nanoseconds.number() * 1e-9; }

/// Repetitions and aggregates are gathered into their rows, whose libraries `machine` must have.
std::vector<Row> read_rows(const Field& entries, const Machine& machine);

/// `own` is the key `gpubench` of the file at `path`. Call it before reading anything else.
inline void require_known_format(const Field& own, const std::filesystem::path& path) {
  if (const std::size_t format = own["format"].count(1); format > result_format) {
    throw InputError(
        fmt::format("'{}' has the newer format {}; read it with the gpubench that wrote it",
                    path.string(), format));
  }
}

}  // namespace gpubench
