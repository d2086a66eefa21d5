#pragma once

#include <cstdint>
#include <span>

#include "common/histc_rules.hpp"
#include "gpubench/context.hpp"

namespace gpubench::kernels {

/// Returns a call that queues histc through cub::DeviceHistogram. It tries both of its forms on
/// `values`, which must hold the data already.
template <class T>
Call prepare_histc_cub(std::span<const T> values, histc_rules::Range<T> range,
                       std::span<std::int64_t> counts, Context& context);

}  // namespace gpubench::kernels
