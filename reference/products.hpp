// Products of vectors and matrices in C order, in higher precision.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gpubench/check.hpp"
#include "gpubench/random.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {

/// The sum of a[k] * b[k * stride].
template <class T>
Approximately sum_of_products(Errors errors, std::span<const T> a, const T* b,
                              std::size_t stride = 1) {
  Wide<T> sum = 0;
  Wide<T> magnitude = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const Wide<T> term = static_cast<Wide<T>>(a[k]) * b[k * stride];
    sum += term;
    magnitude += std::abs(term);
  }
  return {static_cast<double>(sum), sum_tolerance<T>(errors, a.size(), magnitude)};
}

/// The dot product of x with each row of `rows`.
template <class T>
std::vector<Approximately> dots(Errors errors, std::span<const T> rows, std::span<const T> x);

/// From a half to one in magnitude.
template <class T>
std::vector<T> random_weights(std::size_t count) {
  std::vector<T> all(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double drawn = Random(count, k).between(-0.5, 0.5);
    all[k] = drawn + std::copysign(0.5, drawn);
  }
  return all;
}

/// Freivalds's check of C = A B, in the time of reading them: C w must equal A (B w), for weights
/// that no variant knows. Every element of C has a weight of at least a half.
template <class T>
class ProductCheck {
 public:
  /// A has `inner` columns.
  ProductCheck(Errors errors, std::size_t inner, std::span<const T> a, std::span<const T> b);

  Mismatch operator()(std::span<const T> c) const;

 private:
  std::vector<Approximately> expected_;
};

/// The same for P A = L U as LAPACK stores them, column by column. It also holds L within 1,
/// which only pivoting achieves.
template <class T>
Mismatch check_lu(std::size_t rows, std::span<const T> a, std::span<const T> factors,
                  std::span<const std::int32_t> pivots);

}  // namespace gpubench::reference
