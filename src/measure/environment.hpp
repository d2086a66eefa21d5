#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>

#include "src/gpu/device.hpp"
#include "src/model/ids.hpp"

namespace gpubench {

/// Seconds since some moment.
using Clock = std::function<double()>;

inline double steady_seconds() {
  using std::chrono::steady_clock;
  static const auto start = steady_clock::now();  // keeps the doubles small, and so exact
  return std::chrono::duration<double>(steady_clock::now() - start).count();
}

/// Times are in seconds.
struct Sampling {
  double warm_up = 0.005;
  double min_time = 0.01;
  std::optional<std::size_t> exact_samples{};
  double time_limit = std::numeric_limits<double>::infinity();
  bool is_warm = false;  ///< the call is long, and has just run
};

/// What points are measured with, and within.
struct Environment {
  Clock clock = steady_seconds;
  Device* gpu = nullptr;  ///< null also for a GPU that only functions can use
  int threads = 1;
  Cache cache = Cache::warm;
  double max_time = 30;
  double max_launch_time = 0.1;
  double max_memory = std::numeric_limits<double>::infinity();
  bool no_guard_zones = false;
  std::optional<bool> is_loaded{};  ///< for a test's virtual clock; otherwise the scheduler tells
  Sampling sampling{};
  std::optional<Way> preferred_way{};  ///< which `staged` takes wherever it can, fastest or not
  std::function<void(const PointId*)> on_point = [](auto) {};  ///< see Sink
};

inline int threads_for(const Variant& variant, const Environment& environment) {
  return variant.role == VariantRole::one_thread ? 1 : environment.threads;
}

/// Throws OutOfMemory.
void require_host_memory(double bytes, const Environment& environment);

/// CUDA counts the page cache as taken, so a GPU that shares the host's memory goes by the host.
double free_gpu_memory(const Environment& environment);

/// Gives an idling GPU work until its clocks and link are up, or for a second. Returns their state.
GpuState wake_gpu(Gpu& gpu, const Clock& clock);

template <class Work>
double seconds_for(const Clock& clock, const Work& work) {
  const double start = clock();
  work();
  return clock() - start;
}

}  // namespace gpubench
