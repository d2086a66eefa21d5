// Inclusive running sums, in f32, f64, i32 and i64.
#pragma once

#include <span>

namespace gpubench::cpu {

template <class T>
void scan_serial(std::span<const T> values, std::span<T> sums);

template <class T>
void scan_openmp(std::span<const T> values, std::span<T> sums, int threads);

}  // namespace gpubench::cpu
