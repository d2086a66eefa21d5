#include "reference/rounded_product.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpubench/errors.hpp"
#include "reference/products.hpp"

namespace gpubench::reference {
namespace {

constexpr std::size_t most_bands = 128;

/// What storing a sum as a T can change it by.
template <class T>
double last_rounding(double value) {
  if constexpr (is_half<T>) return ((T::epsilon * std::abs(value)) + T::least) / 2;
  return 0;
}

/// Of the rows or columns. `line_of` gives an element's. Generated values lie within 1.
template <class T, class LineOf>
double largest_norm(std::span<const T> matrix, std::size_t inner, const char* name,
                    LineOf line_of) {
  const std::vector<float> values(matrix.begin(), matrix.end());
  largest_magnitude<float>(values, name);
  if (values.empty()) return std::sqrt(inner);
  std::vector<double> squares(values.size() / inner);
  for (std::size_t k = 0; k < values.size(); ++k)
    squares[line_of(k)] += 1.0 * values[k] * values[k];
  return std::sqrt(std::ranges::max(squares));
}

}  // namespace

template <class T>
RoundedProductCheck<T>::RoundedProductCheck(Errors errors, double factor_epsilon, std::size_t inner,
                                            std::span<const T> a, std::span<const T> b)
    : columns_(b.size() / inner),
      width_((columns_ + most_bands - 1) / most_bands),
      bands_((columns_ + width_ - 1) / width_),
      weights_(random_weights<double>(columns_)),
      expected_(a.size() / inner * bands_) {
  // Errors of random sign add up as the root of their squares, and others as their magnitudes.
  const bool cancels = errors == Errors::cancel;
  const auto size_of_term = [cancels](double term) {
    return cancels ? term * term : std::abs(term);
  };
  std::vector<double> banded(inner * bands_);
  std::vector<double> sizes(inner * bands_);
#pragma omp parallel for if (b.size() > 65536)
  for (std::size_t row = 0; row < inner; ++row) {
    for (std::size_t column = 0; column < columns_; ++column) {
      const double term = b[(row * columns_) + column] * weights_[column];
      banded[(row * bands_) + (column / width_)] += term;
      sizes[(row * bands_) + (column / width_)] += size_of_term(term);
    }
  }
#pragma omp parallel for if (a.size() > 4096)
  for (std::size_t row = 0; row < a.size() / inner; ++row) {
    std::array<double, most_bands> sums{};
    std::array<double, most_bands> totals{};
    for (std::size_t k = 0; k < inner; ++k) {
      const double factor = a[(row * inner) + k];
      const double size = size_of_term(factor);
      for (std::size_t band = 0; band < bands_; ++band) {
        sums[band] += factor * banded[(k * bands_) + band];
        totals[band] += size * sizes[(k * bands_) + band];
      }
    }
    for (std::size_t band = 0; band < bands_; ++band) {
      const double total = cancels ? std::sqrt(totals[band]) : totals[band];
      const double magnitude = cancels ? total * std::sqrt(inner * width_) : total;
      expected_[(row * bands_) + band] = {
          sums[band], sum_tolerance<float>(errors, inner, magnitude) +
                          ((cancels ? random_sign_epsilons : 2) * factor_epsilon * total)};
    }
  }
}

template <class T>
Mismatch RoundedProductCheck<T>::operator()(std::span<const T> c) const {
  std::vector<double> got(expected_.size());
  std::vector<Approximately> allowed = expected_;
#pragma omp parallel for if (c.size() > 65536)
  for (std::size_t row = 0; row < c.size() / columns_; ++row) {
    for (std::size_t column = 0; column < columns_; ++column) {
      const double value = c[(row * columns_) + column];
      const std::size_t place = (row * bands_) + (column / width_);
      got[place] += value * weights_[column];
      allowed[place].tolerance += last_rounding<T>(value) * std::abs(weights_[column]);
    }
  }
  const Mismatch found = first_mismatch(std::span(got), [&](std::size_t k) { return allowed[k]; });
  return found ? fmt::format("in the weighted sums, {} to a row, {}", bands_, *found) : found;
}

template <class T>
void require_finite_product(std::size_t inner, std::span<const T> a, std::span<const T> b) {
  const double rows = largest_norm(a, inner, "a", [=](std::size_t k) { return k / inner; });
  const double columns =
      largest_norm(b, inner, "b", [=](std::size_t k) { return k % (b.size() / inner); });
  if (rows * columns > T::greatest) {
    throw InputError(
        fmt::format("the results could overflow {}; scale the data down", name_of(dtype_of<T>())));
  }
}

template class RoundedProductCheck<float>;
template class RoundedProductCheck<Float16>;
template class RoundedProductCheck<Bfloat16>;
template void require_finite_product(std::size_t, std::span<const Float16>,
                                     std::span<const Float16>);
template void require_finite_product(std::size_t, std::span<const Bfloat16>,
                                     std::span<const Bfloat16>);

}  // namespace gpubench::reference
