#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "gpubench/library.hpp"

namespace gpubench {

struct GpuInfo {
  std::string name{};
  int index = 0;
  std::string compute_capability{};
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t cache_bytes = 0;
  std::string driver{};
  std::string driver_cuda{};  ///< the newest CUDA that the driver supports
  std::string runtime{};
  bool has_watchdog = false;
  bool shares_host_memory = false;
};

/// Of the last level. Both are 0 if unknown.
struct HostCache {
  double one_thread_bytes = 0;
  double all_threads_bytes = 0;
};

struct Machine {
  std::string cpu{};
  std::string instruction_set{};
  int threads = 1;
  int cpus_allowed = 1;
  std::optional<double> cpu_quota{};
  HostCache cache{};
  bool is_optimised = true;
  std::map<std::string, std::string> libraries{};
  std::map<std::string, LibraryReport> called_libraries{};  ///< by variants
  std::optional<GpuInfo> gpu{};
  std::string why_no_gpu{};
};

}  // namespace gpubench
