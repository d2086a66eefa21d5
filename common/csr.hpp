#pragma once

#include <cstdint>
#include <span>

namespace gpubench {

/// A sparse matrix in compressed rows, under SciPy's names. The entries of row r are those from
/// indptr[r] to indptr[r + 1], and `indices` has each one's column.
template <class T>
struct Csr {
  std::span<const T> data;
  std::span<const std::int32_t> indices;
  std::span<const std::int32_t> indptr;
};

}  // namespace gpubench
