#pragma once

#include <complex>
#include <cstddef>
#include <span>

#include "common/fftconv_rules.hpp"
#include "libraries/fftw.hpp"

namespace gpubench::cpu {

/// The length of the scratch array that FftConv needs.
std::size_t fftconv_scratch_size(const fftconv_rules::Blocks& blocks, int threads);

/// The full convolution of two f32 or f64 arrays, through FFTW.
template <class T>
class FftConv {
 public:
  FftConv(const fftconv_rules::Blocks& blocks, std::span<T> scratch, int threads,
          const libraries::FftwPlanner& planner);

  void operator()(std::span<const T> a, std::span<const T> b, std::span<T> out) const;

 private:
  using Complex = std::complex<T>;

  [[nodiscard]] std::span<T> window(int worker) const;
  [[nodiscard]] std::span<Complex> spectrum(int worker) const;
  void transform(std::span<const T> values, std::size_t first, std::size_t lead, int worker,
                 std::span<Complex> to) const;
  void convolve_block(std::span<const T> signal, std::size_t block, int worker,
                      std::span<T> out) const;

  fftconv_rules::Blocks blocks_;
  std::span<T> scratch_;
  int workers_;       ///< that take a block each
  int threads_each_;  ///< 1 if there are several workers
  libraries::FftwPlan<T, Complex> forward_;
  libraries::FftwPlan<Complex, T> backward_;
};

}  // namespace gpubench::cpu
