// The one way to divide an array among threads. Memory belongs to the NUMA node of the thread that
// first touches it, so the code that fills an array and the code that is timed on it must agree.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <span>

namespace gpubench {

struct Part {
  std::size_t begin;
  std::size_t end;
};

/// Part `part` of `parts` nearly equal ones of [0, count).
inline Part part_of(std::size_t count, int part, int parts) {
  const auto begin_of = [count, all = static_cast<std::size_t>(parts)](std::size_t index) {
    return (count / all * index) + std::min(index, count % all);
  };
  return {begin_of(part), begin_of(part + 1)};
}

/// The same of an array. Parts begin on cache lines if `all` does.
template <class T>
std::span<T> share(std::span<T> all, int part, int parts) {
  constexpr std::size_t line = std::max<std::size_t>(64 / sizeof(T), 1);
  const Part lines = part_of((all.size() + line - 1) / line, part, parts);
  const std::size_t begin = std::min(lines.begin * line, all.size());
  return all.subspan(begin, std::min(lines.end * line, all.size()) - begin);
}

/// The calling thread's part, inside an OpenMP parallel region.
inline Part my_part(std::size_t count) {
  return part_of(count, omp_get_thread_num(), omp_get_num_threads());
}

template <class T>
std::span<T> my_share(std::span<T> all) {
  return share(all, omp_get_thread_num(), omp_get_num_threads());
}

}  // namespace gpubench
