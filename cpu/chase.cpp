// One list can only wait for each load in turn. A core can have many misses in flight, though, so
// where there are several lists it walks them in step.
#include "cpu/chase.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "common/chase_rules.hpp"
#include "gpubench/share.hpp"

namespace gpubench::cpu {
namespace {

constexpr std::size_t most_in_step = 64;

template <class T>
std::uint64_t walk_one(const T* next, T node) {
  std::uint64_t digest = 0;
  for (; node >= 0; node = next[node]) digest = digest_with(digest, node);
  return digest;
}

template <class T>
void walk_in_step(const T* next, std::size_t first, std::span<std::int64_t> digests) {
  std::array<T, most_in_step> nodes;
  std::array<std::uint64_t, most_in_step> found{};
  std::iota(nodes.begin(), nodes.begin() + digests.size(), static_cast<T>(first));
  for (bool any_left = true; any_left;) {
    any_left = false;
    for (std::size_t list = 0; list < digests.size(); ++list) {
      if (nodes[list] < 0) continue;
      found[list] = digest_with(found[list], nodes[list]);
      nodes[list] = next[nodes[list]];
      __builtin_prefetch(next + std::max<T>(nodes[list], 0));
      any_left = true;
    }
  }
  std::copy_n(found.begin(), digests.size(), digests.begin());
}

template <class T>
void walk(const T* next, Part lists, std::span<std::int64_t> digests) {
  for (std::size_t first = lists.begin; first < lists.end; first += most_in_step) {
    const std::size_t count = std::min(most_in_step, lists.end - first);
    if (count == 1) {
      digests[first] = static_cast<std::int64_t>(walk_one(next, static_cast<T>(first)));
    } else {
      walk_in_step(next, first, digests.subspan(first, count));
    }
  }
}

}  // namespace

template <class T>
void chase_serial(std::span<const T> next, std::span<std::int64_t> digests) {
  walk(next.data(), {0, digests.size()}, digests);
}

template <class T>
void chase_openmp(std::span<const T> next, std::span<std::int64_t> digests, int threads) {
#pragma omp parallel num_threads(threads)
  walk(next.data(), my_part(digests.size()), digests);
}

template void chase_serial(std::span<const std::int32_t>, std::span<std::int64_t>);
template void chase_serial(std::span<const std::int64_t>, std::span<std::int64_t>);
template void chase_openmp(std::span<const std::int32_t>, std::span<std::int64_t>, int);
template void chase_openmp(std::span<const std::int64_t>, std::span<std::int64_t>, int);

}  // namespace gpubench::cpu
