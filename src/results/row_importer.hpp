// The list `benchmarks`, in each form that Google Benchmark has written since 2016.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "src/io/json.hpp"
#include "src/results/timings.hpp"

namespace gpubench {

/// Gathers repetitions and aggregates into their rows, one entry at a time.
class TimingGatherer {
 public:
  /// All the keys of an entry that are looked at.
  static const KeySet& keys();

  void add(const Field& entry);
  std::vector<Timing> finish() &&;

  /// Everything that a file has under one name.
  struct Gathered {
    Timing timing{};
    std::vector<double> repetitions{};
    std::optional<double> median{};
    std::optional<double> mean{};
    std::optional<double> deviation{};
    std::size_t count = 3;  ///< of repetitions; old versions do not say
  };

 private:
  Gathered& row_named(const std::string& name);
  void claim_unmarked_aggregates();

  std::vector<Gathered> rows_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<std::string> unmarked_;  ///< rows whose names end as a deviation's does
};

/// Its name, and what tells it from those of other settings.
std::string key_of(const PointId& point);

}  // namespace gpubench
