// What a comparison needs of a result file, whichever program wrote it. Times are in seconds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/significance.hpp"
#include "src/results/reader.hpp"

namespace gpubench {

/// One row of one run.
struct Timing {
  std::string name{};
  Status status = Status::measured;
  std::string reason{};  ///< why it was not measured
  double seconds = 0;
  std::optional<Noise> noise{};  ///< within the run
  std::string point{};           ///< shared by the timers of a gpubench point
  std::string kind{};            ///< shared by rows whose noise should be alike
};

struct TimedRun {
  std::string file{};
  std::vector<Timing> rows{};
  std::vector<Timing> skips{};                 ///< whole points of gpubench's that have no rows
  std::map<std::string, std::string> setup{};  ///< hardware, threads and libraries, by description
  std::map<std::string, SavedCrossover> crossovers{};
  std::vector<std::string> warnings{};
};

/// One side of a comparison.
using Runs = std::vector<TimedRun>;

/// Whether a folder's runs would include a file of this name.
bool is_run_in_folder(const std::filesystem::path& file);

/// A file, or the .json files directly in a folder, in order of name.
Runs read_runs(const std::filesystem::path& path);

}  // namespace gpubench
