// The shorter input serves as the taps. From a thread for each output (naive.cu) to this:
//  1. A block stages its signal and a chunk of taps in shared memory, zeros beyond the ends
//     (conv_kernel.cuh).
//  2. It keeps a tile of sums in registers, fed by few shared loads (conv_tiles.cuh, and
//     conv_tensor_tiles.cuh on a GPU with fast FP64 tensor cores).
//  3. Long taps are cut into segments whose blocks add to the output. Every block then costs the
//     same, the GPU stays full to the end, and the caller can bound a launch by counting blocks.
#include "kernels/conv.hpp"

#include <algorithm>

#include "kernels/conv_kernel.cuh"
#include "kernels/conv_tensor_tiles.cuh"

namespace gpubench::kernels {
namespace {

using conv_kernel::convolve;
using conv_kernel::Job;
using conv_tiles::tap_step;
using conv_tiles::TensorTile;

template <class T>
using WideTile = conv_tiles::FmaTile<T, sizeof(T) == 4 ? 5 : 7>;
template <class T>
using NarrowTile = conv_tiles::FmaTile<T, 1>;  // for inputs too small to fill the GPU otherwise

constexpr std::size_t longest_segment = 8192;
constexpr std::size_t shortest_segment = 256;

template <class T>
constexpr std::size_t fewest_tensor_taps = sizeof(T) == 8 ? 32 : 48;  // below, memory binds anyway

/// Only Hopper's FP64 tensor cores are known to keep up with its f32 units.
template <class T>
bool gains_from_tensor_cores(std::size_t tap_count) {
  return tap_count >= fewest_tensor_taps<T> &&
         (sizeof(T) == 8 || device_attribute(cudaDevAttrComputeCapabilityMajor) == 9) &&
         f64_tensor::is_available(convolve<T, TensorTile<T>>);
}

template <class T>
struct Kernel {
  void (*function)(Job<T>);
  std::size_t outputs;
  std::size_t extra_taps;
};

template <class T, class Tile>
Kernel<T> kernel_with() {
  return {convolve<T, Tile>, Tile::size, Tile::extra_taps};
}

template <class T>
Kernel<T> kernel_for(ConvTile tile) {
  if (tile == ConvTile::tensor) return kernel_with<T, TensorTile<T>>();
  return tile == ConvTile::narrow ? kernel_with<T, NarrowTile<T>>() : kernel_with<T, WideTile<T>>();
}

/// Into segments of equal length, none above `longest`.
template <class T>
ConvPlan cut(std::size_t signal_size, std::size_t tap_count, ConvTile tile, std::size_t longest) {
  const Kernel<T> kernel = kernel_for<T>(tile);
  const std::size_t all_taps = tap_count + kernel.extra_taps;
  const std::size_t even_share =
      divide_up(all_taps, divide_up(all_taps, longest + kernel.extra_taps));
  const std::size_t unit = even_share == all_taps ? tap_step : shortest_segment;
  const std::size_t segment_taps = divide_up(even_share, unit) * unit;
  const std::size_t tiles = divide_up(signal_size + segment_taps - 1, kernel.outputs);
  return {.tile = tile,
          .segment_taps = segment_taps,
          .tiles = tiles,
          .pieces = tiles * divide_up(all_taps, segment_taps)};
}

template <class T>
Job<T> job_for(ConvArrays<T> arrays) {
  const auto [a, b, out] = arrays;
  require_packet_alignment(a.data());
  require_packet_alignment(b.data());
  require_packet_alignment(out.data());
  const auto signal = a.size() >= b.size() ? a : b;
  const auto taps = a.size() >= b.size() ? b : a;
  return {.signal = signal.data(),
          .taps = taps.data(),
          .out = out.data(),
          .signal_size = std::ssize(signal),
          .tap_count = std::ssize(taps),
          .out_end = std::ssize(out)};
}

template <class T>
void launch(const ConvPlan& plan, Job<T> job, std::size_t begin, std::size_t end, Stream stream) {
  constexpr std::size_t largest_grid = INT32_MAX;
  for (job.first_piece = begin; job.first_piece < end; job.first_piece += largest_grid) {
    const std::size_t blocks = std::min(end - job.first_piece, largest_grid);
    kernel_for<T>(plan.tile).function<<<blocks, conv_tiles::block_threads, 0, stream>>>(job);
  }
  cuda_check(cudaGetLastError(), "launching conv");
}

}  // namespace

template <class T>
ConvPlan plan_conv(std::size_t a_size, std::size_t b_size, ConvUnits units) {
  const std::size_t signal_size = std::max(a_size, b_size);
  const std::size_t tap_count = std::min(a_size, b_size);
  const bool on_tensor_cores = units == ConvUnits::fastest && gains_from_tensor_cores<T>(tap_count);
  const ConvTile tile = on_tensor_cores ? ConvTile::tensor : ConvTile::wide;

  // Large pieces waste least; many pieces keep every multiprocessor busy to the end.
  const std::size_t multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  std::size_t longest = longest_segment;
  ConvPlan plan = cut<T>(signal_size, tap_count, tile, longest);
  while (plan.pieces < 16 * multiprocessors && longest > shortest_segment) {
    longest /= 2;
    plan = cut<T>(signal_size, tap_count, tile, longest);
  }
  if (plan.pieces < multiprocessors)
    plan = cut<T>(signal_size, tap_count, ConvTile::narrow, longest);
  return plan;
}

template <class T>
void conv_pieces(const ConvPlan& plan, ConvArrays<T> arrays, std::size_t begin, std::size_t end,
                 Stream stream) {
  Job<T> job = job_for(arrays);
  job.is_segmented = plan.pieces > plan.tiles;
  if (begin == 0 && job.is_segmented) {
    cuda_check(cudaMemsetAsync(arrays.out.data(), 0, arrays.out.size_bytes(), stream),
               "clearing conv's output");
  }
  job.segment_taps = static_cast<std::int64_t>(plan.segment_taps);
  job.tiles = plan.tiles;
  launch(plan, job, begin, end, stream);
}

template <class T>
void conv_outputs(const ConvPlan& plan, ConvArrays<T> arrays, std::size_t begin, std::size_t end,
                  Stream stream) {
  Job<T> job = job_for<T>({arrays.a.first(std::min(arrays.a.size(), end)),
                           arrays.b.first(std::min(arrays.b.size(), end)), arrays.out.first(end)});
  job.out_begin = static_cast<std::int64_t>(begin);
  job.segment_taps = job.tap_count + tap_step;
  job.tiles = divide_up(end - begin, kernel_for<T>(plan.tile).outputs);
  launch(plan, job, 0, job.tiles, stream);
}

#define GPUBENCH_INSTANTIATE(T)                                                                \
  template ConvPlan plan_conv<T>(std::size_t, std::size_t, ConvUnits);                         \
  template void conv_pieces(const ConvPlan&, ConvArrays<T>, std::size_t, std::size_t, Stream); \
  template void conv_outputs(const ConvPlan&, ConvArrays<T>, std::size_t, std::size_t, Stream);
GPUBENCH_INSTANTIATE(float)
GPUBENCH_INSTANTIATE(double)
#undef GPUBENCH_INSTANTIATE

}  // namespace gpubench::kernels
