// `ops` times y = y * factor + x, from y = x, for f32, f64, i32 and i64. Integers wrap.
#pragma once

#include <span>

namespace gpubench::cpu {

template <class T>
void intensity_serial(std::span<const T> x, T factor, int ops, std::span<T> y);

template <class T>
void intensity_openmp(std::span<const T> x, T factor, int ops, std::span<T> y, int threads);

}  // namespace gpubench::cpu
