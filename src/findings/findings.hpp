// Each kind of thing that an answer can say, as data. render/wording.cpp has the words for each.
#pragma once

#include <any>
#include <chrono>
#include <concepts>
#include <utility>

#include "src/findings/crossover.hpp"
#include "src/findings/limits.hpp"
#include "src/io/strings.hpp"

namespace gpubench {

using Seconds = std::chrono::duration<double>;

/// Where a program has its data.
enum class Data : std::uint8_t { resident, ordinary, pinned };

std::string name_of(Data data);

void list_figures(auto& io, std::string_view names, const auto&... figures) {
  const auto keys = split(names, ',');
  auto key = keys.begin();
  (io((key++)->c_str(), figures), ...);
}

// The members that the JSON has, under their own names; and for a finding, its `kind` there.
#define GPUBENCH_FIGURES(...) \
  void figures(auto& io) const { list_figures(io, #__VA_ARGS__, __VA_ARGS__); }
#define GPUBENCH_FINDING(name, ...)         \
  static constexpr const char* kind = name; \
  GPUBENCH_FIGURES(__VA_ARGS__)

namespace finding {

/// By the best transfer mode for those data.
struct GpuAgainstCpu {
  Data data{};
  std::optional<Transfer> transfer{};
  Outcome outcome{};
  std::optional<Outcome> with_plain_copies{};  ///< beside staged ones
  GPUBENCH_FINDING("crossover", data, transfer, outcome, with_plain_copies)
};

struct TwoVariants {
  Side baseline;
  Side challenger;
  Outcome outcome;
  GPUBENCH_FINDING("variant-crossover", baseline, challenger, outcome)
};

struct FastestVariants {
  struct Choice {
    std::vector<std::string> variants{};  ///< which are about level
    std::size_t from = 0;
    std::size_t to = 0;
    GPUBENCH_FIGURES(variants, from, to)
  };
  Target target{};
  std::vector<Choice> choices{};
  GPUBENCH_FINDING("fastest-variants", target, choices)
};

struct Threads {
  struct Count {
    std::size_t size = 0;
    int threads = 0;
    GPUBENCH_FIGURES(size, threads)
  };
  std::vector<Count> counts{};
  double speedup = 1;                    ///< over one thread, at the largest size
  std::optional<Outcome> lead_of_all{};  ///< of all threads over one, if it lasts
  GPUBENCH_FINDING("threads", counts, speedup, lead_of_all)
};

struct OnlyVariant {
  std::string variant;
  std::size_t size;
  Seconds time;
  GPUBENCH_FINDING("one-side", variant, size, time)
};

// Why each side takes the time that it does.

struct LaunchLatency {
  Seconds call_time;
  std::size_t cpu_is_faster_to;
  GPUBENCH_FINDING("launch-latency", call_time, cpu_is_faster_to)
};

struct CostlyCopies {
  std::size_t size;
  Transfer transfer;
  Seconds copies_time;
  Seconds cpu_time;
  GPUBENCH_FINDING("copies", size, transfer, copies_time, cpu_time)
};

struct Limits {
  std::size_t size;
  Side baseline;
  Side challenger;
  Binding baseline_limit;
  Binding challenger_limit;
  GPUBENCH_FINDING("limits", size, baseline, challenger, baseline_limit, challenger_limit)
};

struct CpuLibrary {
  struct Share {
    std::size_t size = 0;
    double share = 0;
    GPUBENCH_FIGURES(size, share)
  };
  std::string library;
  Bound limit;
  std::vector<Share> shares;
  bool is_replaceable;
  GPUBENCH_FINDING("cpu-library", library, limit, shares, is_replaceable)
};

/// The CPU beside the GPU of --gpu-from.
struct RecordedCpu {
  std::size_t size;
  Seconds time;
  double speedup_over_cpu;
  double speedup_over_gpu;
  GPUBENCH_FINDING("recorded-cpu", size, time, speedup_over_cpu, speedup_over_gpu)
};

// What else to try.

struct KeepData {
  std::size_t size;
  std::size_t calls;
  Transfer transfer;
  GPUBENCH_FINDING("keep-data", size, calls, transfer)
};

struct OtherAlgorithm {
  std::string other_workload;
  std::string how;
  std::size_t size;
  std::optional<double> speedup{};  ///< if this run has measured it
  GPUBENCH_FINDING("algorithm", other_workload, how, size, speedup)
};

struct BatchCalls {
  std::size_t size;
  std::size_t count;  ///< of launches in a call
  std::string variant{};
  std::string faster_variant{};  ///< which has fewer, if there is one
  double speedup = 1;
  GPUBENCH_FINDING("batch", size, count, variant, faster_variant, speedup)
};

struct WeakF64 {
  double times_slower;
  GPUBENCH_FINDING("float32", times_slower)
};

// Findings that only a race of Python functions has.

struct Traced {
  std::string variant;
  std::size_t size;
  GpuTrace trace;
  Seconds call_time;
  bool copies_itself;
  GPUBENCH_FINDING("trace", variant, size, trace, call_time, copies_itself)
};

struct NotTraced {
  std::vector<std::string> variants;
  std::string reason;
  GPUBENCH_FINDING("not-traced", variants, reason)
};

struct GrowingLaunches {
  std::string variant;
  std::size_t size;
  std::size_t count;
  std::size_t smaller_size;  ///< the same as `size` if there is no other
  std::size_t smaller_count;
  CallSite site;
  static constexpr const char* kind = "growing-launches";
  void figures(auto& io) const {
    list_figures(io, "variant, size, count, smaller_size, smaller_count", variant, size, count,
                 smaller_size, smaller_count);
    io.flat(site);
  }
};

/// Its kind is its cause's.
struct AtFault {
  std::string variant;
  std::size_t size;
  CallCause cause;
  int multiprocessors;
  std::string kind = name_of(cause.kind);
  void figures(auto& io) const {
    list_figures(io, "variant, size, multiprocessors", variant, size, multiprocessors);
    io.flat(cause);
    io.flat(first_site(cause));
  }
};

struct MeasuredFix {
  Fix fix;
  std::string variant;
  std::size_t size;
  double speedup;
  Seconds time_before;
  Seconds time;
  Outcome outcome;  ///< against the CPU, with the fix
  std::string code;
  std::optional<double> error;
  std::optional<Seconds> compile_time{};
  std::optional<std::size_t> calls_to_repay{};
  GPUBENCH_FINDING("fix", fix, variant, size, speedup, time_before, time, outcome, code, error,
                   compile_time, calls_to_repay)
};

struct OwnCrossover {
  std::string variant;
  std::optional<Outcome> resident{};
  std::optional<Outcome> with_copies{};
  GPUBENCH_FINDING("function-crossover", variant, resident, with_copies)
};

struct NextStep {
  std::size_t size;
  double input_bytes;
  double output_bytes;
  Seconds cpu_time;
  GPUBENCH_FINDING("next-step", size, input_bytes, output_bytes, cpu_time)
};

struct Tf32 {
  std::string variant;
  std::string fix;
  GPUBENCH_FINDING("tf32", variant, fix)
};

struct FastestWithCopies {
  std::string variant;
  std::size_t size;
  GPUBENCH_FINDING("fastest-with-copies", variant, size)
};

struct SlowFirstCall {
  std::string variant;
  std::size_t size;
  Seconds time;
  std::size_t more_sizes = 0;
  GPUBENCH_FINDING("start-up", variant, size, time, more_sizes)
};

struct TunedCode {
  struct Gain {
    Target target{};
    bool has_copies = false;
    std::size_t size = 0;
    double speedup = 0;
    GPUBENCH_FIGURES(target, has_copies, size, speedup)
  };
  std::string built_in{};
  std::vector<Gain> gains{};
  GPUBENCH_FINDING("tuned-code", built_in, gains)
};

// What the answer leaves out, or what could change it.

/// The first reason for a variant; the file has them all.
struct NotTimed {
  bool has_failed;
  std::string variant;
  std::optional<Transfer> transfer;
  std::size_t size;
  std::string reason;
  std::size_t more_sizes = 0;
  GPUBENCH_FINDING("not-timed", has_failed, variant, transfer, size, reason, more_sizes)
};

struct NotVerified {
  std::vector<std::string> variants;
  std::set<std::size_t> sizes;  ///< empty if nothing was verified at any
  std::string reason;
  GPUBENCH_FINDING("not-verified", variants, sizes, reason)
};

struct SizeIgnored {
  std::size_t size;
  GPUBENCH_FINDING("size-ignored", size)
};

struct NoGpu {
  std::string reason;
  GPUBENCH_FINDING("no-gpu", reason)
};

struct Note {
  enum class Topic : std::uint8_t { lone_cpu_variant, generated_data, interpolated, not_recorded };
  Topic topic;
  std::string variant{};
  GPUBENCH_FINDING("note", topic, variant)
};

std::string name_of(Note::Topic topic);

struct Disturbed {
  std::size_t count;
  std::size_t measurements;
  GPUBENCH_FINDING("disturbed", count, measurements)
};

struct Doubt {
  std::string warning;  ///< its kind among the file's warnings
  std::string message;
  GPUBENCH_FINDING("doubt", warning, message)
};

/// A closed choice, as std::variant is, which for so many kinds takes many seconds to compile.
template <class... Kinds>
class OneOf {
 public:
  template <class Kind>
    requires(std::same_as<Kind, Kinds> || ...)
  OneOf(Kind held) : held_(std::move(held)) {}  // NOLINT(google-explicit-constructor): as a variant

  /// Null if it holds another kind.
  template <class Kind>
  [[nodiscard]] const Kind* get_if() const {
    return std::any_cast<Kind>(&held_);
  }

  /// `visitor` must take every kind.
  void visit(const auto& visitor) const {
    ((get_if<Kinds>() != nullptr ? visitor(*get_if<Kinds>()) : void()), ...);
  }

 private:
  std::any held_;
};

using Any = OneOf<GpuAgainstCpu, TwoVariants, FastestVariants, Threads, OnlyVariant, LaunchLatency,
                  CostlyCopies, Limits, CpuLibrary, RecordedCpu, KeepData, OtherAlgorithm,
                  BatchCalls, WeakF64, Traced, NotTraced, GrowingLaunches, AtFault, MeasuredFix,
                  OwnCrossover, NextStep, Tf32, FastestWithCopies, SlowFirstCall, TunedCode,
                  NotTimed, NotVerified, SizeIgnored, NoGpu, Note, Disturbed, Doubt>;

}  // namespace finding

using Finding = finding::Any;
using Findings = std::vector<Finding>;

}  // namespace gpubench
