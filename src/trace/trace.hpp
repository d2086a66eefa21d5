// A program's run, added up: each moment of it has one cause.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/model/causes.hpp"
#include "src/trace/events.hpp"

namespace gpubench::trace {

/// What more is known of a cause.
enum class Form : std::uint8_t { plain, compiling, exiting, graph, upload, download, waiting };

/// A line of the user's own code. Without debug information, only `code` is known: a function.
struct Place {
  std::string file{};
  std::size_t line = 0;
  std::string code{};
  Reading reading{};
  Language language{};

  [[nodiscard]] bool is_known() const { return line > 0 || !code.empty(); }
  auto operator<=>(const Place&) const = default;
};

/// Times are in seconds.
struct Tally {
  double time = 0;
  double count = 0;
  double calls = 0;    ///< traced ones whose time this holds
  double between = 0;  ///< of `time`, in gaps that may be the library's or the program's
  double bytes = 0;
  double pageable_bytes = 0;
  double copying = 0;       ///< by the GPU's clock, even while kernels ran
  double used = 0;          ///< `time`, by the share of the GPU that the kernels used
  std::size_t blocks = 0;   ///< of the last kernel
  std::size_t threads = 0;  ///< in each

  void add(const Tally& more, double weight = 1) {
    for (const auto sum : {&Tally::time, &Tally::calls, &Tally::between, &Tally::used})
      this->*sum += weight * more.*sum;
    for (const auto sum : {&Tally::count, &Tally::bytes, &Tally::pageable_bytes, &Tally::copying})
      this->*sum += more.*sum;
    if (more.blocks == 0) return;
    blocks = more.blocks;
    threads = more.threads;
  }
};

struct Share {
  Cause cause{};
  Form form{};
  Place place{};
  std::string name{};  ///< of a kernel, or of a call into the driver
  Tally tally{};
};

/// The sums over all the times that two reads of a clock followed each other.
struct Intervals {
  std::size_t count = 0;
  double measured = 0;
  double until_done = 0;  ///< had each read waited for the GPU
  double compiling = 0;
  double gpu_time = 0;  ///< of the kernels that were launched between them
  std::array<double, static_cast<std::size_t>(Cause::unseen) + 1> spent{};

  double& spent_on(Cause cause) { return spent.at(static_cast<std::size_t>(cause)); }

  /// With any imports.
  [[nodiscard]] double start_up() const {
    double time = 0;
    for (const Cause cause : {Cause::start_up, Cause::imports, Cause::tracing})
      time += spent.at(static_cast<std::size_t>(cause));
    return time;
  }
};

struct Stopwatch {
  Place start{};
  Place end{};
  Intervals intervals{};
};

struct Failure {
  std::uint32_t status = 0;
  std::string kernel{};
  Place launch{};
  std::string call{};  ///< which reported it; empty if only the tracer saw it
  Place reported{};
  double seconds = 0;  ///< for which the kernel may have run
};

struct Gpu {
  std::string name{};
  std::size_t multiprocessors = 0;
  int link_generation = 0;
  int link_lanes = 0;
};

struct Trace {
  std::string command{};
  Ending ending{};
  int exit_status = 0;
  double wall_time = 0;
  double gpu_time = 0;  ///< in which a kernel or a copy ran
  double launches = 0;
  bool started_cuda = false;
  bool is_python = false;
  std::size_t gpu_processes = 0;
  std::optional<Gpu> gpu{};
  std::vector<Share> shares{};  ///< whose times add up to `wall_time`
  Place elsewhere{};            ///< the costliest line of the processes that launch nothing
  std::vector<Stopwatch> stopwatches{};
  std::optional<Failure> failure{};
  std::set<Problem> problems{};
};

constexpr double seconds(Nanoseconds time) { return 1e-9 * static_cast<double>(time); }

}  // namespace gpubench::trace
