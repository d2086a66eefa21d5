#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gpubench/stream.hpp"

namespace gpubench::kernels {

/// Linked lists in device memory (see chase_rules), with i32 or i64 links.
template <class T>
struct Lists {
  const T* next;
  std::span<std::int64_t> digests;
  T* places;  ///< where each walk has got to
};

/// Queues steps [begin, end) of every walk. The steps before must have been queued.
template <class T>
void chase(const Lists<T>& lists, std::size_t begin, std::size_t end, Stream stream);

}  // namespace gpubench::kernels
