#include "reference/spectrum.hpp"

#include <fmt/format.h>

#include <bit>
#include <numbers>
#include <vector>

#include "gpubench/share.hpp"

namespace gpubench::reference {
namespace {

using Big = __uint128_t;

constexpr double epsilons_a_stage = 2;

/// The sum of values[k] * exp(2 pi i (a k^2 + b k + c) / period). The phase is exact, in integers.
template <class T>
std::complex<Wide<T>> chirped_sum(std::span<const std::complex<T>> values, Big a, Big b, Big c,
                                  std::size_t period) {
  using Complex = std::complex<Wide<T>>;
  // A root is the product of two from short tables.
  const auto fine_bits = static_cast<int>(std::bit_width(period) / 2);
  const auto roots = [&](std::size_t count, int shift) {
    std::vector<Complex> table(count);
    for (std::size_t k = 0; k < count; ++k) {
      table[k] = std::polar<Wide<T>>(1, 2 * std::numbers::pi_v<Wide<T>> * (k << shift) / period);
    }
    return table;
  };
  const auto fine = roots(std::size_t{1} << fine_bits, 0);
  const auto coarse = roots((period >> fine_bits) + 1, fine_bits);
  const auto plus = [period](std::size_t x, std::size_t y) {
    return x + y - (x + y < period ? 0 : period);
  };

  Complex total;
#pragma omp parallel if (values.size() > 4096)
  {
    const Part part = my_part(values.size());
    const Big first = part.begin;
    auto phase = static_cast<std::size_t>(((((a * first) + b) % period * first) + c) % period);
    auto rise = static_cast<std::size_t>(((a * ((2 * first) + 1)) + b) % period);
    const auto bend = static_cast<std::size_t>(2 * a % period);
    Complex sum;
    for (std::size_t k = part.begin; k < part.end; ++k) {
      sum += Complex(values[k]) * (coarse[phase >> fine_bits] * fine[phase & (fine.size() - 1)]);
      phase = plus(phase, rise);
      rise = plus(rise, bend);
    }
#pragma omp critical
    total += sum;
  }
  return total;
}

/// The chirps are exp(i pi (k^2 + slope k) / n). n + slope must be even. The two slopes differ, and
/// are not 0, or a spectrum in reverse would pass.
Big slope_of(std::size_t probe, std::size_t n) {
  return (n % 2) + (2 * (probe == 0 ? 1 : (n / 3) + 2));
}

}  // namespace

template <class T>
SpectrumCheck<T>::SpectrumCheck(std::span<const std::complex<T>> signal) {
  const std::size_t n = signal.size();
  const std::size_t period = 8 * n;
  const Wide<T> root_n = std::sqrt(static_cast<Wide<T>>(n));
  for (std::size_t probe = 0; probe < expected_.size(); ++probe) {
    // The chirp's transform at j is sqrt(n) exp(i pi (n - (slope - 2 j)^2) / (4 n)).
    const Big slope = slope_of(probe, n);
    expected_.at(probe) = root_n * chirped_sum(signal, period - 4, 4 * slope,
                                               n + period - (slope * slope % period), period);
  }
  const Wide<T> spectrum_norm =
      root_n *
      std::sqrt(sum_of_squares(std::span(reinterpret_cast<const T*>(signal.data()), 2 * n)));
  using Limits = std::numeric_limits<T>;
  tolerance_ = static_cast<double>(epsilons_a_stage * (std::bit_width(n) + 1) *
                                   ((Limits::epsilon() * spectrum_norm) + (n * Limits::min())));
}

template <class T>
Mismatch SpectrumCheck<T>::operator()(std::span<const std::complex<T>> spectrum) const {
  const std::size_t n = spectrum.size();
  for (std::size_t probe = 0; probe < expected_.size(); ++probe) {
    const auto got = chirped_sum(spectrum, 1, slope_of(probe, n), 0, 2 * n);
    const auto error = static_cast<double>(std::abs(got - expected_.at(probe)));
    if (error <= tolerance_) continue;
    return fmt::format(
        "a weighted sum of the spectrum is off by {:.3g}, and rounding explains {:.3g}", error,
        tolerance_);
  }
  return std::nullopt;
}

template class SpectrumCheck<float>;
template class SpectrumCheck<double>;

}  // namespace gpubench::reference
