// What is observed only of functions in another language. Times are in seconds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/model/causes.hpp"

namespace gpubench {

/// Where a cause has its time. All but the kernel is empty if no line of the user's own was
/// running.
struct CallSite {
  std::string file{};
  std::size_t line = 0;
  std::string code{};
  std::string kernel{};  ///< the costliest there
  std::size_t blocks = 0;
  std::size_t threads = 0;  ///< in each block
};

/// A part of a traced call's time, as `gpubench why` judges it.
struct CallCause {
  why::Kind kind{};
  bool needs_action = false;
  double seconds = 0;
  std::size_t count = 0;
  double bytes = 0;
  std::vector<CallSite> sites{};  ///< the costliest first
};

inline CallSite first_site(const CallCause& cause) {
  return cause.sites.empty() ? CallSite{} : cause.sites[0];
}

/// What one call of a function did on the GPU.
struct GpuTrace {
  std::size_t kernels = 0;
  std::size_t fills_and_moves = 0;  ///< within the GPU's memory
  std::size_t waits = 0;
  std::size_t copies = 0;  ///< to or from the host
  double copied_bytes = 0;
  double busy = 0;                  ///< with any of these but the waits
  std::size_t launches = 0;         ///< fewer than the kernels, if a graph runs many
  std::vector<CallCause> causes{};  ///< the one to act on first; older files do not say
};

/// What CPU functions take, and GPU functions that do their own copies.
inline constexpr const char* host_arrays = "numpy";

struct FunctionInfo {
  std::string arrays{};      ///< the library whose arrays it takes
  std::size_t elements = 0;  ///< of its first array, which need not be the size
  std::optional<GpuTrace> trace{};
  std::string why_no_trace{};  ///< on the GPU
  std::string inputs{};        ///< their types and shapes; older files do not say
  std::string tf32_switch{};   ///< the code that turns TF32 off, if the function uses it
  int threads_to_use = 0;      ///< as timed, or 1 if that is about as fast; 0 if none were tried
};

enum class Fix : std::uint8_t { graph, staged, float32, compile };

inline constexpr std::array all_fixes{Fix::graph, Fix::staged, Fix::float32, Fix::compile};

inline std::string name_of(Fix fix) {
  constexpr std::array names{"graph", "staged", "float32", "compile"};
  return names.at(static_cast<std::size_t>(fix));
}

/// The other fixes are timed with the data on the GPU.
inline bool is_timed_with_copies(Fix fix) { return fix == Fix::staged; }

}  // namespace gpubench
