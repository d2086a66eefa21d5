#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gpubench/half.hpp"

namespace gpubench {

// Each type of an array's elements, with its name and the C++ type that it stands for. A `record`
// is any struct, which the harness sees as bytes.
#define GPUBENCH_DTYPES(EACH)          \
  EACH(f32, "f32", float)              \
  EACH(f64, "f64", double)             \
  EACH(i32, "i32", std::int32_t)       \
  EACH(i64, "i64", std::int64_t)       \
  EACH(u8, "u8", std::uint8_t)         \
  EACH(i8, "i8", std::int8_t)          \
  EACH(i16, "i16", std::int16_t)       \
  EACH(u16, "u16", std::uint16_t)      \
  EACH(u32, "u32", std::uint32_t)      \
  EACH(u64, "u64", std::uint64_t)      \
  EACH(record, "struct", std::uint8_t) \
  EACH(f16, "f16", Float16)            \
  EACH(bf16, "bf16", Bfloat16)

#define GPUBENCH_DTYPE_ID(id, name, Type) id,
enum class DType : std::uint8_t { GPUBENCH_DTYPES(GPUBENCH_DTYPE_ID) };

#define GPUBENCH_DTYPE_VALUE(id, name, Type) DType::id,
inline constexpr std::array all_dtypes{GPUBENCH_DTYPES(GPUBENCH_DTYPE_VALUE)};

constexpr std::string_view name_of(DType dtype) {
#define GPUBENCH_DTYPE_NAME(id, name, Type) name,
  return std::array{GPUBENCH_DTYPES(GPUBENCH_DTYPE_NAME)}.at(static_cast<std::size_t>(dtype));
}

/// Calls `visitor(T{})` with the C++ type that `dtype` stands for.
template <class Visitor>
constexpr auto visit_dtype(DType dtype, const Visitor& visitor) {
#define GPUBENCH_DTYPE_VISIT(id, name, Type) \
  if (dtype == DType::id) return visitor(std::type_identity_t<Type>{});
  GPUBENCH_DTYPES(GPUBENCH_DTYPE_VISIT)
  return visitor(std::uint8_t{});
}

constexpr std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto zero) { return sizeof(zero); });
}

constexpr bool is_half_type(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) { return is_half<T>; });
}

template <class T>
consteval DType dtype_of() {
  using Plain = std::remove_cv_t<T>;
  constexpr bool is_record = (std::is_class_v<Plain> || std::is_enum_v<Plain>) &&
                             std::is_trivially_copyable_v<Plain> && alignof(Plain) <= 64;
  constexpr bool is_number =
      std::is_arithmetic_v<Plain> && !std::is_same_v<Plain, bool> && sizeof(Plain) <= 8;
  static_assert(is_record || is_number,
                "gpubench: a buffer holds float, double, an integer of up to 64 bits (for bool, "
                "use std::uint8_t), or a trivially copyable struct");
  const auto is_t = []<class Number>(Number) {
    if (is_half<Number>) return std::is_same_v<Number, Plain>;
    return is_number && sizeof(Number) == sizeof(Plain) &&
           std::is_integral_v<Number> == std::is_integral_v<Plain> &&
           std::is_signed_v<Number> == std::is_signed_v<Plain>;
  };
  for (const DType dtype : all_dtypes) {
    if (visit_dtype(dtype, is_t)) return dtype;
  }
  return DType::record;
}

/// A complex number is two parts of a real type, whose DType it has.
template <class T>
struct PartsOf {
  using Real = T;
  static constexpr bool is_complex = false;
};

template <class T>
struct PartsOf<std::complex<T>> {
  using Real = T;
  static constexpr bool is_complex = true;
};

}  // namespace gpubench
