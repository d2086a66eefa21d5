#pragma once

#include <span>

#include "gpubench/context.hpp"

namespace gpubench::kernels {

/// A call that queues CUB's radix sort of under 2^31 keys, in f32, f64, i32 or i64.
template <class T>
Call prepare_sort(std::span<const T> keys, std::span<T> sorted, Context& context);

}  // namespace gpubench::kernels
