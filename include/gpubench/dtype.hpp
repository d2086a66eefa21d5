#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace gpubench {

/// The type of an array's elements.
enum class DType : std::uint8_t { f32, f64, i32, i64, u8 };

inline constexpr std::array all_dtypes{DType::f32, DType::f64, DType::i32, DType::i64, DType::u8};

/// Calls `visitor(T{})` with the C++ type that `dtype` stands for.
template <class Visitor>
constexpr auto visit_dtype(DType dtype, const Visitor& visitor) {
  switch (dtype) {
    case DType::f32: return visitor(float{});
    case DType::f64: return visitor(double{});
    case DType::i32: return visitor(std::int32_t{});
    case DType::i64: return visitor(std::int64_t{});
    case DType::u8: break;
  }
  return visitor(std::uint8_t{});
}

/// Does not compile for a type that has no DType.
template <class T>
consteval DType dtype_of() {
  std::size_t index = 0;
  const auto is_t = [](auto zero) { return std::is_same_v<decltype(zero), std::remove_cv_t<T>>; };
  while (!visit_dtype(all_dtypes.at(index), is_t)) ++index;
  return all_dtypes.at(index);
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

constexpr std::string_view name_of(DType dtype) {
  constexpr std::array<std::string_view, all_dtypes.size()> names{"f32", "f64", "i32", "i64", "u8"};
  return names.at(static_cast<std::size_t>(dtype));
}

constexpr std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto zero) { return sizeof(zero); });
}

}  // namespace gpubench
