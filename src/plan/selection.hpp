#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "src/results/ids.hpp"

namespace gpubench {

/// What the user asked to measure. An empty member means its default.
struct Selection {
  std::string filter{};
  std::string row_filter{};  ///< --benchmark_filter
  std::vector<std::size_t> sizes{};
  std::vector<DType> dtypes{};
  bool all_dtypes = false;
  std::vector<std::string> variants{};
  bool all_variants = false;
  std::vector<Transfer> transfers{Transfer::pinned, Transfer::pageable};
  std::map<std::string, std::string> params{};
  std::vector<std::string> inputs{};
  Cache cache = Cache::warm;
  std::uint64_t seed = 0;
};

}  // namespace gpubench
