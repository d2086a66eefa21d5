// A series is a workload at one type and setting; a point is one variant of it at one size;
// a row is one timer of a point.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "gpubench/problem.hpp"

namespace gpubench {

enum class Timer : std::uint8_t { total, resident, h2d, compute, d2h };
enum class Transfer : std::uint8_t { pinned, pageable, overlap, mapped, staged };
enum class Cache : std::uint8_t { warm, cold };

inline constexpr std::array all_timers{Timer::total, Timer::resident, Timer::h2d, Timer::compute,
                                       Timer::d2h};
inline constexpr std::array all_transfers{Transfer::pinned, Transfer::pageable, Transfer::staged,
                                          Transfer::overlap, Transfer::mapped};

/// Whether upload, kernels and download follow one another, and so can be timed apart.
inline bool has_phases(Transfer transfer) {
  return transfer == Transfer::pinned || transfer == Transfer::pageable;
}

/// The other transfer modes need buffers that the workload declared with streams().
inline bool suits_any_workload(Transfer transfer) {
  return has_phases(transfer) || transfer == Transfer::staged;
}

/// Whether the arrays themselves are in pinned memory.
inline bool needs_pinning(std::optional<Transfer> transfer) {
  return transfer && transfer != Transfer::pageable && transfer != Transfer::staged;
}

/// How `staged` may take arrays from ordinary memory and back.
enum class Way : std::uint8_t {
  plain,        ///< as `pageable`
  slots,        ///< through gpubench/staged_copy.hpp
  pipeline,     ///< the same, while the kernel works in chunks
  copy_kernel,  ///< through a mapped buffer, which kernels copy to and from the GPU's memory
  mapped        ///< the same, but the workload uses its streamed arrays right in that buffer
};

inline bool needs_mapped_buffer(Way way) { return way == Way::copy_kernel || way == Way::mapped; }

inline constexpr std::array all_ways{Way::plain, Way::slots, Way::pipeline, Way::copy_kernel,
                                     Way::mapped};

/// The CPUs that a team of threads is kept to.
enum class Cores : std::uint8_t { any, physical, fast };

inline constexpr std::array all_cores{Cores::any, Cores::physical, Cores::fast};

std::string name_of(Timer timer);
std::string name_of(Transfer transfer);
std::string name_of(Way way);
std::string name_of(Cores cores);
std::string name_of(Cache cache);
std::string name_of(Target target);
std::string text_of(const ParamValue& value);

/// The usual name of a declared workload's variant, and the other way round.
std::string name_of(VariantRole role);
VariantRole role_named(const std::string& variant, Target target);

struct SeriesId {
  std::string workload{};
  DType dtype = DType::f32;
  Settings params{};     ///< all of the workload's
  std::string suffix{};  ///< "/key:value" for each setting away from its default

  /// Within one run, the suffix follows from the rest.
  bool operator==(const SeriesId& other) const {
    return dtype == other.dtype && workload == other.workload && params == other.params;
  }
};

/// A series along the size, or at one size along a parameter.
struct SweepId {
  SeriesId series{};     ///< without that parameter
  std::string along{};   ///< the parameter; empty for the size
  std::size_t size = 0;  ///< along a parameter
  bool operator==(const SweepId&) const = default;
};

struct PointId {
  SeriesId series{};
  std::string variant{};
  Target target = Target::cpu;
  std::size_t size = 0;
  VariantRole role = VariantRole::named;

  bool operator==(const PointId& other) const {
    return size == other.size && variant == other.variant && series == other.series;
  }
};

struct RowId {
  PointId point{};
  Timer timer = Timer::total;
  std::optional<Transfer> transfer{};
  bool operator==(const RowId&) const = default;
};

/// What stays the same along a curve: the variant, timer and transfer mode.
using RowKind = std::tuple<std::string, Timer, std::optional<Transfer>>;

inline RowKind kind_of(const RowId& row) { return {row.point.variant, row.timer, row.transfer}; }

/// "histc/f32/cuda/1000"
std::string name_of(const PointId& point);

/// "histc/f32/cuda/1000/bins:64", which no other point of a run has.
inline std::string full_name_of(const PointId& point) {
  return name_of(point) + point.series.suffix;
}

/// "histc/f32/cuda/1000/h2d/transfer:pinned/bins:64"
std::string name_of(const RowId& row);

}  // namespace gpubench
