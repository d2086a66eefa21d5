// The one reader of what writer.hpp writes. Errors are InputErrors that name the file and the
// cause.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "src/io/json.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// A saved run, back as the data that it was written from. Whatever follows from those data, such
/// as a verdict, is worked out again.
Results read_results(const std::filesystem::path& path);

/// `file` is what read_json() gave for `path`.
Results results_in(const nlohmann::json& file, const std::filesystem::path& path);

/// When it was run, in words that can follow "of".
std::string date_of(const Results& results);

// The parts, for a comparison, which cannot hold all of a long file. `own` is its key `gpubench`.

/// Call it before reading anything else.
void require_known_format(const Field& own, const std::filesystem::path& path);

/// The machine and the settings.
Results read_setup(const Field& own);

std::vector<Skipped> read_skipped(const Field& own);

/// A crossover as the run found it, by the rules of its release.
struct SavedCrossover {
  std::string verdict;
  double size = 0;  ///< these three are 0 unless it crosses
  double low = 0;
  double high = 0;
  SweepId sweep{};
  std::string baseline{};
  std::string challenger{};
};

/// Without those against the GPU of --gpu-from.
std::vector<SavedCrossover> read_crossovers(const Field& own);

/// With no suffix, which only a row's name holds.
SeriesId read_series(const Field& entry);
PointId read_point(const Field& entry);
RowId read_row_id(const Field& entry);
std::optional<Transfer> read_transfer(const Field& entry);
std::set<Disturbance> read_disturbances(const Field& entry);

inline double read_seconds(const Field& nanoseconds) { return nanoseconds.number() * 1e-9; }

/// Repetitions and aggregates are gathered into their rows, whose libraries `machine` must have.
std::vector<Row> read_rows(const Field& entries, const Machine& machine);

}  // namespace gpubench
