#pragma once

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <span>

#include "common/ufunc_rules.hpp"
#include "gpubench/check.hpp"
#include "gpubench/errors.hpp"

namespace gpubench::reference {

/// sqrt and add are correctly rounded everywhere. Vector libraries keep exp and sin within 4 ulps,
/// and the C library, which is the reference, within 1.
template <class T>
Approximately ufunc(Ufunc op, T a, T b) {
  using Limits = std::numeric_limits<T>;
  if (op == Ufunc::add) return {a + b};
  if (op == Ufunc::sqrt) return {std::sqrt(a)};
  const double value = op == Ufunc::exp ? std::exp(double{a}) : std::sin(double{a});
  return {value, 5 * ((Limits::epsilon() * std::abs(value)) + Limits::denorm_min())};
}

/// Throws InputError if a result would not be finite. An empty `b` is generated, and small.
template <class T>
void require_finite_ufunc(Ufunc op, std::span<const T> a, std::span<const T> b) {
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double result = ufunc<T>(op, a[k], b.empty() ? 0 : b[k]).value;
    if (std::abs(result) <= std::numeric_limits<T>::max()) continue;
    throw InputError(
        fmt::format("element {} ({}) has no finite result, so it cannot be verified", k, a[k]));
  }
}

}  // namespace gpubench::reference
