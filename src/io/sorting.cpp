#include "src/io/sorting.hpp"

#include <algorithm>
#include <numeric>

namespace gpubench {

std::vector<std::size_t> sorted_indices(
    std::size_t count, const std::function<bool(std::size_t, std::size_t)>& is_before) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::stable_sort(indices.begin(), indices.end(), std::cref(is_before));
  return indices;
}

}  // namespace gpubench
