// All the windows go through cuFFT as one batch, with the taps as its last member.
#include "kernels/fftconv.hpp"

#include <complex>
#include <utility>

#include "kernels/launch.cuh"
#include "libraries/cufft.hpp"

namespace gpubench::kernels {
namespace {

using fftconv_rules::Blocks;

constexpr int fftconv_threads = 256;
constexpr int each = 4;  // elements for a thread

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T real;
  T imaginary;
};

/// Rows of `length` elements, each cut into tiles. A block takes one tile.
class Tiles {
 public:
  explicit Tiles(std::size_t length)
      : length_(length), in_a_row_(divide_up(length, fftconv_threads * each)) {}

  [[nodiscard]] std::size_t blocks_for(std::size_t rows) const { return rows * in_a_row_; }

  /// Calls `write(row, k, read(row, k))` on this thread's places, with all the reads first.
  template <class Read, class Write>
  __device__ void copy(Read read, Write write) const {
    const std::size_t row = blockIdx.x / in_a_row_;
    const std::size_t first =
        (std::size_t{blockIdx.x % in_a_row_} * fftconv_threads * each) + threadIdx.x;
    decltype(read(0, 0)) values[each];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (first + (k * fftconv_threads) < length_)
        values[k] = read(row, first + (k * fftconv_threads));
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (first + (k * fftconv_threads) < length_)
        write(row, first + (k * fftconv_threads), values[k]);
    }
  }

 private:
  std::size_t length_;
  unsigned in_a_row_;
};

template <class T>
__global__ void __launch_bounds__(fftconv_threads)
    cut_windows(Tiles tiles, Blocks blocks, const T* signal, std::size_t size, const T* taps,
                std::size_t tap_count, T* windows) {
  tiles.copy(
      [&](std::size_t row, std::size_t k) -> T {
        if (row == blocks.count) return k < tap_count ? taps[k] : 0;
        const std::size_t index = (row * blocks.step) + k - blocks.lead;  // huge before the start
        return index < size ? signal[index] : 0;
      },
      [&](std::size_t row, std::size_t k, T value) { windows[(row * blocks.length) + k] = value; });
}

template <class T>
__global__ void __launch_bounds__(fftconv_threads)
    multiply(Tiles tiles, Blocks blocks, T scale, Complex<T>* spectra) {
  const std::size_t length = spectrum_length(blocks);
  tiles.copy(
      [&](std::size_t row, std::size_t k) {
        const Complex<T> x = spectra[(row * length) + k];
        const Complex<T> y = spectra[(blocks.count * length) + k];
        return Complex<T>{((x.real * y.real) - (x.imaginary * y.imaginary)) * scale,
                          ((x.real * y.imaginary) + (x.imaginary * y.real)) * scale};
      },
      [&](std::size_t row, std::size_t k, Complex<T> value) {
        spectra[(row * length) + k] = value;
      });
}

template <class T>
__global__ void __launch_bounds__(fftconv_threads)
    join_results(Tiles tiles, Blocks blocks, const T* windows, T* out, std::size_t size) {
  tiles.copy([&](std::size_t row,
                 std::size_t k) { return windows[(row * blocks.length) + blocks.lead + k]; },
             [&](std::size_t row, std::size_t k, T value) {
               if ((row * blocks.step) + k < size) out[(row * blocks.step) + k] = value;
             });
}

}  // namespace

template <class T>
Call prepare_fftconv(const Blocks& blocks, std::span<const T> a, std::span<const T> b,
                     std::span<T> out, Context& context) {
  if (a.size() < b.size()) std::swap(a, b);
  const std::size_t rows = blocks.count + 1;
  T* const windows = context.scratch<T>(rows * blocks.length).data();
  auto* const spectra = context.scratch<std::complex<T>>(rows * spectrum_length(blocks)).data();
  const auto plans = context.plan([&](double) {
    return std::pair(
        libraries::CufftPlan<T, std::complex<T>>(blocks.length, rows, context),
        libraries::CufftPlan<std::complex<T>, T>(blocks.length, blocks.count, context));
  });
  return [=, stream = context.stream()] {
    const Tiles of_windows(blocks.length);
    const Tiles of_spectra(spectrum_length(blocks));
    const Tiles of_results(blocks.step);
    cut_windows<<<of_windows.blocks_for(rows), fftconv_threads, 0, stream>>>(
        of_windows, blocks, a.data(), a.size(), b.data(), b.size(), windows);
    plans.first(windows, spectra);
    multiply<<<of_spectra.blocks_for(blocks.count), fftconv_threads, 0, stream>>>(
        of_spectra, blocks, 1 / static_cast<T>(blocks.length),
        reinterpret_cast<Complex<T>*>(spectra));
    plans.second(spectra, windows);
    join_results<<<of_results.blocks_for(blocks.count), fftconv_threads, 0, stream>>>(
        of_results, blocks, windows, out.data(), out.size());
    cuda_check(cudaGetLastError(), "launching fftconv");
  };
}

template Call prepare_fftconv(const Blocks&, std::span<const float>, std::span<const float>,
                              std::span<float>, Context&);
template Call prepare_fftconv(const Blocks&, std::span<const double>, std::span<const double>,
                              std::span<double>, Context&);

}  // namespace gpubench::kernels
