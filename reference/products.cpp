#include "reference/products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpubench/share.hpp"

namespace gpubench::reference {
namespace {

constexpr std::size_t parallel_order = 256;

template <class T>
using Vector = std::vector<Wide<T>>;

template <class T>
Vector<T> rows_times(std::span<const T> matrix, const Vector<T>& x) {
  Vector<T> product(matrix.size() / x.size());
#pragma omp parallel for if (product.size() > parallel_order)
  for (std::size_t row = 0; row < product.size(); ++row) {
    Wide<T> sum = 0;
    for (std::size_t k = 0; k < x.size(); ++k) sum += matrix[(row * x.size()) + k] * x[k];
    product[row] = sum;
  }
  return product;
}

/// x' M, for a matrix of that many `rows`, stored column by column. Of column j, only `rows_of(j)`
/// count.
template <class T, class RowsOf>
Vector<T> times_columns(const Vector<T>& x, std::span<const T> matrix, std::size_t rows,
                        const RowsOf& rows_of) {
  Vector<T> product(matrix.size() / rows);
#pragma omp parallel for schedule(static, 8) if (product.size() > parallel_order)
  for (std::size_t column = 0; column < product.size(); ++column) {
    const Part part = rows_of(column);
    Wide<T> sum = 0;
    for (std::size_t k = part.begin; k < part.end; ++k) sum += matrix[(column * rows) + k] * x[k];
    product[column] = sum;
  }
  return product;
}

template <class T>
Mismatch check_pivoting(std::size_t rows, std::span<const T> factors,
                        std::span<const std::int32_t> pivots) {
  for (std::size_t column = 0; column < pivots.size(); ++column) {
    if (std::cmp_less_equal(pivots[column], column) || std::cmp_greater(pivots[column], rows)) {
      return fmt::format("pivot {} is {}, expected {} to {}", column, pivots[column], column + 1,
                         rows);
    }
    for (std::size_t row = column + 1; row < rows; ++row) {
      const T multiplier = factors[(column * rows) + row];
      if (std::abs(multiplier) <= 1 + (4 * std::numeric_limits<T>::epsilon())) continue;
      return fmt::format("L[{}][{}] is {}, and pivoting keeps it within 1", row, column,
                         multiplier);
    }
  }
  return std::nullopt;
}

/// Rounding errors grow with U's entries. The tolerance already covers U up to `order` times A,
/// which few matrices exceed; pivoting itself allows 2^(order - 1).
template <class T>
double excess_growth(std::span<const T> a, std::span<const T> factors, std::size_t rows,
                     std::size_t order) {
  const auto magnitude = [](T value) { return std::abs(static_cast<double>(value)); };
  double largest = 0;
  for (std::size_t column = 0; column < factors.size() / rows; ++column) {
    for (const T value : factors.subspan(column * rows, std::min(column + 1, order)))
      largest = std::max(largest, magnitude(value));
  }
  const double growth = largest / magnitude(std::ranges::max(a, {}, magnitude));
  const bool is_possible = std::isfinite(growth) && std::log2(growth) < static_cast<double>(order);
  return is_possible ? std::max(growth / static_cast<double>(order), 1.0) : 1;
}

/// Libraries multiply by a pivot's reciprocal, which overflows for such a one.
template <class T>
std::string advice_on_tiny_pivot(std::span<const T> factors, std::size_t rows, std::size_t order) {
  for (std::size_t k = 0; k < order; ++k) {
    const T pivot = factors[k * (rows + 1)];
    if (pivot != 0 && std::isinf(1 / pivot)) {
      return fmt::format(
          "; the data are the cause: pivot {} is {}, too small to divide by, so scale the matrix "
          "up",
          k, pivot);
    }
  }
  return "";
}

}  // namespace

template <class T>
std::vector<Approximately> dots(Errors errors, std::span<const T> rows, std::span<const T> x) {
  std::vector<Approximately> sums(rows.size() / x.size());
#pragma omp parallel for if (sums.size() > parallel_order)
  for (std::size_t row = 0; row < sums.size(); ++row) {
    sums[row] = sum_of_products(errors, x, &rows[row * x.size()]);
  }
  if (errors == Errors::worst_case) cap_worst_case<T>(x.size(), sums);
  return sums;
}

template <class T>
ProductCheck<T>::ProductCheck(Errors errors, std::size_t inner, std::span<const T> a,
                              std::span<const T> b)
    : expected_(a.size() / inner) {
  const Vector<T> weighted =
      rows_times(a, rows_times(b, random_weights<Wide<T>>(b.size() / inner)));
  // The root of the sum of the squares of a row's tolerances, each by Cauchy-Schwarz.
  const Wide<T> norm_of_b = std::sqrt(sum_of_squares(b));
#pragma omp parallel for if (expected_.size() > parallel_order)
  for (std::size_t row = 0; row < expected_.size(); ++row) {
    const Wide<T> magnitude = std::sqrt(sum_of_squares(a.subspan(row * inner, inner))) * norm_of_b;
    expected_[row] = {static_cast<double>(weighted[row]),
                      sum_tolerance<T>(errors, inner, magnitude)};
  }
}

template <class T>
Mismatch ProductCheck<T>::operator()(std::span<const T> c) const {
  const Vector<T> weighted = rows_times(c, random_weights<Wide<T>>(c.size() / expected_.size()));
  const std::vector<double> got(weighted.begin(), weighted.end());
  const Mismatch found =
      first_mismatch(std::span(got), [&](std::size_t row) { return expected_[row]; });
  return found ? "in the weighted sums of the rows, " + *found : found;
}

template <class T>
Mismatch check_lu(std::size_t rows, std::span<const T> a, std::span<const T> factors,
                  std::span<const std::int32_t> pivots) {
  const std::size_t order = pivots.size();
  if (const Mismatch found = check_pivoting(rows, factors, pivots))
    return *found + advice_on_tiny_pivot(factors, rows, order);
  const Vector<T> w = random_weights<Wide<T>>(rows);
  Vector<T> w_l = times_columns(w, factors.first(rows * order), rows,
                                [=](std::size_t j) { return Part{j + 1, rows}; });
  for (std::size_t k = 0; k < order; ++k) w_l[k] += w[k];
  const Vector<T> w_l_u = times_columns(
      w_l, factors, rows, [=](std::size_t j) { return Part{0, std::min(j + 1, order)}; });

  Vector<T> w_p = w;
  for (std::size_t k = order; k-- > 0;) std::swap(w_p[k], w_p[pivots[k] - 1]);
  const Vector<T> w_p_a = times_columns(w_p, a, rows, [=](std::size_t) { return Part{0, rows}; });

  Wide<T> squares = 0;
  for (std::size_t k = 0; k < w_p_a.size(); ++k)
    squares += (w_p_a[k] - w_l_u[k]) * (w_p_a[k] - w_l_u[k]);
  const auto residual = static_cast<double>(std::sqrt(squares));
  double allowed = sum_tolerance<T>(Errors::worst_case, order, std::sqrt(sum_of_squares(a)));
  if (residual > allowed) allowed *= excess_growth(a, factors, rows, order);
  if (residual <= allowed) return std::nullopt;
  return fmt::format("the residual of P A - L U is {:.3g}, and rounding explains {:.3g}{}",
                     residual, allowed, advice_on_tiny_pivot(factors, rows, order));
}

#define GPUBENCH_INSTANTIATE(T)                                                             \
  template std::vector<Approximately> dots(Errors, std::span<const T>, std::span<const T>); \
  template class ProductCheck<T>;                                                           \
  template Mismatch check_lu(std::size_t, std::span<const T>, std::span<const T>,           \
                             std::span<const std::int32_t>);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
#undef GPUBENCH_INSTANTIATE

}  // namespace gpubench::reference
