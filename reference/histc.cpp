// The rules fix the arithmetic to the input's own type, so a wider one would give other bins.
#include "reference/histc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpubench/dtype.hpp"
#include "gpubench/errors.hpp"

namespace gpubench::reference {
namespace {

constexpr double widest_byte_range = 0x1p31;  // its width times 2^24 bins fits in 64 bits

template <class T>
HistcRange<T> require_finite(HistcRange<T> range, std::size_t bins) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite((range.max - range.min) * static_cast<T>(bins))) {
      throw InputError(fmt::format(
          "range not finite: (max - min) * bins overflows {} for {} to {}; give a narrower min "
          "and max",
          name_of(dtype_of<T>()), range.min, range.max));
    }
  }
  return range;
}

}  // namespace

template <class T>
HistcRange<T> histc_range(double min, double max, std::size_t bins) {
  using Edge = typename HistcRange<T>::Edge;
  if (max < min) {
    throw InputError(fmt::format(
        "max below min: {} is less than {}; give both, or neither for the data's range", max, min));
  }
  if (min == max) return {0, 0};
  if constexpr (std::is_integral_v<T>) {
    if (min != std::trunc(min) || max != std::trunc(max) ||
        std::max(-min, max) > widest_byte_range) {
      throw InputError(fmt::format(
          "u8 is binned in integers: min and max must be whole numbers within 2^31, not {} and {}",
          min, max));
    }
  }
  const HistcRange<T> range{static_cast<Edge>(min), static_cast<Edge>(max)};
  require_finite(range, bins);
  if (range.min == range.max) {
    throw InputError(
        fmt::format("min {} and max {} are one value in f32; use f64 or a wider range", min, max));
  }
  return range;
}

template <class T>
HistcRange<T> histc_range(std::span<const T> values, HistcRange<T> given, std::size_t bins) {
  if (given.min != given.max) return given;
  HistcRange<T> range{values[0], values[0]};
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!std::isfinite(values[k])) {
      throw InputError(fmt::format(
          "range not finite: element {} is {}; give --param=min=... and --param=max=... to ignore "
          "such values",
          k, values[k]));
    }
    if (values[k] < range.min) range.min = values[k];
    if (values[k] > range.max) range.max = values[k];
  }
  if (range.min != range.max) return require_finite(range, bins);

  const auto only = range.min;
  range = {only - 1, only + 1};
  if constexpr (std::is_floating_point_v<T>) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    range.min = std::min(range.min, std::nextafter(only, -infinity));
    range.max = std::max(range.max, std::nextafter(only, infinity));
  }
  return require_finite(range, bins);
}

template <class T>
std::vector<std::int64_t> histc(std::span<const T> values, HistcRange<T> given, std::size_t bins) {
  using Edge = typename HistcRange<T>::Edge;
  const HistcRange<T> range = histc_range(values, given, bins);
  std::vector<std::int64_t> counts(bins);
#pragma omp parallel if (values.size() > 1000 * bins)
  {
    std::vector<std::int64_t> mine(bins);
#pragma omp for nowait
    for (const Edge value : values) {
      if (value >= range.min && value <= range.max) {
        const Edge position =
            (value - range.min) * static_cast<Edge>(bins) / (range.max - range.min);
        ++mine[std::min(static_cast<std::size_t>(position), bins - 1)];
      }
    }
#pragma omp critical
    for (std::size_t bin = 0; bin < bins; ++bin) counts[bin] += mine[bin];
  }
  return counts;
}

#define GPUBENCH_INSTANTIATE(T)                                                       \
  template HistcRange<T> histc_range<T>(double, double, std::size_t);                 \
  template HistcRange<T> histc_range(std::span<const T>, HistcRange<T>, std::size_t); \
  template std::vector<std::int64_t> histc(std::span<const T>, HistcRange<T>, std::size_t);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
GPUBENCH_INSTANTIATE(std::uint8_t)
#undef GPUBENCH_INSTANTIATE

}  // namespace gpubench::reference
