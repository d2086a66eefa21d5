#include "reference/systems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "gpubench/dtype.hpp"
#include "gpubench/errors.hpp"
#include "gpubench/random.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {
namespace {

/// By elimination in higher precision. 0 if a pivot is so small that T's rounding could cancel it.
template <class T>
Wide<T> smallest_pivot(std::size_t order, std::span<const T> matrix) {
  struct Element {
    Wide<T> value;
    Wide<T> magnitude;  ///< of the terms that made it
  };
  std::vector<Element> elements;
  for (const T value : matrix) elements.push_back({value, std::abs(value)});
  const auto row = [&](std::size_t i) { return std::span(elements).subspan(i * order, order); };

  Wide<T> smallest = std::numeric_limits<Wide<T>>::infinity();
  for (std::size_t k = 0; k < order; ++k) {
    for (std::size_t i = k + 1; i < order; ++i) {
      if (std::abs(row(i)[k].value) > std::abs(row(k)[k].value))
        std::ranges::swap_ranges(row(i), row(k));
    }
    const Element pivot = row(k)[k];
    if (std::abs(pivot.value) <= std::numeric_limits<T>::epsilon() * pivot.magnitude) return 0;
    smallest = std::min(smallest, std::abs(pivot.value));
    for (std::size_t i = k + 1; i < order; ++i) {
      const Wide<T> factor = row(i)[k].value / pivot.value;
      for (std::size_t j = k + 1; j < order; ++j) {
        row(i)[j].value -= factor * row(k)[j].value;
        row(i)[j].magnitude += std::abs(factor * row(k)[j].value);
      }
    }
  }
  return smallest;
}

/// The largest residual, as a share of |A| |x| + |b| in the maximum norm. Infinite if x is not
/// finite.
template <class T>
double backward_error(std::size_t order, const T* a, const T* b, const T* x) {
  Wide<T> norm_of_a = 0;
  Wide<T> norm_of_b = 0;
  Wide<T> norm_of_x = 0;
  Wide<T> largest = 0;
  for (std::size_t i = 0; i < order; ++i) {
    Wide<T> residual = b[i];
    Wide<T> magnitude = 0;
    for (std::size_t j = 0; j < order; ++j) {
      residual -= static_cast<Wide<T>>(a[(i * order) + j]) * x[j];
      magnitude += std::abs(a[(i * order) + j]);
    }
    if (!std::isfinite(residual)) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, std::abs(residual));
    norm_of_a = std::max(norm_of_a, magnitude);
    norm_of_b = std::max<Wide<T>>(norm_of_b, std::abs(b[i]));
    norm_of_x = std::max<Wide<T>>(norm_of_x, std::abs(x[i]));
  }
  const Wide<T> underflow = std::numeric_limits<T>::min();
  return static_cast<double>(largest /
                             ((norm_of_a * (norm_of_x + underflow)) + norm_of_b + underflow));
}

}  // namespace

double random_coefficient(std::size_t order, std::uint64_t seed, std::size_t index) {
  const std::size_t row = index / order;
  const std::size_t shift = Random(~seed, row / order).below(order);
  const double value = Random(seed, index).between(-1, 1);
  const bool is_dominant = index % order == (row + shift) % order;
  return is_dominant ? value + std::copysign(static_cast<double>(order), value) : value;
}

template <class T>
void require_solvable(std::size_t order, std::span<const T> a, std::span<const T> b) {
  const Wide<T> largest_b = largest_magnitude(b, "b");
  require_no_overflow<T>(std::max(largest_magnitude(a, "a"), largest_b) * order);
  const std::size_t elements = order * order;
  for (std::size_t system = 0; system < a.size() / elements; ++system) {
    const Wide<T> pivot = smallest_pivot(order, a.subspan(system * elements, elements));
    if (pivot * std::numeric_limits<T>::max() > std::max<Wide<T>>(largest_b, 1) * order) continue;
    throw InputError(fmt::format("matrix {} is singular, or too nearly so for {}", system,
                                 name_of(dtype_of<T>())));
  }
}

template <class T>
Mismatch check_solutions(std::span<const T> a, std::span<const T> b, std::span<const T> x) {
  const std::size_t order = a.size() / b.size();
  const std::size_t count = b.size() / order;
  const double allowed = static_cast<double>(order + 1) * std::numeric_limits<T>::epsilon();
  const auto error_of = [&](std::size_t system) {
    return backward_error(order, &a[system * order * order], &b[system * order],
                          &x[system * order]);
  };
  std::size_t first = count;
#pragma omp parallel for reduction(min : first) if (a.size() > 65536)
  for (std::size_t system = 0; system < count; ++system) {
    if (error_of(system) > allowed) first = std::min(first, system);
  }
  if (first == count) return std::nullopt;
  return fmt::format("system {} has a relative residual of {:.2g}, and {:.2g} is allowed", first,
                     error_of(first), allowed);
}

template void require_solvable(std::size_t, std::span<const float>, std::span<const float>);
template void require_solvable(std::size_t, std::span<const double>, std::span<const double>);
template Mismatch check_solutions(std::span<const float>, std::span<const float>,
                                  std::span<const float>);
template Mismatch check_solutions(std::span<const double>, std::span<const double>,
                                  std::span<const double>);

}  // namespace gpubench::reference
