// The hardware's measured limits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string_view>

namespace gpubench {

// Each with its key in JSON, its kind and its label.
#define GPUBENCH_CEILINGS(EACH)                                                   \
  EACH(fork_join, latency, "OpenMP fork and join")                                \
  EACH(host_read_one, bandwidth, "Memory read, one thread")                       \
  EACH(host_read_all, bandwidth, "Memory read, all threads")                      \
  EACH(host_update_one, bandwidth, "Memory read and write, one thread")           \
  EACH(host_update_all, bandwidth, "Memory read and write, all threads")          \
  EACH(host_latency, latency, "Memory latency")                                   \
  EACH(cpu_f32_one, arithmetic, "f32 peak, one thread")                           \
  EACH(cpu_f32_all, arithmetic, "f32 peak, all threads")                          \
  EACH(cpu_f64_one, arithmetic, "f64 peak, one thread")                           \
  EACH(cpu_f64_all, arithmetic, "f64 peak, all threads")                          \
  EACH(cpu_bf16_one, arithmetic, "bf16 peak, one thread")                         \
  EACH(cpu_bf16_all, arithmetic, "bf16 peak, all threads")                        \
  EACH(cpu_i32_one, integer, "i32 peak, one thread")                              \
  EACH(cpu_i32_all, integer, "i32 peak, all threads")                             \
  EACH(cpu_i64_one, integer, "i64 peak, one thread")                              \
  EACH(cpu_i64_all, integer, "i64 peak, all threads")                             \
  EACH(launch, latency, "Launch and wait")                                        \
  EACH(queued_kernel, latency, "Empty kernel, already queued")                    \
  EACH(upload_latency_pinned, latency, "Upload latency, pinned")                  \
  EACH(upload_latency_pageable, latency, "Upload latency, pageable")              \
  EACH(download_latency_pinned, latency, "Download latency, pinned")              \
  EACH(download_latency_pageable, latency, "Download latency, pageable")          \
  EACH(upload_pinned, bandwidth, "Upload, pinned")                                \
  EACH(upload_pageable, bandwidth, "Upload, pageable")                            \
  EACH(download_pinned, bandwidth, "Download, pinned")                            \
  EACH(download_pageable, bandwidth, "Download, pageable")                        \
  EACH(trip_pinned, latency, "Small upload and download, pinned")                 \
  EACH(trip_pageable, latency, "Small upload and download, pageable")             \
  EACH(upload_pageable_64k, bandwidth, "Upload, pageable, 64 KiB")                \
  EACH(upload_pageable_1m, bandwidth, "Upload, pageable, 1 MiB")                  \
  EACH(upload_pageable_16m, bandwidth, "Upload, pageable, 16 MiB")                \
  EACH(download_pageable_64k, bandwidth, "Download, pageable, 64 KiB")            \
  EACH(download_pageable_1m, bandwidth, "Download, pageable, 1 MiB")              \
  EACH(download_pageable_16m, bandwidth, "Download, pageable, 16 MiB")            \
  EACH(upload_repeated_64k, bandwidth, "Pageable uploads in a row, 64 KiB")       \
  EACH(upload_repeated_512k, bandwidth, "Pageable uploads in a row, 512 KiB")     \
  EACH(upload_repeated_4m, bandwidth, "Pageable uploads in a row, 4 MiB")         \
  EACH(upload_repeated_32m, bandwidth, "Pageable uploads in a row, 32 MiB")       \
  EACH(download_repeated_64k, bandwidth, "Pageable downloads in a row, 64 KiB")   \
  EACH(download_repeated_512k, bandwidth, "Pageable downloads in a row, 512 KiB") \
  EACH(download_repeated_4m, bandwidth, "Pageable downloads in a row, 4 MiB")     \
  EACH(download_repeated_32m, bandwidth, "Pageable downloads in a row, 32 MiB")   \
  EACH(trip_staged, latency, "Small upload and download, staged")                 \
  EACH(upload_staged_64k, bandwidth, "Upload, staged, 64 KiB")                    \
  EACH(upload_staged_1m, bandwidth, "Upload, staged, 1 MiB")                      \
  EACH(upload_staged_16m, bandwidth, "Upload, staged, 16 MiB")                    \
  EACH(upload_staged, bandwidth, "Upload, staged")                                \
  EACH(download_staged_64k, bandwidth, "Download, staged, 64 KiB")                \
  EACH(download_staged_1m, bandwidth, "Download, staged, 1 MiB")                  \
  EACH(download_staged_16m, bandwidth, "Download, staged, 16 MiB")                \
  EACH(download_staged, bandwidth, "Download, staged")                            \
  EACH(both_ways, bandwidth, "Upload and download at once")                       \
  EACH(pinning, bandwidth, "Allocating pinned memory")                            \
  EACH(gpu_read, bandwidth, "Memory read")                                        \
  EACH(gpu_copy, bandwidth, "Memory copy, read plus write")                       \
  EACH(gpu_latency, latency, "Memory latency")                                    \
  EACH(gpu_f32, arithmetic, "f32 peak")                                           \
  EACH(gpu_f64, arithmetic, "f64 peak")                                           \
  EACH(gpu_f64_tensor, arithmetic, "f64 peak, tensor cores")                      \
  EACH(gpu_tf32, arithmetic, "TF32 peak, tensor cores")                           \
  EACH(gpu_f16, arithmetic, "f16 peak, tensor cores")                             \
  EACH(gpu_bf16, arithmetic, "bf16 peak, tensor cores")                           \
  EACH(gpu_i32, integer, "i32 peak")                                              \
  EACH(gpu_i64, integer, "i64 peak")

#define GPUBENCH_CEILING_ID(id, kind, label) id,
enum class Ceiling : std::uint8_t { GPUBENCH_CEILINGS(GPUBENCH_CEILING_ID) };

/// In seconds, bytes a second or operations a second.
using Ceilings = std::map<Ceiling, double>;

enum class CeilingKind : std::uint8_t { latency, bandwidth, arithmetic, integer };

struct CeilingInfo {
  Ceiling id;
  CeilingKind kind;
  std::string_view key;  ///< in JSON
  std::string_view label;
};

#define GPUBENCH_CEILING_INFO(id, kind, label) \
  CeilingInfo{Ceiling::id, CeilingKind::kind, #id, label},
inline constexpr std::array all_ceilings{GPUBENCH_CEILINGS(GPUBENCH_CEILING_INFO)};

constexpr const CeilingInfo& info_of(Ceiling ceiling) {
  return all_ceilings.at(static_cast<std::size_t>(ceiling));
}

/// Copies from ordinary memory go through the host's caches, so their rate depends on their size.
struct CopyStep {
  std::size_t bytes;
  Ceiling upload;
  Ceiling download;
};

using CopySteps = std::array<CopyStep, 4>;

inline constexpr CopySteps pageable_steps{{
    {64 << 10, Ceiling::upload_pageable_64k, Ceiling::download_pageable_64k},
    {1 << 20, Ceiling::upload_pageable_1m, Ceiling::download_pageable_1m},
    {16 << 20, Ceiling::upload_pageable_16m, Ceiling::download_pageable_16m},
    {256 << 20, Ceiling::upload_pageable, Ceiling::download_pageable},
}};

/// Pageable copies in a row hide part of each other, so these are the most that one can reach.
inline constexpr std::array<CopyStep, 5> repeated_steps{{
    {64 << 10, Ceiling::upload_repeated_64k, Ceiling::download_repeated_64k},
    {512 << 10, Ceiling::upload_repeated_512k, Ceiling::download_repeated_512k},
    {4 << 20, Ceiling::upload_repeated_4m, Ceiling::download_repeated_4m},
    {32 << 20, Ceiling::upload_repeated_32m, Ceiling::download_repeated_32m},
    pageable_steps.back(),
}};

inline constexpr CopySteps staged_steps{{
    {64 << 10, Ceiling::upload_staged_64k, Ceiling::download_staged_64k},
    {1 << 20, Ceiling::upload_staged_1m, Ceiling::download_staged_1m},
    {16 << 20, Ceiling::upload_staged_16m, Ceiling::download_staged_16m},
    {256 << 20, Ceiling::upload_staged, Ceiling::download_staged},
}};

inline std::set<Ceiling> ceilings_in(std::span<const CopyStep> steps) {
  std::set<Ceiling> all;
  for (const CopyStep& step : steps) all.insert({step.upload, step.download});
  return all;
}

constexpr bool is_on_gpu(Ceiling ceiling) { return ceiling >= Ceiling::launch; }

}  // namespace gpubench
