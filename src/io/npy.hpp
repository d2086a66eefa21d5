// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <ios>
#include <istream>
#include <span>
#include <string>
#include <vector>

#include "gpubench/dtype.hpp"

namespace gpubench {

enum class NumberKind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating };

struct NpyType {
  NumberKind kind = NumberKind::floating;
  std::size_t bytes = 0;
  bool operator==(const NpyType&) const = default;
};

NpyType npy_type_of(DType dtype);

/// In gpubench's style: "u16", "f32", "bool".
std::string name_of(NpyType type);

struct NpyHeader {
  NpyType type{};  ///< of each part, if complex
  bool is_complex = false;
  bool is_byte_swapped = false;
  bool is_fortran_order = false;
  std::vector<std::size_t> shape{};
  std::size_t size = 1;
};

/// Leaves `in` at the data. Throws InputError, without the file's name.
NpyHeader read_npy_header(std::istream& in);

/// In this machine's byte order.
std::string format_npy_header(const NpyHeader& header);

/// A .npy file whose header is sound and agrees with its length. Errors are InputErrors that name
/// it.
class NpyFile {
 public:
  explicit NpyFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const NpyHeader& header() const { return header_; }

  /// Whether further arrays follow the first, which is the one that is read.
  [[nodiscard]] bool has_more_arrays() const { return has_more_arrays_; }

  /// Fills `out` with the elements, in C order unless `by_columns`. Throws if `dtype` cannot hold
  /// one of them exactly, but rounds to f16 and bf16. With `is_complex`, which a complex file
  /// needs, a real file leaves the imaginary parts alone.
  void read_as(DType dtype, std::span<std::byte> out, bool is_complex = false,
               bool by_columns = false) const;

 private:
  std::filesystem::path path_;
  NpyHeader header_;
  std::streamoff data_offset_ = 0;
  bool has_more_arrays_ = false;
};

void write_npy(const std::filesystem::path& path, const NpyHeader& header,
               std::span<const std::byte> data);

}  // namespace gpubench
