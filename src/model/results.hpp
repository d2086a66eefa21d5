// What a run found, as plain data. Times are in seconds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/model/ceilings.hpp"
#include "src/model/functions.hpp"
#include "src/model/ids.hpp"
#include "src/model/machine.hpp"

namespace gpubench {

constexpr std::size_t result_format = 1;

/// A value, as a rule a median, and its 95% confidence interval.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// How a call was split to stay within --max-launch-time.
struct Launches {
  std::size_t count = 0;
  double longest = 0;
};

/// What a library spent on a plan before the calls.
struct Planning {
  double seconds = 0;
  bool was_cut_short = false;
};

/// Something else that was going on while something was timed.
enum class Disturbance : std::uint8_t { cpu_loaded, gpu_busy, gpu_power_capped, gpu_too_hot };

inline constexpr std::array all_disturbances{Disturbance::cpu_loaded, Disturbance::gpu_busy,
                                             Disturbance::gpu_power_capped,
                                             Disturbance::gpu_too_hot};

std::string name_of(Disturbance disturbance);

inline bool is_other_work(const std::set<Disturbance>& seen) {
  return seen.contains(Disturbance::cpu_loaded) || seen.contains(Disturbance::gpu_busy);
}

/// What `openmp-tuned` or `staged` found fastest at one size.
struct Tuning {
  int threads = 1;
  Cores cores = Cores::any;
  std::optional<Way> way{};
  bool operator==(const Tuning&) const = default;
};

struct Measurement {
  Estimate time{};  ///< of one call
  std::size_t samples = 0;
  std::size_t batch = 1;  ///< calls in each sample
  bool converged = false;
  std::optional<bool> stream_held{};  ///< for the event timers
  std::optional<Launches> launches{};
  std::set<Disturbance> disturbances{};
  std::optional<Planning> planning{};
  std::optional<Tuning> tuning{};
  std::optional<double> first_median{};  ///< of a surprising measurement, which this one replaces
  std::optional<double> fastest{};       ///< of the samples; older files do not say
};

/// One of Google Benchmark's statistics over a row's repetitions.
struct Aggregate {
  std::string name;
  double value = 0;
  bool is_ratio = false;
};

/// What one call of a point asks of the hardware.
struct Demand {
  Cost cost{};
  double input_bytes = 0;
  double output_bytes = 0;
  double footprint_bytes = 0;
  double least_share_of_peak = 0;
  std::size_t launches = 0;  ///< if they are many
  bool consumes_input = false;
  bool uses_tf32 = false;
};

struct Row {
  RowId id{};
  Demand demand{};
  std::string check{};  ///< how the point was verified, or why it was not
  Shape shape{};
  std::string library{};  ///< a key of Machine::called_libraries, or empty
  std::optional<Alternative> alternative{};
  /// For --gpu-from: the recorded sizes on each side, if this one was not recorded itself.
  std::vector<std::size_t> interpolated_from{};
  std::vector<Measurement> repetitions{};
  std::vector<Aggregate> aggregates{};
  std::optional<FunctionInfo> function{};
  bool is_verified = true;
  std::optional<Estimate> refined{};  ///< from its turns, if it took any
};

inline std::optional<GpuTrace> trace_of(const Row& row) {
  return row.function ? row.function->trace : std::nullopt;
}

/// In rising order of what it means for a regression gate. `reported_error` is another program's.
enum class Status : std::uint8_t { measured, no_gpu, skipped, reported_error, failed };

/// A point with no rows, or none for one transfer mode, and why.
struct Skipped {
  PointId point{};
  Status status = Status::skipped;
  std::string reason{};
  std::optional<Transfer> transfer{};
  std::string traceback{};         ///< of a function that raised an exception
  bool voids_other_sizes = false;  ///< a Recorder then skips those that were measured
};

struct FirstCall {
  PointId point{};
  double prepare = 0;
  double call = 0;  ///< host memory to host memory
};

/// Two sides measured in turns, at one position and in one pass of refining.
struct PairedMeasurement {
  SweepId sweep{};
  std::string challenger{};
  std::size_t position = 0;
  std::vector<double> baseline_times{};  ///< one in each round
  std::vector<double> challenger_times{};
  std::set<Disturbance> disturbances{};
  std::size_t pass = 0;  ///< from 1; older files do not say
};

/// A crossover whose refining ran out of time.
struct CutShort {
  SweepId sweep{};
  std::string challenger{};
  bool operator==(const CutShort&) const = default;
};

/// Several calls that were really run between one upload and one download.
struct ReuseRun {
  SweepId sweep{};
  std::size_t position = 0;
  Transfer transfer = Transfer::pinned;
  bool repays_startup = false;  ///< what the count of calls was chosen for
  std::size_t calls = 0;
  double seconds = 0;
};

/// A GPU function with a fix applied, and verified, beside the function as it was.
struct FixTrial {
  struct Times {
    std::size_t size = 0;
    Estimate before{};
    Estimate after{};
  };
  Fix fix{};
  std::string variant{};
  std::string code{};
  std::vector<Times> times{};
  double first_call = 0;          ///< the longest, which holds any compiling
  std::optional<double> error{};  ///< that it brings, as a share of the result's largest value
};

/// Where the figures of --gpu-from come from.
struct Recording {
  std::string file{};
  std::string date{};
  Machine machine{};            ///< has a GPU
  std::vector<Row> cpu_rows{};  ///< of the CPU beside that GPU: its fastest for each case
};

/// The settings that shape every figure, for the record.
struct RunSettings {
  Cache cache = Cache::warm;
  std::uint64_t seed = 0;
  double max_time = 0;
  double max_launch_time = 0;
  bool aggregates_only = false;
  std::vector<std::string> inputs{};
};

/// A workload in its own words.
struct Description {
  std::string summary;
  std::string size_means;
  std::vector<std::string> replaced_params{};  ///< shape generated data, which --input replaced
  std::string unit{};                          ///< what a size counts, if the user has said
};

struct Results {
  std::string context_json = "{}";  ///< Google Benchmark's, with the user's entries
  Machine machine{};
  RunSettings settings{};
  std::map<std::string, Description> workloads{};
  Ceilings ceilings{};
  std::optional<double> cuda_startup{};
  std::optional<double> openmp_startup{};
  std::optional<double> staging_startup{};  ///< making the slots of `staged`
  std::vector<FirstCall> first_calls{};
  std::vector<Row> rows{};
  std::vector<Skipped> skipped{};
  std::vector<PairedMeasurement> paired{};
  std::vector<CutShort> cut_short{};
  std::vector<ReuseRun> reuse_runs{};
  std::vector<FixTrial> fixes{};
  bool interrupted = false;

  /// If set, every figure above that is a GPU's was recorded there, and not measured by this run.
  std::optional<Recording> recording{};
};

/// Whether this side's figures come from --gpu-from.
inline bool is_recorded(Target target, const Results& results) {
  return target == Target::gpu && results.recording;
}

inline const Machine& machine_for(Target target, const Results& results) {
  return target == Target::gpu && results.recording ? results.recording->machine : results.machine;
}

}  // namespace gpubench
