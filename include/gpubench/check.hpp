// Comparing a variant's results with a reference.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpubench/context.hpp"
#include "gpubench/half.hpp"

namespace gpubench {

/// What is wrong with a result; empty if nothing is.
using Mismatch = std::optional<std::string>;

/// Judges a variant's outputs, in host memory.
using Check = std::function<Mismatch(const Arrays& results)>;

/// A reference value, and how far from it a right result may be.
struct Approximately {
  double value = 0;
  double tolerance = 0;
};

namespace detail {

// Not fmt, whose version 9 does not compile under nvcc.
template <class T, class... Format>
std::string digits_of(T value, Format... format) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format...).ptr};
}

template <int FractionBits>
std::string digits_of(Half<FractionBits> value) {
  return digits_of(static_cast<float>(value));
}

inline std::string digits_of(Approximately wanted) {
  return digits_of(wanted.value) + " within " +
         digits_of(wanted.tolerance, std::chars_format::general, 2);
}

/// Compiled once for each pair of types, and not again in each check.
template <class Got, class Expected>
[[gnu::cold, gnu::noinline]] std::string wrong_element(std::size_t index, Got got,
                                                       Expected expected) {
  return "element " + std::to_string(index) + " is " + digits_of(got) + ", expected " +
         digits_of(expected);
}

}  // namespace detail

/// The first element of `got` that differs from `expected(index)`, which gives an exact value or
/// an Approximately. NaN never passes. `expected` is called from several threads.
template <class T, class Expected>
Mismatch first_mismatch(std::span<T> got, const Expected& expected) {
  constexpr bool is_exact = !std::is_same_v<decltype(expected(0)), Approximately>;
  const std::size_t size = got.size();
  std::size_t first = size;
#pragma omp parallel for reduction(min : first) if (size > 65536)
  for (std::size_t k = 0; k < size; ++k) {
    const auto wanted = expected(k);
    if constexpr (is_exact) {
      if (got[k] == wanted) continue;
    } else {
      if (std::isfinite(got[k]) && std::abs(got[k] - wanted.value) <= wanted.tolerance) continue;
    }
    first = std::min(first, k);
  }
  if (first == size) return std::nullopt;

  return detail::wrong_element(first, got[first], expected(first));
}

/// Empty if they are equal.
inline Mismatch mismatch_of_length(std::size_t got, std::size_t expected) {
  if (got == expected) return std::nullopt;
  return "the length is " + std::to_string(got) + ", expected " + std::to_string(expected);
}

/// Checks each element of `buffer` against an exact value or an Approximately.
template <class T, class Value>
Check matches(Buffer<T> buffer, std::vector<Value> expected) {
  return [buffer, expected = std::move(expected)](const Arrays& results) {
    return first_mismatch(results[buffer], [&](std::size_t k) { return expected[k]; });
  };
}

/// And its length.
template <class T, class Value>
Check matches(BoundedBuffer<T> buffer, std::vector<Value> expected) {
  const std::size_t length = expected.size();
  return [=, elements = matches(Buffer<T>(buffer), std::move(expected))](const Arrays& results) {
    const Mismatch mismatch = mismatch_of_length(results[buffer].size(), length);
    return mismatch ? mismatch : elements(results);
  };
}

}  // namespace gpubench
