// Linked lists for chase: making them, and walking them one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gpubench::reference {

/// The successor of `node`, or -1. List k begins at node k, and the other nodes are dealt out to
/// the lists in a random order that depends on the seed alone.
std::int64_t random_link(std::size_t nodes, std::size_t lists, std::uint64_t seed,
                         std::size_t node);

/// Throws InputError unless the lists pass through every node once.
template <class T>
void require_lists(std::span<const T> next, std::size_t lists);

template <class T>
std::vector<std::int64_t> list_digests(std::span<const T> next, std::size_t lists);

}  // namespace gpubench::reference
