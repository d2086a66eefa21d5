// A thread for each list, as nothing can speed up the walk along one.
#include "kernels/chase.hpp"

#include "common/chase_rules.hpp"
#include "kernels/launch.cuh"

namespace gpubench::kernels {
namespace {

constexpr int chase_threads = 64;  // few, to spread few lists over many multiprocessors

template <class T>
__global__ void __launch_bounds__(chase_threads)
    walk(const T* __restrict__ next, std::size_t lists, bool is_first, std::size_t steps, T* places,
         std::int64_t* digests) {
  const std::size_t list = grid_thread();
  if (list >= lists) return;
  T node = is_first ? static_cast<T>(list) : places[list];
  std::uint64_t digest = is_first ? 0 : digests[list];
  for (; steps > 0 && node >= 0; --steps) {
    const T following = next[node];
    digest = digest_with(digest, node);
    node = following;
  }
  places[list] = node;
  digests[list] = static_cast<std::int64_t>(digest);
}

}  // namespace

template <class T>
void chase(const Lists<T>& lists, std::size_t begin, std::size_t end, Stream stream) {
  const std::size_t count = lists.digests.size();
  walk<<<divide_up(count, chase_threads), chase_threads, 0, stream>>>(
      lists.next, count, begin == 0, end - begin, lists.places, lists.digests.data());
  cuda_check(cudaGetLastError(), "launching chase");
}

template void chase(const Lists<std::int32_t>&, std::size_t, std::size_t, Stream);
template void chase(const Lists<std::int64_t>&, std::size_t, std::size_t, Stream);

}  // namespace gpubench::kernels
