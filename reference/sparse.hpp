// Making, validating and multiplying sparse matrices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/csr.hpp"
#include "gpubench/random.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {

enum class Pattern : std::uint8_t { banded, random, skewed };

/// Where a generated matrix has its entries. Within a row, their columns rise.
class Sparsity {
 public:
  Sparsity(Pattern pattern, std::size_t entries, std::size_t per_row);

  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// As many as rows, unless the first row, which is the longest, needs more.
  [[nodiscard]] std::size_t columns() const { return columns_; }

  [[nodiscard]] std::size_t first_entry_of(std::size_t row) const;
  [[nodiscard]] std::size_t column_of(std::size_t entry, Random random) const;

 private:
  [[nodiscard]] std::size_t row_of(std::size_t entry) const;

  Pattern pattern_;
  std::size_t entries_;
  std::size_t rows_;
  std::size_t columns_;
};

/// Throws InputError unless these describe a matrix with that many columns.
void require_csr(std::span<const std::int32_t> indices, std::span<const std::int32_t> indptr,
                 std::size_t columns);

/// A x, in higher precision.
template <class T>
std::vector<Approximately> sparse_product(Errors errors, const Csr<T>& a, std::span<const T> x);

}  // namespace gpubench::reference
