#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "src/model/results.hpp"

namespace gpubench {

/// `place` is the row's position in the plan.
struct MeasuredRow {
  std::size_t place = 0;
  Row row{};
  bool replaces = false;  ///< otherwise it adds to the repetitions of a row that is already there
};

struct RowAggregate {
  std::size_t place = 0;
  Aggregate aggregate{};
};

struct RefinedRow {
  RowId id{};
  Estimate time{};
};

/// Of two measurements of a ceiling, the better is kept.
struct MeasuredCeiling {
  Ceiling ceiling{};
  double value = 0;
};

struct LoadedLibrary {
  std::string name{};
  LibraryReport report{};
};

/// A failure that killed the worker process, or left it without a working GPU.
struct FatalFailure {
  Skipped failure{};
};

/// One thing that a run has found. The first is its Results before anything is measured.
using Update =
    std::variant<Results, MeasuredRow, RowAggregate, RefinedRow, Skipped, FatalFailure,
                 MeasuredCeiling, LoadedLibrary, FirstCall, PairedMeasurement, CutShort, ReuseRun>;

/// Adds updates up to results. A run can go on from one that an earlier run left unfinished.
class Recorder {
 public:
  void add(const Update& update);

  [[nodiscard]] bool has_started() const { return has_started_; }

  /// Null if it has no measurement yet.
  [[nodiscard]] const Row* row_at(std::size_t place) const;

  /// Null unless the whole point was skipped, or has failed.
  [[nodiscard]] const Skipped* skip_of(const PointId& point) const;

  [[nodiscard]] bool has_failed(const PointId& point) const;

  /// Of this variant of this workload, at any type, setting or size.
  [[nodiscard]] std::size_t fatal_failures_like(const PointId& point) const;

  /// With the rows in the order of the plan, and then any that it started with. A point that has
  /// failed has none.
  [[nodiscard]] Results results() const;

 private:
  void record(const Results& start);
  void record(const MeasuredRow& measured);
  void record(const RowAggregate& found);
  void record(const RefinedRow& refined);
  void record(const Skipped& skipped);
  void record(const FatalFailure& fatal);
  void record(const MeasuredCeiling& measured);
  void record(const LoadedLibrary& library);
  void record(const FirstCall& call) { results_.first_calls.push_back(call); }
  void record(const PairedMeasurement& paired) { results_.paired.push_back(paired); }
  void record(const CutShort& crossover);
  void record(const ReuseRun& run) { results_.reuse_runs.push_back(run); }

  bool has_started_ = false;
  Results results_;
  std::map<std::size_t, Row> rows_;
  std::map<std::string, Skipped> skips_;  ///< by the point's full name
  std::vector<PointId> fatal_points_;
};

}  // namespace gpubench
