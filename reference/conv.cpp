#include "reference/conv.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "reference/fft.hpp"

namespace gpubench::reference {
namespace {

constexpr double most_plain_products = 3e8;
constexpr std::size_t most_plain_taps = 32;  // a transform saves nothing below this
constexpr double transform_epsilons = 8;

template <class T>
void by_plain_sums(const ConvPlan& plan, std::span<const T> signal, std::span<const T> taps,
                   std::vector<Approximately>& out) {
#pragma omp parallel for
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::size_t begin = i < signal.size() ? 0 : i - signal.size() + 1;
    const std::size_t end = std::min(i + 1, taps.size());
    Wide<T> sum = 0;
    Wide<T> magnitude = 0;
    for (std::size_t j = begin; j < end; ++j) {
      const Wide<T> term = static_cast<Wide<T>>(taps[j]) * signal[i - j];
      sum += term;
      magnitude += std::abs(term);
    }
    out[i] = {static_cast<double>(sum), sum_tolerance<T>(plan.errors, end - begin, magnitude)};
  }
}

/// Overlap-save: each block of outputs comes from one transform of its window of signal.
template <class T>
class Transformer {
  using Complex = typename Fft<Wide<T>>::Complex;

 public:
  Transformer(const ConvPlan& plan, std::span<const T> signal, std::span<const T> taps)
      : plan_(plan),
        signal_(signal),
        tap_count_(taps.size()),
        tap_energy_(sum_of_squares(taps)),
        fft_(plan.transform_size),
        spectrum_(taps.begin(), taps.end()) {
    spectrum_.resize(plan.transform_size);
    fft_.forward(spectrum_);
  }

  [[nodiscard]] std::size_t block_size() const { return spectrum_.size() - (tap_count_ - 1); }

  void compute_block(std::size_t first, std::vector<Approximately>& out) const {
    const std::size_t size = spectrum_.size();
    const std::size_t lead = tap_count_ - 1;
    std::vector<Complex> window(size);
    std::vector<Wide<T>> energy_before(size + 1);
    for (std::size_t k = 0; k < size; ++k) {
      const bool inside = first + k >= lead && first + k - lead < signal_.size();
      const Wide<T> value = inside ? signal_[first + k - lead] : 0;
      window[k] = value;
      energy_before[k + 1] = energy_before[k] + (value * value);
    }
    fft_.forward(window);
    for (std::size_t k = 0; k < size; ++k) window[k] *= spectrum_[k];
    fft_.backward(window);

    constexpr Wide<T> wide_epsilon = std::numeric_limits<Wide<T>>::epsilon();
    const Wide<T> all_energy = energy_before[size];
    const auto own_error = static_cast<double>(transform_epsilons * wide_epsilon *
                                               std::sqrt(all_energy * tap_energy_));
    for (std::size_t k = 0; k < block_size() && first + k < out.size(); ++k) {
      // Cauchy-Schwarz bounds the terms' magnitudes. The last part covers the subtraction's error.
      const Wide<T> energy =
          energy_before[k + tap_count_] - energy_before[k] + (wide_epsilon * all_energy);
      out[first + k] = {
          static_cast<double>(window[k + lead].real() / size),
          sum_tolerance<T>(plan_.errors, tap_count_, std::sqrt(energy * tap_energy_)) + own_error};
    }
  }

 private:
  ConvPlan plan_;
  std::span<const T> signal_;
  std::size_t tap_count_;
  Wide<T> tap_energy_;
  Fft<Wide<T>> fft_;
  std::vector<Complex> spectrum_;
};

}  // namespace

ConvPlan plan_conv(std::size_t a_size, std::size_t b_size, bool is_user_data) {
  const std::size_t shorter = std::min(a_size, b_size);
  const std::size_t outputs = a_size + b_size - 1;
  ConvPlan plan{.errors = errors_for(is_user_data),
                .memory_bytes = static_cast<double>(outputs) * sizeof(Approximately)};
  if (shorter > most_plain_taps &&
      static_cast<double>(a_size) * static_cast<double>(b_size) > most_plain_products) {
    plan.transform_size = std::bit_ceil(2 * shorter);
    // The roots and the taps' spectrum take as much as one block in progress does.
    const std::size_t blocks = (outputs / (plan.transform_size - shorter + 1)) + 1;
    const auto at_once = static_cast<double>(std::min<std::size_t>(blocks, omp_get_max_threads()));
    plan.memory_bytes +=
        (at_once + 1) * 3 * sizeof(long double) * static_cast<double>(plan.transform_size);
  }
  return plan;
}

std::string describe(const ConvPlan& plan) {
  return fmt::format("every output is within {} of {} in higher precision", describe(plan.errors),
                     plan.transform_size == 0 ? "a plain sum" : "an FFT convolution");
}

template <class T>
std::vector<Approximately> conv(const ConvPlan& plan, std::span<const T> a, std::span<const T> b) {
  if (a.size() < b.size()) std::swap(a, b);
  std::vector<Approximately> out(a.size() + b.size() - 1);
  if (plan.transform_size == 0) {
    by_plain_sums(plan, a, b, out);
  } else {
    const Transformer<T> transformer(plan, a, b);
    const std::size_t step = transformer.block_size();
#pragma omp parallel for
    for (std::size_t first = 0; first < out.size(); first += step) {
      transformer.compute_block(first, out);
    }
  }
  if (plan.errors == Errors::worst_case) cap_worst_case<T>(b.size(), out);
  return out;
}

template <class T>
std::vector<Approximately> conv_by_fft(const ConvPlan& plan, std::size_t length,
                                       std::span<const T> a, std::span<const T> b) {
  if (a.size() < b.size()) std::swap(a, b);
  const Wide<T> largest = largest_magnitude(a, "the longer input");
  const Wide<T> window_energy = std::min(sum_of_squares(a), largest * largest * length);
  const double tolerance =
      sum_tolerance<T>(Errors::cancel, length, std::sqrt(window_energy * sum_of_squares(b)));
  auto out = conv(plan, a, b);
  for (Approximately& one : out) one.tolerance = std::max(one.tolerance, tolerance);
  return out;
}

template std::vector<Approximately> conv_by_fft(const ConvPlan&, std::size_t,
                                                std::span<const float>, std::span<const float>);
template std::vector<Approximately> conv_by_fft(const ConvPlan&, std::size_t,
                                                std::span<const double>, std::span<const double>);
template std::vector<Approximately> conv(const ConvPlan&, std::span<const float>,
                                         std::span<const float>);
template std::vector<Approximately> conv(const ConvPlan&, std::span<const double>,
                                         std::span<const double>);

}  // namespace gpubench::reference
