// out = op(a), or a + b, for f32 and f64. `b` is read only if it is added.
#pragma once

#include <span>

#include "common/ufunc_rules.hpp"

namespace gpubench::cpu {

template <class T>
void ufunc_serial(Ufunc op, std::span<const T> a, std::span<const T> b, std::span<T> out);

template <class T>
void ufunc_openmp(Ufunc op, std::span<const T> a, std::span<const T> b, std::span<T> out,
                  int threads);

}  // namespace gpubench::cpu
