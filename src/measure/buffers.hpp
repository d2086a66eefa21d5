// What follows from the arrays that a workload declares.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "src/model/results.hpp"

namespace gpubench {

inline bool is_read(const BufferSpec& buffer) { return buffer.role != Role::output; }
inline bool is_written(const BufferSpec& buffer) { return buffer.role != Role::input; }
inline std::size_t element_bytes(const BufferSpec& buffer) {
  return size_of(buffer.dtype) * (buffer.is_complex ? 2 : buffer.record_bytes);
}
inline std::size_t bytes_of(const BufferSpec& buffer) {
  return buffer.size * element_bytes(buffer);
}

/// How many elements of a buffer a call has written, going by `arrays`, and no more than it has.
inline std::size_t used_length(const BufferSpec& buffer, const Arrays& arrays) {
  if (!buffer.length_buffer) return buffer.size;
  return std::min<std::size_t>(arrays[Buffer<std::uint64_t>{*buffer.length_buffer}][0],
                               buffer.size);
}

inline Demand demand_of(const Declaration& declared) {
  Demand demand{.cost = declared.cost,
                .least_share_of_peak = declared.least_share_of_peak,
                .consumes_input = declared.consumes_input};
  for (const BufferSpec& buffer : declared.buffers) {
    const auto bytes =
        static_cast<double>(buffer.size) * static_cast<double>(element_bytes(buffer));
    if (is_read(buffer)) demand.input_bytes += bytes;
    if (is_written(buffer)) demand.output_bytes += bytes;
    demand.footprint_bytes += bytes;
  }
  return demand;
}

inline Demand demand_of(const Declaration& declared, const Variant& variant) {
  Demand demand = demand_of(declared);
  if (variant.launches > 1) demand.launches = variant.launches;
  demand.uses_tf32 = variant.tf32_reference.has_value();
  return demand;
}

}  // namespace gpubench
