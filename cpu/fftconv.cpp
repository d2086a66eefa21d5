// Threads take whole blocks where there are enough, and otherwise share each transform.
#include "cpu/fftconv.hpp"

#include <omp.h>

#include <algorithm>

#include "gpubench/share.hpp"
#include "gpubench/simd.hpp"

namespace gpubench::cpu {
namespace {

using fftconv_rules::Blocks;

constexpr std::size_t shortest_shared_transform = 1 << 15;

int workers_for(const Blocks& blocks, int threads) {
  const bool fills_threads = 2 * blocks.count > static_cast<std::size_t>(threads);
  return blocks.length < shortest_shared_transform || (fills_threads && blocks.count > 1)
             ? static_cast<int>(std::min<std::size_t>(blocks.count, threads))
             : 1;
}

/// Elements set aside for a window, or for its spectrum.
std::size_t slot_size(const Blocks& blocks) { return blocks.length + 16; }

/// Calls `work` on parts of [0, count), without forking for one thread.
template <class Work>
void in_parts(std::size_t count, int threads, const Work& work) {
  if (threads == 1) return work(Part{0, count});
#pragma omp parallel num_threads(threads)
  work(my_part(count));
}

/// Spelled out, since std::complex's product also rescues infinities, which is not vectorised.
template <class T>
void multiply(std::complex<T>* values, const std::complex<T>* by, T scale, Part part) {
  T* const x = reinterpret_cast<T*>(values);
  const T* const y = reinterpret_cast<const T*>(by);
  with_simd([=](auto) GPUBENCH_INLINE {
#pragma omp simd
    for (std::size_t k = part.begin; k < part.end; ++k) {
      const T real = (x[2 * k] * y[2 * k]) - (x[(2 * k) + 1] * y[(2 * k) + 1]);
      const T imaginary = (x[2 * k] * y[(2 * k) + 1]) + (x[(2 * k) + 1] * y[2 * k]);
      x[2 * k] = real * scale;
      x[(2 * k) + 1] = imaginary * scale;
    }
  });
}

}  // namespace

// The scratch holds a spectrum and a window for each worker, and then the taps' spectrum.
std::size_t fftconv_scratch_size(const Blocks& blocks, int threads) {
  return ((2 * workers_for(blocks, threads)) + 1) * slot_size(blocks);
}

template <class T>
std::span<T> FftConv<T>::window(int worker) const {
  return scratch_.subspan(((2 * worker) + 1) * slot_size(blocks_), blocks_.length);
}

template <class T>
std::span<std::complex<T>> FftConv<T>::spectrum(int worker) const {
  return {reinterpret_cast<Complex*>(&scratch_[2 * worker * slot_size(blocks_)]),
          spectrum_length(blocks_)};
}

template <class T>
FftConv<T>::FftConv(const Blocks& blocks, std::span<T> scratch, int threads,
                    const libraries::FftwPlanner& planner)
    : blocks_(blocks),
      scratch_(scratch),
      workers_(workers_for(blocks, threads)),
      threads_each_(workers_ > 1 || blocks.length < shortest_shared_transform ? 1 : threads),
      forward_(window(0), spectrum(0), threads_each_, planner),
      backward_(spectrum(0), window(0), threads_each_, planner) {}

/// Of the window that begins at values[first - lead], with zeros beyond their ends.
template <class T>
void FftConv<T>::transform(std::span<const T> values, std::size_t first, std::size_t lead,
                           int worker, std::span<Complex> to) const {
  T* const padded = window(worker).data();
  in_parts(blocks_.length, threads_each_, [&](Part part) {
    const auto place_of = [&](std::size_t index) {
      return std::clamp(std::max(index + lead, first) - first, part.begin, part.end);
    };
    const std::size_t begin = place_of(0);
    const std::size_t end = place_of(values.size());
    std::fill(padded + part.begin, padded + begin, 0);
    if (begin < end) std::copy_n(&values[first + begin - lead], end - begin, padded + begin);
    std::fill(padded + end, padded + part.end, 0);
  });
  forward_(padded, to.data());
}

template <class T>
void FftConv<T>::convolve_block(std::span<const T> signal, std::size_t block, int worker,
                                std::span<T> out) const {
  const std::size_t first = block * blocks_.step;
  const std::span<Complex> product = spectrum(worker);
  transform(signal, first, blocks_.lead, worker, product);
  in_parts(product.size(), threads_each_, [&](Part part) {
    multiply(product.data(), spectrum(workers_).data(), 1 / static_cast<T>(blocks_.length), part);
  });
  backward_(product.data(), window(worker).data());
  const T* const results = window(worker).data() + blocks_.lead;
  in_parts(std::min(blocks_.step, out.size() - first), threads_each_, [&](Part part) {
    std::copy(results + part.begin, results + part.end, out.data() + first + part.begin);
  });
}

template <class T>
void FftConv<T>::operator()(std::span<const T> a, std::span<const T> b, std::span<T> out) const {
  if (a.size() < b.size()) std::swap(a, b);
  transform(b, 0, 0, 0, spectrum(workers_));
  in_parts(blocks_.count, workers_, [&](Part part) {
    for (std::size_t block = part.begin; block < part.end; ++block) {
      convolve_block(a, block, omp_get_thread_num(), out);
    }
  });
}

template class FftConv<float>;
template class FftConv<double>;

}  // namespace gpubench::cpu
