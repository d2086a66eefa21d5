// Both sides' times for a job that has no code yet, from the ceilings alone. Nothing in it is
// fitted to any workload.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/findings/limits.hpp"
#include "src/findings/speedups.hpp"

namespace gpubench {

inline constexpr std::array job_dtypes{DType::f32, DType::f64, DType::f16, DType::bf16,
                                       DType::i32, DType::i64, DType::u8};

struct Job {
  double bytes_in = 0;
  double bytes_out = 0;
  double flops = 0;  ///< in one call
  DType dtype = DType::f32;
  std::size_t calls = 1;             ///< between one upload and one download
  std::optional<double> cpu_time{};  ///< of one call, if the user has measured it
  bool knows_flops = true;
  bool knows_bytes = true;

  /// If not, what is unknown counts as nothing, and the estimates are only lower bounds.
  [[nodiscard]] bool is_known() const { return knows_flops && knows_bytes; }
};

struct CpuEstimate {
  double call = 0;
  double seconds = 0;            ///< for all the calls
  std::optional<Bound> bound{};  ///< unknown for the user's own time
  bool uses_all_threads = false;
};

struct GpuEstimate {
  Transfer transfer = Transfer::pinned;  ///< `mapped` is shared memory, with no copies
  double copies = 0;
  double call = 0;  ///< on resident data
  double seconds = 0;
  Bound bound = Bound::transfer;
  Bound call_bound = Bound::memory;  ///< without the copies
  Lead lead = Lead::level;
  std::optional<std::size_t> break_even_calls{};  ///< empty if no count would do
};

struct Prediction {
  Job job{};
  bool fits = true;  ///< in the GPU's memory; if not, every call needs its own copies
  CpuEstimate cpu{};
  /// Beside the user's own time, if the ceilings are known.
  std::optional<CpuEstimate> tuned_cpu{};
  /// Real products stay far below a CPU's bf16 peak, so its estimate then reaches up to this.
  std::optional<CpuEstimate> cpu_in_f32{};
  std::vector<GpuEstimate> gpu{};  ///< pinned, pageable, and where they apply staged and mapped
};

/// Whether the user's CPU code is so far from the CPU's limit that it makes no fair rival.
inline bool is_untuned(const Prediction& prediction) {
  constexpr double far = 3;
  return prediction.tuned_cpu && prediction.cpu.call > far * prediction.tuned_cpu->call;
}

/// A command to paste, for a common desktop card. `work` is its --flops or its --cpu-time.
std::string predict_command(double bytes_in, double bytes_out, const std::string& work,
                            std::optional<DType> dtype);

std::set<Ceiling> ceilings_needed(const Job& job);

/// For the CPU's estimate. A job with the user's own time can do without them.
std::set<Ceiling> cpu_ceilings_for(const Job& job);

/// A prediction does without these, which older files lack.
std::set<Ceiling> ceilings_for_staging();

/// For a job of any type.
std::set<Ceiling> ceilings_for_any_job();

struct GpuMemory {
  double bytes = std::numeric_limits<double>::infinity();
  bool is_shared = false;  ///< with the host
};

/// `ceilings` must hold those needed.
Prediction predict(const Job& job, const Ceilings& ceilings, GpuMemory memory = {});

}  // namespace gpubench
