// Checking a product that is summed in f32, but whose factors or results have fewer digits.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gpubench/check.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {

constexpr double tf32_epsilon = 0x1p-10;

/// Freivalds's check, on up to 128 bands of C's columns. In the sum of a whole row, so few digits
/// would hide a wrong element.
template <class T>
class RoundedProductCheck {
 public:
  /// A has `inner` columns. The variant may round each factor by `factor_epsilon` of itself.
  RoundedProductCheck(Errors errors, double factor_epsilon, std::size_t inner, std::span<const T> a,
                      std::span<const T> b);

  Mismatch operator()(std::span<const T> c) const;

 private:
  std::size_t columns_;
  std::size_t width_;  ///< of a band
  std::size_t bands_;
  std::vector<double> weights_;
  std::vector<Approximately> expected_;  ///< for each row and band, before C is rounded
};

/// Throws InputError unless T surely holds each element of the product.
template <class T>
void require_finite_product(std::size_t inner, std::span<const T> a, std::span<const T> b);

}  // namespace gpubench::reference
