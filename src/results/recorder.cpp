#include "src/results/recorder.hpp"

namespace gpubench {

void Recorder::add(std::size_t place, Row row) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = rows_.find(place); known != rows_.end()) {
    auto& repetitions = known->second.repetitions;
    repetitions.insert(repetitions.end(), row.repetitions.begin(), row.repetitions.end());
  } else {
    rows_.emplace(place, std::move(row));
  }
}

void Recorder::replace(std::size_t place, Row row) {
  const std::scoped_lock lock(mutex_);
  rows_[place] = std::move(row);
}

void Recorder::add(std::size_t place, Aggregate aggregate) {
  const std::scoped_lock lock(mutex_);
  // Interleaved, a row may be withdrawn between its last repetition and its aggregates.
  if (rows_.contains(place)) rows_.at(place).aggregates.push_back(std::move(aggregate));
}

void Recorder::add(FirstCall first_call) {
  const std::scoped_lock lock(mutex_);
  results_.first_calls.push_back(std::move(first_call));
}

void Recorder::add(PairedMeasurement paired) {
  const std::scoped_lock lock(mutex_);
  results_.paired.push_back(std::move(paired));
}

void Recorder::add(CutShort crossover) {
  const std::scoped_lock lock(mutex_);
  results_.cut_short.push_back(std::move(crossover));
}

void Recorder::add(ReuseRun run) {
  const std::scoped_lock lock(mutex_);
  results_.reuse_runs.push_back(std::move(run));
}

void Recorder::add(Ceiling ceiling, double value) {
  const std::scoped_lock lock(mutex_);
  results_.ceilings[ceiling] = value;
}

void Recorder::add(const Library& library, LibraryReport report) {
  const std::scoped_lock lock(mutex_);
  results_.machine.called_libraries[std::string(library.name)] = std::move(report);
}

void Recorder::add(Skipped skipped) {
  const std::scoped_lock lock(mutex_);
  if (skipped.status == Status::failed) {
    std::erase_if(rows_, [&](const auto& row) { return row.second.id.point == skipped.point; });
  }
  results_.skipped.push_back(std::move(skipped));
}

Results Recorder::results() const {
  const std::scoped_lock lock(mutex_);
  Results all = results_;
  all.rows.clear();
  for (const auto& [place, row] : rows_) all.rows.push_back(row);
  all.rows.insert(all.rows.end(), results_.rows.begin(), results_.rows.end());
  return all;
}

}  // namespace gpubench
