#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <utility>

#include "src/results/results.hpp"

namespace gpubench {

/// Collects results as they finish. Another thread can take them at any moment, for Ctrl-C.
class Recorder {
 public:
  explicit Recorder(Results start) : results_(std::move(start)) {}

  /// `place` is the row's position in the plan. Adds to the repetitions of a row already there.
  void add(std::size_t place, Row row);
  void replace(std::size_t place, Row row);
  void add(std::size_t place, Aggregate aggregate);
  void add(FirstCall first_call);
  void add(PairedMeasurement paired);
  void add(CutShort crossover);
  void add(ReuseRun run);
  void add(Ceiling ceiling, double value);
  void add(const Library& library, LibraryReport report);

  /// A failure also withdraws the rows that the point already has.
  void add(Skipped skipped);

  /// With the rows in the order of the plan, and then any that it started with.
  [[nodiscard]] Results results() const;

 private:
  mutable std::mutex mutex_;
  Results results_;
  std::map<std::size_t, Row> rows_;
};

}  // namespace gpubench
