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

void require_runnable(const Point& point, const Environment& environment) {
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  if (!variant.skip_reason.empty()) throw Unavailable(variant.skip_reason);
  const double arrays = demand_of(point.subject->declared).footprint_bytes;
  if (point.id.target == Target::gpu) {
    if (const auto free = static_cast<double>(environment.gpu->free_memory()); arrays > free) {
      throw OutOfMemory(fmt::format(
          "needs {} of GPU memory and {} is free; choose smaller --sizes or another --device",
          format_bytes(arrays), format_bytes(free)));
    }
  }
  const bool pins = std::ranges::any_of(point.rows, needs_pinning, &RowId::transfer);
  const int threads = threads_for(variant, environment);
  const auto scratch =
      static_cast<double>(variant.scratch_bytes ? variant.scratch_bytes(threads) : 0);
  require_host_memory(CaseData::bytes_needed(*point.subject) + (pins ? arrays : 0) + scratch,
                      environment);
}

}  // namespace gpubench
