#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace gpubench {

constexpr std::size_t most_sizes = 1000;

/// The sizes that a --sizes value names, ascending, each once. Throws InputError, naming `flag`.
std::vector<std::size_t> parse_sizes(std::string_view spec, std::string_view flag = "--sizes");

}  // namespace gpubench
