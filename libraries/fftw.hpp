// Fourier transforms, by FFTW or by MKL, which has the same interface.
#pragma once

#include <algorithm>
#include <chrono>
#include <complex>
#include <memory>
#include <span>
#include <string>

#include "gpubench/library.hpp"
#include "gpubench/param.hpp"
#include "libraries/found.hpp"

namespace gpubench::libraries {

LibraryReport load_fftw();

inline constexpr Library fftw{
    .name = "fftw",
    .install = found::fftw.empty() ? "MKL if gpubench came from pip (pip install mkl), or else "
                                     "install libfftw3-dev and build again"
                                   : "libfftw3-dev",
    .is_built = true,
    .load = load_fftw};

inline Param fftw_planner_param() {
  return {.name = "planner",
          .help = "how hard FFTW looks for a fast plan",
          .default_value = "measure",
          .choices = {"estimate", "measure", "patient"}};
}

/// About the most complex numbers that a plan of this length holds, going by FFTW 3.3.10: a table
/// as long as the transform, and for a prime factor, several as long as that, some for each thread.
inline std::size_t fftw_plan_elements(std::size_t length, int threads) {
  constexpr std::size_t largest_divisor = 100'000;  // enough for any length that fits in memory
  std::size_t prime = length;
  for (std::size_t divisor = 2; divisor <= largest_divisor && divisor * divisor <= prime;
       ++divisor) {
    while (prime > divisor && prime % divisor == 0) prime /= divisor;
  }
  return length + (length / 4) +
         (prime * (4 + (3 * std::min<std::size_t>(threads, length / prime))));
}

/// One search, for one plan or several. It starts with no wisdom.
class FftwPlanner {
 public:
  /// `rigour` is a value of fftw_planner_param().
  FftwPlanner(const std::string& rigour, double seconds);

  [[nodiscard]] unsigned flags() const { return flags_; }
  [[nodiscard]] double seconds_left() const;

 private:
  unsigned flags_;
  double seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// An unscaled transform, out of place, in f32 or f64. It runs forward unless it goes from complex
/// to real, which also overwrites its input. A real signal of n has a spectrum of n / 2 + 1.
template <class In, class Out>
class FftwPlan {
 public:
  /// Planning overwrites both arrays. A short transform that was planned before keeps that plan.
  /// They hold `count` signals, end to end.
  FftwPlan(std::span<In> in, std::span<Out> out, int threads, const FftwPlanner& planner,
           std::size_t count = 1);

  /// On any arrays that begin on a cache line. Several threads may call it at once.
  void operator()(const In* in, Out* out) const {
    if (use_threads_ == nullptr) return execute_(plan_.get(), in, out);
    const int before = use_threads_(threads_);
    execute_(plan_.get(), in, out);
    use_threads_(before);
  }

  bool operator==(const FftwPlan&) const = default;

 private:
  std::shared_ptr<void> plan_;
  void (*execute_)(void*, const In*, Out*) = nullptr;
  int (*use_threads_)(int) = nullptr;  ///< MKL's, for the calling thread
  int threads_;
};

}  // namespace gpubench::libraries
