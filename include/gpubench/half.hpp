// The two 16-bit floats, for storage. Their bits are those of CUDA's __half and __nv_bfloat16.
#pragma once

#include <bit>
#include <cstdint>

namespace gpubench {

/// It converts to float exactly, and from float to the nearest, with ties to even.
template <int FractionBits>
class Half {
 public:
  /// The gap between 1 and the next value; the least positive value; and the greatest.
  static constexpr float epsilon = 1.0F / (1 << FractionBits);
  static constexpr float least = FractionBits == 10 ? 0x1p-24F : 0x1p-133F;
  static constexpr float greatest = FractionBits == 10 ? 0x1.ffcp15F : 0x1.fep127F;

  Half() = default;

  explicit Half(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = all & 0x7fffffff;
    const std::uint32_t tie_to_even = (1U << (dropped - 1)) - 1 + ((magnitude >> dropped) & 1);
    std::uint32_t kept = (magnitude - rebias + tie_to_even) >> dropped;
    if (rebias != 0 && magnitude < std::bit_cast<std::uint32_t>(least / epsilon)) {
      kept = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + subnormals) -
             std::bit_cast<std::uint32_t>(subnormals);
    }
    kept = kept < infinity ? kept : infinity;
    if (magnitude > 0x7f800000) kept = 0x7fff;
    bits_ = static_cast<std::uint16_t>(((all >> 16) & 0x8000) | kept);
  }

  // NOLINTNEXTLINE(google-explicit-constructor): as float widens to double
  operator float() const {
    const std::uint32_t magnitude = bits_ & 0x7fffU;
    std::uint32_t wide = (magnitude << dropped) + rebias;
    if (rebias != 0 && magnitude < (1U << FractionBits))
      wide = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * least);
    if (magnitude >= infinity) wide |= 0x7f800000;
    return std::bit_cast<float>(wide | ((bits_ & 0x8000U) << 16));
  }

 private:
  static constexpr int dropped = 23 - FractionBits;
  static constexpr std::uint32_t rebias = (128U - (1U << (14 - FractionBits))) << 23;
  static constexpr std::uint32_t infinity = 0x8000 - (1 << FractionBits);
  /// A float of this size counts in steps of `least`, so adding it does the rounding.
  static constexpr float subnormals = least * 0x1p23F;

  std::uint16_t bits_;
};

using Float16 = Half<10>;
using Bfloat16 = Half<7>;

template <class T>
inline constexpr bool is_half = false;
template <int FractionBits>
inline constexpr bool is_half<Half<FractionBits>> = true;

}  // namespace gpubench
