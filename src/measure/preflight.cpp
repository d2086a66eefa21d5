#include "src/measure/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpubench/errors.hpp"
#include "src/io/units.hpp"
#include "src/measure/case_data.hpp"

namespace gpubench {

void require_host_memory(double bytes, const Environment& environment) {
  if (bytes <= environment.max_memory) return;
  const bool in_gigabytes = bytes > 1e10;
  throw OutOfMemory(fmt::format(
      "needs {} of host memory and {} is allowed; --max-memory={:.0f}{} lifts the limit",
      format_bytes(bytes), format_bytes(environment.max_memory),
      std::ceil(bytes / (in_gigabytes ? 1e9 : 1e6)), in_gigabytes ? "GB" : "MB"));
}

double host_bytes_needed(const Point& point, const Environment& environment) {
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  const bool pins = std::ranges::any_of(point.rows, needs_pinning, &RowId::transfer);
  const bool shares = point.id.target == Target::gpu && environment.gpu->info().shares_host_memory;
  const double copies = static_cast<int>(pins) + static_cast<int>(shares);
  const int threads = threads_for(variant, environment);
  return CaseData::bytes_needed(*point.subject) +
         (copies * demand_of(point.subject->declared).footprint_bytes) +
         static_cast<double>(variant.scratch_bytes ? variant.scratch_bytes(threads) : 0);
}

double free_gpu_memory(const Environment& environment) {
  return environment.gpu->info().shares_host_memory
             ? environment.max_memory
             : static_cast<double>(environment.gpu->free_memory());
}

GpuState wake_gpu(const Environment& environment) {
  constexpr double patience = 1;
  constexpr std::size_t bytes = 4 << 20;
  Device& gpu = *environment.gpu;
  GpuState state = gpu.state();
  if (!is_idling(state)) return state;
  const Memory host = allocate_host(bytes);
  const Memory device = gpu.allocate(bytes);
  for (const double end = environment.clock() + patience;
       is_idling(state) && environment.clock() < end; state = gpu.state()) {
    gpu.download(host.bytes(), device.bytes(), Lane::main);
    gpu.saturate(Arithmetic::f32);
    gpu.synchronize();
  }
  return state;
}

void require_runnable(const Point& point, const Environment& environment) {
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  if (!variant.skip_reason.empty()) throw Unavailable(variant.skip_reason);
  const double arrays = demand_of(point.subject->declared).footprint_bytes;
  if (point.id.target == Target::gpu && !environment.gpu->info().shares_host_memory &&
      arrays > free_gpu_memory(environment)) {
    throw OutOfMemory(fmt::format(
        "needs {} of GPU memory and {} is free; choose smaller --sizes or another --device",
        format_bytes(arrays), format_bytes(free_gpu_memory(environment))));
  }
  require_host_memory(host_bytes_needed(point, environment), environment);
}

}  // namespace gpubench
