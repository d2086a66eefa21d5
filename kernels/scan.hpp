#pragma once

#include <span>

#include "gpubench/context.hpp"

namespace gpubench::kernels {

/// A call that queues CUB's running sums of under 2^31 values, in f32, f64, i32 or i64.
template <class T>
Call prepare_scan(std::span<const T> values, std::span<T> sums, Context& context);

}  // namespace gpubench::kernels
