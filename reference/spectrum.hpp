// Checks a discrete Fourier transform of any length in the time of reading it, with no FFT.
// The transform of a chirp is another chirp, known in closed form (Gauss's sum). So the spectrum
// weighted by one must equal the signal weighted by the other, and every weight has magnitude 1.
#pragma once

#include <array>
#include <complex>
#include <span>

#include "gpubench/check.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {

template <class T>
class SpectrumCheck {
 public:
  explicit SpectrumCheck(std::span<const std::complex<T>> signal);

  Mismatch operator()(std::span<const std::complex<T>> spectrum) const;

 private:
  std::array<std::complex<Wide<T>>, 2> expected_;
  double tolerance_;
};

}  // namespace gpubench::reference
