// Making, validating and checking many small linear systems, with their matrices in C order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gpubench/check.hpp"

namespace gpubench::reference {

/// An element of matrices that need pivoting, and are far from singular: each row has one dominant
/// entry, in a column that differs from matrix to matrix.
double random_coefficient(std::size_t order, std::uint64_t seed, std::size_t index);

/// Throws InputError for a system that T cannot solve. An empty `b` stands for generated values.
template <class T>
void require_solvable(std::size_t order, std::span<const T> a, std::span<const T> b);

/// Each x must solve a system that is within rounding of the one given.
template <class T>
Mismatch check_solutions(std::span<const T> a, std::span<const T> b, std::span<const T> x);

}  // namespace gpubench::reference
