#include "reference/lists.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "gpubench/errors.hpp"
#include "gpubench/random.hpp"

namespace gpubench::reference {
namespace {

enum class Way : std::uint8_t { forward, backward };

/// A random order of [0, count) that needs no table: a Feistel network on a power of four,
/// repeated until it lands in range.
std::size_t shuffled(std::size_t index, std::size_t count, std::uint64_t seed, Way way) {
  constexpr int rounds = 4;
  const auto half_bits = static_cast<int>((std::bit_width(count - 1) + 1) / 2);
  const std::size_t mask = (std::size_t{1} << half_bits) - 1;
  do {
    for (int step = 0; step < rounds; ++step) {
      const int round = way == Way::forward ? step : rounds - 1 - step;
      const int source = round % 2 == 0 ? half_bits : 0;
      index ^= (Random(seed + round, (index >> source) & mask).bits() & mask)
               << (half_bits - source);
    }
  } while (index >= count);
  return index;
}

}  // namespace

std::int64_t random_link(std::size_t nodes, std::size_t lists, std::uint64_t seed,
                         std::size_t node) {
  const std::size_t dealt = nodes - lists;
  // The successor's turn in the deal.
  const std::size_t turn =
      node < lists ? node : shuffled(node - lists, dealt, seed, Way::backward) + lists;
  if (turn >= dealt) return -1;
  return static_cast<std::int64_t>(lists + shuffled(turn, dealt, seed, Way::forward));
}

template <class T>
void require_lists(std::span<const T> next, std::size_t lists) {
  std::vector<bool> seen(next.size());
  for (std::size_t list = 0; list < lists; ++list) {
    for (auto node = static_cast<std::int64_t>(list); node >= 0; node = next[node]) {
      if (std::cmp_greater_equal(node, next.size())) {
        throw InputError(
            fmt::format("list {} links to node {}, and there are {}", list, node, next.size()));
      }
      if (seen[node])
        throw InputError(fmt::format("node {} is reached twice; end each list with -1", node));
      seen[node] = true;
    }
  }
  for (std::size_t node = 0; node < next.size(); ++node) {
    if (seen[node]) continue;
    throw InputError(
        fmt::format("no list reaches node {}; list k begins at node k, and --param=chains says how "
                    "many there are",
                    node));
  }
}

template <class T>
std::vector<std::int64_t> list_digests(std::span<const T> next, std::size_t lists) {
  std::vector<std::int64_t> digests(lists);
#pragma omp parallel for
  for (std::size_t list = 0; list < lists; ++list) {
    std::uint64_t digest = 0;
    for (auto node = static_cast<std::int64_t>(list); node >= 0; node = next[node]) {
      digest = (5 * digest) + node + 1;
    }
    digests[list] = static_cast<std::int64_t>(digest);
  }
  return digests;
}

template void require_lists(std::span<const std::int32_t>, std::size_t);
template void require_lists(std::span<const std::int64_t>, std::size_t);
template std::vector<std::int64_t> list_digests(std::span<const std::int32_t>, std::size_t);
template std::vector<std::int64_t> list_digests(std::span<const std::int64_t>, std::size_t);

}  // namespace gpubench::reference
