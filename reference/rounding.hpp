// How far rounding may take a right answer, and which data leave that unknowable.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gpubench/check.hpp"

namespace gpubench::reference {

/// The precision of references for T.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;

/// Generated data have random signs, so their rounding errors cancel and the tolerance is tight.
/// A user's data get the worst case.
enum class Errors : std::uint8_t { cancel, worst_case };

constexpr double random_sign_epsilons = 8;

inline Errors errors_for(bool is_user_data) {
  return is_user_data ? Errors::worst_case : Errors::cancel;
}

inline std::string describe(Errors errors) {
  return errors == Errors::worst_case ? "worst-case rounding" : "8 epsilons of rounding";
}

/// For a sum of products. `magnitude` is at least the sum of their magnitudes.
template <class T>
double sum_tolerance(Errors errors, std::size_t terms, Wide<T> magnitude) {
  using Limits = std::numeric_limits<T>;
  const auto worst_case = static_cast<double>(terms + 1);
  const double epsilons =
      errors == Errors::worst_case ? worst_case : std::min(worst_case, random_sign_epsilons);
  // A product that underflows is lost whole, and the GPU's atomic additions flush such values.
  return static_cast<double>((epsilons * Limits::epsilon() * magnitude) +
                             (worst_case * Limits::min()));
}

/// With many terms in f32, the worst case outgrows the sums themselves and would let zeros pass.
/// The cap never goes below what data of random sign are allowed.
template <class T>
void cap_worst_case(std::size_t terms, std::vector<Approximately>& sums) {
  constexpr double largest_tolerated_share = 1.0 / 32;  // of the largest sum
  const auto worst_case = static_cast<double>(terms + 1);
  // With fewer terms, sums that small have cancelled, and their errors can reach the worst case.
  if (std::pow(worst_case, 1.5) * std::numeric_limits<T>::epsilon() < largest_tolerated_share)
    return;
  double cap = worst_case * std::numeric_limits<T>::min();
  for (const Approximately& one : sums) {
    cap = std::max({cap, largest_tolerated_share * std::abs(one.value),
                    one.tolerance * (random_sign_epsilons / worst_case)});
  }
  for (Approximately& one : sums) one.tolerance = std::min(one.tolerance, cap);
}

template <class T>
Wide<T> sum_of_squares(std::span<const T> values) {
  Wide<T> sum = 0;
#pragma omp parallel for reduction(+ : sum) if (values.size() > 65536)
  for (const Wide<T> value : values) sum += value * value;
  return sum;
}

/// Throws InputError, naming `which`, for a value that is not finite. An empty array stands for
/// generated values, which lie within 1.
template <class T>
Wide<T> largest_magnitude(std::span<const T> values, std::string_view which);

/// Throws InputError unless T holds `largest`.
template <class T>
void require_no_overflow(Wide<T> largest);

/// The same for sums of `terms` products of an element of each.
template <class T>
void require_finite_sums(std::span<const T> a, std::string_view a_name, std::span<const T> b,
                         std::string_view b_name, double terms) {
  const Wide<T> largest_b = largest_magnitude(b, b_name);
  require_no_overflow<T>(largest_magnitude(a, a_name) * largest_b * terms);
}

}  // namespace gpubench::reference
