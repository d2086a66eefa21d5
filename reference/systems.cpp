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

constexpr double largest_useful_residual = 1.0 / 32;

/// What solving one system in higher precision shows.
struct Elimination {
  bool is_singular = false;  ///< a pivot is so small that T's rounding could cancel it
  double growth = 1;         ///< of the terms that make an element, over the matrix's norm
  long double largest = 0;   ///< among those terms, the pivots' inverses and x
};

/// An empty `b` stands for generated values.
template <class T>
Elimination eliminate(std::size_t order, std::span<const T> a, std::span<const T> b) {
  struct Element {
    long double value;
    long double magnitude;  ///< of the terms that made it
  };
  std::vector<Element> elements;  // each row ends with its b
  long double norm = 0;
  for (std::size_t i = 0; i < order; ++i) {
    long double of_row = 0;
    for (const T value : a.subspan(i * order, order))
      of_row += elements.emplace_back(Element{value, std::abs(value)}).magnitude;
    norm = std::max(norm, of_row);
    elements.push_back({b.empty() ? 1 : b[i], 0});
  }
  const auto row = [&](std::size_t i) {
    return std::span(elements).subspan(i * (order + 1), order + 1);
  };

  Elimination found;
  for (std::size_t k = 0; k < order; ++k) {
    for (std::size_t i = k + 1; i < order; ++i) {
      if (std::abs(row(i)[k].value) > std::abs(row(k)[k].value))
        std::ranges::swap_ranges(row(i), row(k));
    }
    const Element pivot = row(k)[k];
    if (std::abs(pivot.value) <= std::numeric_limits<T>::epsilon() * pivot.magnitude)
      return {.is_singular = true};
    for (std::size_t i = k + 1; i < order; ++i) {
      const long double factor = row(i)[k].value / pivot.value;
      for (std::size_t j = k + 1; j <= order; ++j) {
        row(i)[j].value -= factor * row(k)[j].value;
        row(i)[j].magnitude += std::abs(factor * row(k)[j].value);
      }
    }
    for (const Element& one : row(k).first(order))
      found.growth = std::max(found.growth, static_cast<double>(one.magnitude / norm));
  }
  found.largest = found.growth * norm;
  for (std::size_t k = order; k-- > 0;) {
    const long double x = row(k)[order].value / row(k)[k].value;
    for (std::size_t i = 0; i < k; ++i) row(i)[order].value -= row(i)[k].value * x;
    found.largest = std::max({found.largest, std::abs(1 / row(k)[k].value), std::abs(x),
                              std::abs(x) * found.growth * norm});
  }
  return found;
}

template <class T>
double residual_allowed(std::size_t order, double growth) {
  return static_cast<double>(order + 1) * std::numeric_limits<T>::epsilon() * growth;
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
  largest_magnitude(a, "a");
  largest_magnitude(b, "b");
  const std::size_t elements = order * order;
  for (std::size_t k = 0; k < a.size() / elements; ++k) {
    const Elimination found = eliminate(order, a.subspan(k * elements, elements),
                                        b.empty() ? b : b.subspan(k * order, order));
    const auto refuse = [&](std::string_view cause) {
      throw InputError(fmt::format("matrix {} {} {}", k, cause, name_of(dtype_of<T>())));
    };
    if (found.is_singular) refuse("is singular, or too nearly so for");
    if (found.largest > std::numeric_limits<T>::max()) refuse("has a solution that could overflow");
    if (residual_allowed<T>(order, found.growth) > largest_useful_residual)
      refuse("grows too much under partial pivoting for");
  }
}

template <class T>
Mismatch check_solutions(std::span<const T> a, std::span<const T> b, std::span<const T> x) {
  const std::size_t order = a.size() / b.size();
  const std::size_t elements = order * order;
  const std::size_t count = b.size() / order;
  const auto error_of = [&](std::size_t k) {
    return backward_error(order, &a[k * elements], &b[k * order], &x[k * order]);
  };
  const auto allowed_for = [&](std::size_t k) {
    return residual_allowed<T>(order,
                               eliminate(order, a.subspan(k * elements, elements), {}).growth);
  };
  std::size_t first = count;
#pragma omp parallel for reduction(min : first) if (a.size() > 65536)
  for (std::size_t k = 0; k < count; ++k) {
    // The growth is slow to find, and rarely needed.
    const double error = error_of(k);
    if (k < first && error > residual_allowed<T>(order, 1) && error > allowed_for(k)) first = k;
  }
  if (first == count) return std::nullopt;
  return fmt::format("system {} has a relative residual of {:.2g}, and {:.2g} is allowed", first,
                     error_of(first), allowed_for(first));
}

template void require_solvable(std::size_t, std::span<const float>, std::span<const float>);
template void require_solvable(std::size_t, std::span<const double>, std::span<const double>);
template Mismatch check_solutions(std::span<const float>, std::span<const float>,
                                  std::span<const float>);
template Mismatch check_solutions(std::span<const double>, std::span<const double>,
                                  std::span<const double>);

}  // namespace gpubench::reference
