// The digests of digests.size() linked lists (see chase_rules), with i32 or i64 links.
#pragma once

#include <cstdint>
#include <span>

namespace gpubench::cpu {

template <class T>
void chase_serial(std::span<const T> next, std::span<std::int64_t> digests);

template <class T>
void chase_openmp(std::span<const T> next, std::span<std::int64_t> digests, int threads);

}  // namespace gpubench::cpu
