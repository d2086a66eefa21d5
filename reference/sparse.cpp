#include "reference/sparse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpubench/errors.hpp"

namespace gpubench::reference {

Sparsity::Sparsity(Pattern pattern, std::size_t entries, std::size_t per_row)
    : pattern_(pattern),
      entries_(entries),
      rows_(std::max<std::size_t>((entries + (per_row / 2)) / per_row, 1)),
      columns_(std::max(rows_, first_entry_of(1))) {}

std::size_t Sparsity::first_entry_of(std::size_t row) const {
  if (row == rows_) return entries_;
  if (pattern_ != Pattern::skewed) return ((row * entries_) + rows_ - 1) / rows_;
  const double share = std::cbrt(static_cast<double>(row) / static_cast<double>(rows_));
  return static_cast<std::size_t>(std::ceil(share * static_cast<double>(entries_)));
}

std::size_t Sparsity::row_of(std::size_t entry) const {
  if (pattern_ != Pattern::skewed) return entry * rows_ / entries_;
  const double share = static_cast<double>(entry) / static_cast<double>(entries_);
  auto row = static_cast<std::size_t>(share * share * share * static_cast<double>(rows_));
  while (first_entry_of(row) > entry) --row;  // rounding may leave it one off
  while (first_entry_of(row + 1) <= entry) ++row;
  return row;
}

std::size_t Sparsity::column_of(std::size_t entry, Random random) const {
  const std::size_t row = row_of(entry);
  const std::size_t first = first_entry_of(row);
  const std::size_t length = first_entry_of(row + 1) - first;
  const std::size_t place = entry - first;
  if (pattern_ == Pattern::banded)
    return std::min(row - std::min(row, length / 2), columns_ - length) + place;
  // Each entry of a row draws from its own range of columns, so that none comes twice.
  const std::size_t low = place * columns_ / length;
  return low + random.below(((place + 1) * columns_ / length) - low);
}

void require_csr(std::span<const std::int32_t> indices, std::span<const std::int32_t> indptr,
                 std::size_t columns) {
  if (indptr.front() != 0 || indptr.back() != std::ssize(indices)) {
    throw InputError(
        fmt::format("indptr goes from {} to {}, and must go from 0 to the {} entries; give the "
                    "data, indices and indptr of a CSR matrix, in that order",
                    indptr.front(), indptr.back(), indices.size()));
  }
  if (const auto fall = std::ranges::is_sorted_until(indptr); fall != indptr.end())
    throw InputError(fmt::format("indptr falls at element {}", fall - indptr.begin()));
  const auto [least, greatest] = std::ranges::minmax(indices);
  if (least < 0) throw InputError(fmt::format("indices has the negative column {}", least));
  if (std::cmp_greater_equal(greatest, columns)) {
    throw InputError(fmt::format(
        "indices has column {}, and x has {} elements; give a longer x as the fourth --input",
        greatest, columns));
  }
}

template <class T>
std::vector<Approximately> sparse_product(Errors errors, const Csr<T>& a, std::span<const T> x) {
  std::vector<Approximately> sums(a.indptr.size() - 1);
  std::size_t longest = 0;
#pragma omp parallel for reduction(max : longest) if (a.data.size() > 65536)
  for (std::size_t row = 0; row < sums.size(); ++row) {
    Wide<T> sum = 0;
    Wide<T> magnitude = 0;
    for (std::int32_t k = a.indptr[row]; k < a.indptr[row + 1]; ++k) {
      const Wide<T> term = static_cast<Wide<T>>(a.data[k]) * x[a.indices[k]];
      sum += term;
      magnitude += std::abs(term);
    }
    const std::size_t length = a.indptr[row + 1] - a.indptr[row];
    sums[row] = {static_cast<double>(sum), sum_tolerance<T>(errors, length, magnitude)};
    longest = std::max(longest, length);
  }
  if (errors == Errors::worst_case) cap_worst_case<T>(longest, sums);
  return sums;
}

template std::vector<Approximately> sparse_product(Errors, const Csr<float>&,
                                                   std::span<const float>);
template std::vector<Approximately> sparse_product(Errors, const Csr<double>&,
                                                   std::span<const double>);

}  // namespace gpubench::reference
