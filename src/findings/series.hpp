// Results arranged for comparing: by series, and within one by position.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/io/pattern.hpp"
#include "src/model/results.hpp"

namespace gpubench {

/// Points into the Results that it came from.
struct Series {
  SweepId id{};
  std::vector<const Row*> rows{};
  std::vector<const Skipped*> skipped{};
  std::vector<const PairedMeasurement*> paired{};
  bool is_sizeless = false;  ///< a race of one input, whose size means nothing
  std::string unit{};        ///< of its sizes, if the user has named one
};

/// Without any other workload's rows and skips.
Results only_workloads(Results results, const Pattern& names);

/// Empty unless the series has that parameter, as a whole number from 1.
std::optional<std::size_t> axis_value(const SeriesId& series, const std::string& param);

/// Along the size, or along a whole-number parameter for the points that have it.
std::vector<Series> series_in(const Results& results, const std::string& along = "");

/// Its size, or its value of the parameter that varies.
std::size_t position_of(const PointId& point, const Series& series);

/// The row of the same kind as `like`, or null.
const Row* row_for(const Series& series, const RowId& like, std::size_t position);

/// By position, those of the CPU beside the GPU of --gpu-from.
std::map<std::size_t, const Row*> recorded_cpu_rows(const Series& series, const Results& results);

/// Of rows and skips alike.
std::set<std::size_t> positions_in(const Series& series);

/// Whether its variants are functions in another language, as far as its rows tell.
inline bool races_functions(const Series& series) {
  return !series.rows.empty() && series.rows[0]->function;
}

/// Whether its functions got the same shapes at several sizes, and took about as long at each.
bool ignores_size(const Series& series);

/// Only these positions, and those between.
Series part_of(Series series, std::size_t from, std::size_t to);

/// Positions that lack a variant which was timed elsewhere, or which no other can replace.
struct NoVerdict {
  std::set<std::size_t> positions;
  const Skipped* first;
};

/// Of the points that have `status`, beyond a position.
std::optional<NoVerdict> missed_in(const Series& series, Status status, std::size_t beyond = 0);

/// Code that was wrong at one size may pass at larger ones only as its error shrinks.
Series below_failures(const Series& series);

/// A GPU function that does its own copies has no resident time, and may beat those that have.
bool has_function_that_copies(const Series& series);

/// The variants with rows, in order.
std::vector<std::string> variants_in(const Series& series, Target target);

inline std::size_t count_variants(const Series& series) {
  return variants_in(series, Target::cpu).size() + variants_in(series, Target::gpu).size();
}

/// A series along each such parameter, for each size and each setting of the others.
std::vector<Series> param_series_in(const Results& results);

/// Every row once: each workload and type along its axis with the most values.
std::vector<Series> along_longest_axes(const Results& results);

/// Each workload and type along every axis that has several values, or else along its one size.
std::vector<Series> along_all_axes(const Results& results);

}  // namespace gpubench
