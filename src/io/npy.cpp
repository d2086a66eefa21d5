#include "src/io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <system_error>
#include <utility>

#include "gpubench/context.hpp"
#include "gpubench/errors.hpp"
#include "src/io/files.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;

/// The type in which a T is compared and printed.
template <class T>
using Number = std::conditional_t<is_half<T>, float, T>;

template <class Unsigned, class Visitor>
auto visit_integer(NumberKind kind, const Visitor& visitor) {
  if (kind == NumberKind::signed_integer) return visitor(std::make_signed_t<Unsigned>{});
  return visitor(Unsigned{});
}

template <class Visitor>
auto visit_stored(NpyType type, const Visitor& visitor) {
  const bool floating = type.kind == NumberKind::floating;
  if (type.bytes == 1) return visit_integer<std::uint8_t>(type.kind, visitor);
  if (type.bytes == 2)
    return floating ? visitor(Float16{}) : visit_integer<std::uint16_t>(type.kind, visitor);
  if (type.bytes == 4)
    return floating ? visitor(float{}) : visit_integer<std::uint32_t>(type.kind, visitor);
  return floating ? visitor(double{}) : visit_integer<std::uint64_t>(type.kind, visitor);
}

template <class Stored>
Number<Stored> number_at(const std::byte* bytes) {
  Stored stored;
  std::memcpy(&stored, bytes, sizeof(stored));
  return stored;
}

// Each value goes through this type, so that no pair of types needs code of its own.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64, "must hold any 64-bit integer");

/// Returns whether a To holds the value: exactly, or if it is a 16-bit float, once it is rounded.
template <class To>
bool store_as(Exact value, std::span<std::byte> out, std::size_t index) {
  using Limits = std::numeric_limits<Number<To>>;
  const bool is_finite = std::isfinite(value);
  if (is_finite ? value < Limits::lowest() || value > Limits::max() : Limits::is_integer)
    return false;
  const auto stored = static_cast<To>(static_cast<Number<To>>(value));
  view_as<To>(out)[index] = stored;
  const auto held = static_cast<Exact>(stored);
  return !is_finite || (is_half<To> ? std::isfinite(held) : held == value);
}

/// Follows the file's elements, giving the place of each in C order.
class Places {
 public:
  explicit Places(const NpyHeader& header) {
    std::size_t stride = header.size;
    for (const std::size_t extent :
         header.is_fortran_order ? header.shape : std::vector{header.size}) {
      stride /= extent;
      if (extent > 1) axes_.push_back({extent, stride, 0});
    }
  }

  std::size_t next() {
    const std::size_t place = place_;
    for (Axis& axis : axes_) {
      place_ += axis.stride;
      if (++axis.index < axis.extent) break;
      place_ -= axis.extent * axis.stride;
      axis.index = 0;
    }
    return place;
  }

 private:
  struct Axis {
    std::size_t extent;
    std::size_t stride;
    std::size_t index;
  };
  std::vector<Axis> axes_;
  std::size_t place_ = 0;
};

void read_bytes(std::istream& in, std::span<std::byte> out) {
  if (!in.read(reinterpret_cast<char*>(out.data()), std::ssize(out)))
    throw InputError("it could not be read to its end; copy or save it again");
}

void convert(std::istream& in, const NpyHeader& header, DType dtype, std::span<std::byte> out,
             std::size_t out_parts) {
  const auto load = visit_stored(header.type, []<class Stored>(Stored) {
    return +[](const std::byte* bytes) -> Exact { return number_at<Stored>(bytes); };
  });
  const auto store = visit_dtype(dtype, []<class To>(To) { return &store_as<To>; });
  const std::size_t parts = header.is_complex ? 2 : 1;
  const std::size_t width = header.type.bytes;
  Places places(header);
  std::size_t place = 0;
  std::size_t part = 0;
  std::vector<std::byte> block;
  for (std::size_t left = header.size * parts * width; left > 0; left -= block.size()) {
    block.resize(std::min<std::size_t>(left, 1 << 18));
    read_bytes(in, block);
    for (std::size_t offset = 0; offset < block.size(); offset += width) {
      std::byte* const bytes = &block[offset];
      if (header.is_byte_swapped) std::reverse(bytes, bytes + width);
      if (part == 0) place = places.next();
      if (!store(load(bytes), out, (place * out_parts) + part)) {
        const std::string value = visit_stored(header.type, [&]<class Stored>(Stored) {
          return fmt::format("{}", +number_at<Stored>(bytes));
        });
        throw InputError(fmt::format("its type is {}, and {} cannot hold element {} ({}){}",
                                     name_of(header.type), name_of(dtype), place, value,
                                     is_half_type(dtype) ? ", which is too large" : " exactly"));
      }
      part = (part + 1) & (parts - 1);
    }
  }
}

bool starts_an_array(std::istream& in) try {
  read_npy_header(in);
  return true;
} catch (const InputError&) {
  return false;
}

/// `in` is at the data. Returns whether another array follows them.
bool require_length(const NpyHeader& header, std::istream& in) {
  const std::streamoff start = in.tellg();
  const std::uintmax_t data_bytes = in.seekg(0, std::ios::end).tellg() - start;
  const __uint128_t promised =
      __uint128_t{header.size} * header.type.bytes * (header.is_complex ? 2 : 1);
  const bool has_more = data_bytes > promised &&
                        starts_an_array(in.seekg(start + static_cast<std::streamoff>(promised)));
  if (data_bytes != promised && !has_more) {
    throw InputError(fmt::format(
        "it is {}: its header promises {} bytes of data and {} follow; copy or save it again",
        data_bytes < promised ? "cut short" : "too long", promised, data_bytes));
  }
  if (header.size == 0) throw InputError("its array is empty; at least one element is needed");
  return has_more;
}

template <class Read>
void reading(const fs::path& path, const Read& read) {
  try {
    std::error_code ignored;  // opening it reports the cause
    if (fs::is_directory(path, ignored) || fs::is_other(path, ignored)) {
      throw InputError("it is a folder, pipe or device; give a .npy file");
    }
    std::ifstream in(path, std::ios::binary);
    if (!in) throw InputError(std::generic_category().message(errno) + "; give a .npy file");
    read(in);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

}  // namespace

NpyFile::NpyFile(fs::path path) : path_(std::move(path)) {
  reading(path_, [this](std::istream& in) {
    header_ = read_npy_header(in);
    data_offset_ = in.tellg();
    has_more_arrays_ = require_length(header_, in);
  });
}

void NpyFile::read_as(DType dtype, std::span<std::byte> out, bool is_complex,
                      bool by_columns) const {
  NpyHeader header = header_;
  if (by_columns) {  // which is its transpose in C order
    std::ranges::reverse(header.shape);
    header.is_fortran_order = !header.is_fortran_order;
  }
  const std::size_t parts = is_complex ? 2 : 1;
  const bool is_as_stored = header.type == npy_type_of(dtype) && dtype != DType::bf16 &&
                            header.is_complex == is_complex && !header.is_byte_swapped &&
                            !header.is_fortran_order;
  reading(path_, [&](std::istream& in) {
    in.seekg(data_offset_);
    if (is_as_stored) return read_bytes(in, out.first(header.size * parts * header.type.bytes));
    convert(in, header, dtype, out, parts);
  });
}

void write_npy(const fs::path& path, const NpyHeader& header, std::span<const std::byte> data) {
  write_atomically(
      path, {format_npy_header(header), {reinterpret_cast<const char*>(data.data()), data.size()}});
}

}  // namespace gpubench
