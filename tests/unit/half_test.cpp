#include "gpubench/half.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace gpubench {
namespace {

template <class T>
float with_bits(unsigned bits) {
  return std::bit_cast<T>(static_cast<std::uint16_t>(bits));
}

template <class T>
unsigned bits_for(float value) {
  return std::bit_cast<std::uint16_t>(T(value));
}

template <class T>
void expect_rounding_to_nearest_even() {
  const unsigned last = bits_for<T>(T::greatest);
  for (unsigned bits = 0; bits < last; ++bits) {
    const float low = with_bits<T>(bits);
    const float high = with_bits<T>(bits + 1);
    const float middle = low + ((high - low) / 2);
    ASSERT_EQ(bits_for<T>(-low), bits | 0x8000);
    ASSERT_EQ(bits_for<T>(std::nextafter(middle, low)), bits);
    ASSERT_EQ(bits_for<T>(middle), bits + (bits % 2));
    ASSERT_EQ(bits_for<T>(std::nextafter(middle, high)), bits + 1);
  }
  EXPECT_EQ(with_bits<T>(1), T::least);
  EXPECT_EQ(with_bits<T>(last + 1), INFINITY);
  EXPECT_EQ(bits_for<T>(0x1.fffffep127F), last + 1);
  EXPECT_TRUE(std::isnan(T(NAN)));
}

TEST(Half, RoundsEveryValueToTheNearestWithTiesToEven) {
  expect_rounding_to_nearest_even<Float16>();
  expect_rounding_to_nearest_even<Bfloat16>();
}

TEST(Half, HasTheStandardBits) {
  EXPECT_EQ(with_bits<Float16>(0x3c01), 1 + 0x1p-10F);
  EXPECT_EQ(with_bits<Float16>(0xfbff), -65504);
  EXPECT_EQ(with_bits<Float16>(0x03ff), 1023 * 0x1p-24F);
  EXPECT_EQ(with_bits<Bfloat16>(0x4049), 3.140625F);
}

}  // namespace
}  // namespace gpubench
