// The rules of histc that the CPU and GPU code share. The reference states them on its own.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "common/host_device.hpp"

namespace gpubench::histc_rules {

constexpr int byte_values = 256;

/// Both ends are in. Equal ends stand for the data's own range.
template <class T>
struct Range {
  /// A range for bytes may reach beyond 0 to 255.
  using Edge = std::conditional_t<std::is_floating_point_v<T>, T, std::int64_t>;
  Edge min = 0;
  Edge max = 0;
};

template <class T>
GPUBENCH_HOST_DEVICE bool is_given(Range<T> range) {
  return range.min != range.max;
}

/// The range of data with these extremes: a single value gets room on both sides.
template <class T>
GPUBENCH_HOST_DEVICE Range<T> widened(Range<T> extremes) {
  if (is_given(extremes)) return extremes;
  const auto value = extremes.min;
  if constexpr (std::is_floating_point_v<T>) {
    const T infinity = INFINITY;
    return {std::fmin(value - 1, std::nextafter(value, -infinity)),
            std::fmax(value + 1, std::nextafter(value, infinity))};
  } else {
    return {value - 1, value + 1};
  }
}

/// False if an end is not finite, or the formula would overflow.
template <class T>
GPUBENCH_HOST_DEVICE bool is_usable([[maybe_unused]] Range<T> range,
                                    [[maybe_unused]] std::int32_t bins) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite((range.max - range.min) * static_cast<T>(bins));
  } else {
    return true;
  }
}

template <class T>
GPUBENCH_HOST_DEVICE bool contains(Range<T> range, typename Range<T>::Edge value) {
  return value >= range.min && value <= range.max;
}

/// The bin of a value inside the range. The order of the operations decides values at bins' edges.
template <class T>
GPUBENCH_HOST_DEVICE std::int32_t bin_of(typename Range<T>::Edge value, Range<T> range,
                                         std::int32_t bins) {
  using Edge = typename Range<T>::Edge;
  const auto bin = static_cast<std::int32_t>((value - range.min) * static_cast<Edge>(bins) /
                                             (range.max - range.min));
  return bin < bins ? bin : bins - 1;
}

/// Gives the same bins as bin_of(), with five multiply-adds in place of its division.
///
/// Markstein's lemma: if y is 1/b correctly rounded and q is within one ulp of a/b, then
/// fma(fma(-b, q, a), y, q) is a/b correctly rounded. The first refinement brings q within one ulp,
/// and the second is the lemma's. It holds while nothing underflows; a quotient small enough to
/// underflow in a range that suits() accepts is in bin 0 either way.
template <class T>
class FusedBinner {
 public:
  GPUBENCH_HOST_DEVICE static bool suits(Range<T> range) {
    const T width = range.max - range.min;
    return width >= T{0x1p-60} && width <= T{0x1p60};
  }

  GPUBENCH_HOST_DEVICE FusedBinner(Range<T> range, std::int32_t bins)
      : min_(range.min),
        width_(range.max - range.min),
        reciprocal_(1 / width_),
        bins_(static_cast<T>(bins)),
        last_bin_(bins - 1) {}

  GPUBENCH_HOST_DEVICE std::int32_t operator()(T value) const {
    const std::int32_t bin = unclamped(value);
    return bin < last_bin_ ? bin : last_bin_;
  }

  /// One past the last bin, for the upper end of the range.
  GPUBENCH_HOST_DEVICE std::int32_t unclamped(T value) const {
    const T scaled = (value - min_) * bins_;
    T quotient = scaled * reciprocal_;
    quotient = std::fma(std::fma(-width_, quotient, scaled), reciprocal_, quotient);
    quotient = std::fma(std::fma(-width_, quotient, scaled), reciprocal_, quotient);
    return static_cast<std::int32_t>(quotient);
  }

 private:
  T min_;
  T width_;
  T reciprocal_;
  T bins_;
  std::int32_t last_bin_;
};

/// An integer that sorts as its value does, with NaN beyond the infinities. So an integer minimum
/// and maximum find the extremes and cannot miss a NaN.
template <class T>
using Key = std::conditional_t<sizeof(T) <= 4, std::int32_t, std::int64_t>;

template <class T>
constexpr Key<T> largest_key = sizeof(T) <= 4 ? INT32_MAX : INT64_MAX;

template <class T>
GPUBENCH_HOST_DEVICE Key<T> reverse_negatives(Key<T> bits) {
  return bits ^ ((bits >> (8 * sizeof(bits) - 1)) & largest_key<T>);
}

template <class T>
GPUBENCH_HOST_DEVICE Key<T> key_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return value;
  } else {
    Key<T> bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    return reverse_negatives<T>(bits);
  }
}

template <class T>
GPUBENCH_HOST_DEVICE T value_of(Key<T> key) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(key);
  } else {
    const Key<T> bits = reverse_negatives<T>(key);
    T value = 0;
    std::memcpy(&value, &bits, sizeof(T));
    return value;
  }
}

/// The least and greatest keys seen; as constructed, of no values.
template <class T>
struct Extremes {
  Key<T> least = largest_key<T>;
  Key<T> greatest = ~largest_key<T>;
};

template <class T>
GPUBENCH_HOST_DEVICE Extremes<T> merged(Extremes<T> a, Extremes<T> b) {
  return {a.least < b.least ? a.least : b.least, a.greatest > b.greatest ? a.greatest : b.greatest};
}

template <class T>
GPUBENCH_HOST_DEVICE Range<T> range_of(Extremes<T> extremes) {
  return widened(Range<T>{value_of<T>(extremes.least), value_of<T>(extremes.greatest)});
}

}  // namespace gpubench::histc_rules
