// From a global atomic for each value (naive.cu) to this:
//  1. Each block counts in shared memory, in several copies of the table, and adds up once.
//  2. The grid is as large as the GPU, and each thread has several 16-byte loads in flight.
//  3. The range never visits the host: one kernel leaves each block's extremes, and every block of
//     the next merges those for itself.
//  4. Clearing the counts takes no launch of its own: block 0 does it while the others count.
//  5. Bytes are counted by value, which gives their range for free; bins come afterwards.
#include "kernels/histc.hpp"

#include <algorithm>
#include <type_traits>

#include "kernels/histc_device.cuh"

namespace gpubench::kernels {
namespace {

using histc_device::block_threads;
using histc_device::Count;
using histc_device::Direction;
using histc_device::for_each_value;
using histc_rules::byte_values;
using histc_rules::Extremes;
using histc_rules::Range;

template <class T>
constexpr bool is_byte = std::is_same_v<T, std::uint8_t>;

constexpr std::size_t copied_table_bytes = 32 << 10;
constexpr std::size_t static_shared_bytes = 1 << 10;  // set aside for the kernels' own variables
constexpr std::size_t one_block_values = 16 * block_threads;
constexpr std::size_t least_block_values = 4 * block_threads;

/// The head of the scratch memory. The extremes of each block of find_extremes follow it.
struct HistcScratch {
  Count cleared_for;  // the last launch whose block 0 has cleared the counts
  Count by_value[byte_values];
};

/// What the counts hold when a counting kernel starts.
enum class Start : std::uint8_t { ready, stale };

template <class T>
struct HistcJob {
  const T* values;
  std::size_t size;
  Range<T> range;
  Count* counts;
  int bins;
  int copies;
  Start start;
  Count launch;
  HistcScratch* scratch;
  unsigned partial_count;
};

template <class T>
__device__ Extremes<T>* partials_of(const HistcJob<T>& job) {
  return reinterpret_cast<Extremes<T>*>(job.scratch + 1);
}

template <class T>
__global__ void __launch_bounds__(block_threads) find_extremes(HistcJob<T> job) {
  for (std::size_t bin = grid_thread(); bin < job.bins; bin += grid_threads()) job.counts[bin] = 0;
  const Extremes<T> extremes = histc_device::block_extremes(job.values, job.size);
  if (threadIdx.x == 0) partials_of(job)[blockIdx.x] = extremes;
}

template <class T>
__device__ Range<T> range_for(const HistcJob<T>& job) {
  if (is_given(job.range)) return job.range;
  if (job.partial_count == 0) return range_of(histc_device::block_extremes(job.values, job.size));
  Extremes<T> mine;
  for (unsigned k = threadIdx.x; k < job.partial_count; k += block_threads) {
    mine = merged(mine, partials_of(job)[k]);
  }
  return range_of(histc_device::merge_block(mine));
}

template <class T, class Table>
__device__ void add_values(const HistcJob<T>& job, Table& table) {
  if constexpr (is_byte<T>) {
    for_each_value(job.values, job.size, Direction::forward, [&](T value) { table.add(value); });
  } else {
    const Range<T> range = range_for(job);
    const auto add_with = [&](auto bin_of) {
      const Direction direction = is_given(job.range) ? Direction::forward : Direction::backward;
      for_each_value(job.values, job.size, direction, [&](T value) {
        const int bin = bin_of(value);
        if (contains(range, value)) table.add(bin);
      });
    };
    if (histc_rules::FusedBinner<T>::suits(range)) {
      add_with(histc_rules::FusedBinner<T>(range, job.bins));
    } else if (is_usable(range, job.bins)) {
      add_with([&](T value) { return bin_of(value, range, job.bins); });
    }
  }
}

template <class T>
__global__ void __launch_bounds__(block_threads) count_in_shared(HistcJob<T> job) {
  const bool is_stale = job.start == Start::stale;
  const bool must_clear = is_stale && gridDim.x > 1;
  volatile Count& cleared_for = job.scratch->cleared_for;
  if (must_clear && blockIdx.x == 0) {
    for (unsigned bin = threadIdx.x; bin < job.bins; bin += block_threads) job.counts[bin] = 0;
  }
  const histc_device::SharedTable table(job.bins, job.copies);  // ends in a barrier
  const bool is_messenger = must_clear && threadIdx.x == block_threads - 1;
  if (is_messenger && blockIdx.x == 0) {
    __threadfence();
    cleared_for = job.launch;
  }
  add_values(job, table);
  if (is_messenger) {
    // The whole grid is resident at once, so block 0 cannot be waiting for this one's place.
    while (cleared_for != job.launch) {
    }
    __threadfence();
  }
  table.flush(job.counts, is_stale && !must_clear);
}

template <class T>
__global__ void __launch_bounds__(block_threads) count_in_global(HistcJob<T> job) {
  histc_device::GlobalTable table(job.counts);
  add_values(job, table);
  table.flush();
}

/// One thread for each byte value adds its count to the bin that it falls in.
__global__ void fold_bytes(const Count* by_value, Range<std::uint8_t> range, Count* counts,
                           int bins, Start start) {
  __shared__ int least;
  __shared__ int greatest;
  const auto value = static_cast<int>(threadIdx.x);
  const Count count = by_value[value];
  if (value == 0) {
    least = byte_values;
    greatest = 0;
  }
  for (int bin = value; start == Start::stale && bin < bins; bin += byte_values) counts[bin] = 0;
  __syncthreads();
  if (count != 0) {
    atomicMin(&least, value);
    atomicMax(&greatest, value);
  }
  __syncthreads();
  if (!is_given(range)) range = widened(Range<std::uint8_t>{least, greatest});
  if (count != 0 && contains(range, value)) atomicAdd(&counts[bin_of(value, range, bins)], count);
}

Start clear(Count* counts, int bins, Stream stream) {
  cuda_check(cudaMemsetAsync(counts, 0, bins * sizeof(Count), stream), "clearing histc's counts");
  return Start::ready;
}

template <class T>
void count(const HistcPlan& plan, HistcJob<T> job, Stream stream) {
  if constexpr (!is_byte<T>) {
    if (!is_given(job.range) && (plan.count_blocks > 1 || plan.copies == 0)) {
      job.partial_count = plan.range_blocks;
      job.start = Start::ready;
      find_extremes<<<plan.range_blocks, block_threads, 0, stream>>>(job);
    }
  }
  if (plan.copies > 0) {
    count_in_shared<<<plan.count_blocks, block_threads, plan.shared_bytes, stream>>>(job);
  } else {
    if (job.start == Start::stale) clear(job.counts, job.bins, stream);
    count_in_global<<<plan.count_blocks, block_threads, 0, stream>>>(job);
  }
}

}  // namespace

template <class T>
HistcPlan plan_histc(std::size_t size, std::size_t bins) {
  const std::size_t table_bins = is_byte<T> ? byte_values : bins;
  const std::size_t table_bytes = table_bins * sizeof(unsigned);
  const std::size_t shared_limit =
      device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_shared_bytes;
  const std::size_t useful_blocks =
      size <= one_block_values ? 1 : divide_up(size, least_block_values);

  HistcPlan plan;
  // A table in each block repays clearing it only if a block has about as many values as bins.
  if (table_bytes <= shared_limit && table_bins <= std::max(size / 64, one_block_values)) {
    plan.copies = warp_size;
    while (plan.copies > 1 && (plan.copies * table_bytes > copied_table_bytes ||
                               plan.copies * table_bytes * 1024 > size)) {
      plan.copies /= 2;
    }
    plan.shared_bytes = plan.copies * table_bytes;
    cuda_check(cudaFuncSetAttribute(count_in_shared<T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(shared_limit)),
               "raising histc's shared memory");
    plan.count_blocks = resident_blocks(count_in_shared<T>, block_threads, plan.shared_bytes);
  } else {
    plan.count_blocks = resident_blocks(count_in_global<T>, block_threads);
  }
  plan.count_blocks = std::min(plan.count_blocks, useful_blocks);

  plan.scratch_bytes = sizeof(HistcScratch);
  if constexpr (!is_byte<T>) {
    plan.range_blocks = std::min(resident_blocks(find_extremes<T>, block_threads),
                                 std::max(useful_blocks, divide_up(bins, block_threads)));
    plan.scratch_bytes += plan.range_blocks * sizeof(Extremes<T>);
  }
  return plan;
}

template <class T>
Histc<T>::Histc(const HistcPlan& plan, std::span<const T> values, Range<T> range,
                std::span<std::int64_t> counts, std::span<std::byte> scratch, Stream stream)
    : plan_(plan),
      values_(values),
      range_(range),
      counts_(counts),
      scratch_(scratch),
      stream_(stream) {
  clear(&reinterpret_cast<HistcScratch*>(scratch.data())->cleared_for, 1, stream);
}

template <class T>
void Histc<T>::operator()(std::size_t begin, std::size_t end) {
  auto* const scratch = reinterpret_cast<HistcScratch*>(scratch_.data());
  auto* const counts = reinterpret_cast<Count*>(counts_.data());
  const auto bins = static_cast<int>(counts_.size());
  require_packet_alignment(values_.data() + begin);
  count(plan_,
        HistcJob<T>{.values = values_.data() + begin,
                    .size = end - begin,
                    .range = range_,
                    .counts = is_byte<T> ? static_cast<Count*>(scratch->by_value) : counts,
                    .bins = is_byte<T> ? byte_values : bins,
                    .copies = plan_.copies,
                    .start = begin == 0 ? Start::stale : Start::ready,
                    .launch = ++launches_,
                    .scratch = scratch,
                    .partial_count = 0},
        stream_);
  if constexpr (is_byte<T>) {
    if (end == values_.size()) {
      const Start start = bins <= 16 * byte_values ? Start::stale : clear(counts, bins, stream_);
      fold_bytes<<<1, byte_values, 0, stream_>>>(scratch->by_value, range_, counts, bins, start);
    }
  }
  cuda_check(cudaGetLastError(), "launching histc");
}

template HistcPlan plan_histc<float>(std::size_t, std::size_t);
template HistcPlan plan_histc<double>(std::size_t, std::size_t);
template HistcPlan plan_histc<std::uint8_t>(std::size_t, std::size_t);
template class Histc<float>;
template class Histc<double>;
template class Histc<std::uint8_t>;

}  // namespace gpubench::kernels
