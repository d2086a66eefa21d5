#include "libraries/highway.hpp"

#include <fmt/format.h>
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include <cstdint>

namespace gpubench::libraries {

LibraryReport load_highway() {
  return {.version = fmt::format("Highway {}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH)};
}

template <class T>
void vqsort(std::span<T> keys) {
  thread_local const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), hwy::SortAscending());
}

template void vqsort(std::span<float>);
template void vqsort(std::span<double>);
template void vqsort(std::span<std::int32_t>);
template void vqsort(std::span<std::int64_t>);

}  // namespace gpubench::libraries
