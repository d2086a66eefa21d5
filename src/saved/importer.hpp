// Reading the timings of any Google Benchmark file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "src/io/json.hpp"
#include "src/model/timings.hpp"
#include "src/saved/reader.hpp"

namespace gpubench {

/// Whether a folder's runs would include a file of this name.
bool is_run_in_folder(const std::filesystem::path& file);

/// A file, or the .json files directly in a folder, in order of name.
Runs read_runs(const std::filesystem::path& path);

// The list `benchmarks`, in each form that Google Benchmark has written since 2016.

/// Gathers repetitions and aggregates into their rows, one entry at a time.
class TimingGatherer {
 public:
  /// All the keys of an entry that are looked at.
  static const KeySet& keys();

  void add(const Field& entry);
  std::vector<Timing> finish() &&;

  /// Everything that a file has on one benchmark.
  struct Gathered {
    Timing timing{};
    std::vector<double> repetitions{};
    std::optional<double> median{};
    std::optional<double> mean{};
    std::optional<double> deviation{};
    std::size_t count = 3;                           ///< of repetitions; old versions do not say
    std::pair<std::size_t, std::size_t> instance{};  ///< its place among the program's benchmarks
    bool has_first_repetition = false;
  };

 private:
  Gathered& row_for(const std::string& name, const Field& entry, const std::string& aggregate);
  void claim_unmarked_aggregates();

  std::vector<Gathered> rows_;
  std::unordered_map<std::string, std::vector<std::size_t>> places_;  ///< several may share a name
  std::vector<std::string> unmarked_;  ///< rows whose names end as a deviation's does
};

/// Its name, and what tells it from those of other settings.
std::string key_of(const PointId& point);

}  // namespace gpubench
