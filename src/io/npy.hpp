#pragma once

#include <cstddef>
#include <filesystem>
#include <ios>
#include <span>
#include <vector>

#include "gpubench/dtype.hpp"
#include "src/io/npy_header.hpp"

namespace gpubench {

/// A .npy file whose header is sound and agrees with its length. Errors are InputErrors that name
/// it.
class NpyFile {
 public:
  explicit NpyFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const NpyHeader& header() const { return header_; }

  /// Fills `out` with the elements in C order. Throws if `dtype` cannot hold one of them exactly.
  /// With `is_complex`, which a complex file needs, a real file leaves the imaginary parts alone.
  void read_as(DType dtype, std::span<std::byte> out, bool is_complex = false) const;

 private:
  std::filesystem::path path_;
  NpyHeader header_;
  std::streamoff data_offset_ = 0;
};

void write_npy(const std::filesystem::path& path, DType dtype, bool is_complex,
               const std::vector<std::size_t>& shape, std::span<const std::byte> data);

}  // namespace gpubench
