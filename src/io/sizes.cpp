#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <set>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

/// Gives the terms of a range, rising with the index. Those between its ends are taken.
using Progression = std::function<long double(std::size_t index)>;

std::size_t parse_size(std::string_view text, std::string_view flag) {
  return parse_whole(trimmed(text), flag, 1);
}

[[noreturn]] void refuse_too_many(std::string_view spec, std::string_view flag) {
  throw InputError(
      fmt::format("{}: '{}' names more than {} values; take larger steps, as in 1e3..1e6:x2", flag,
                  spec, most_sizes));
}

Progression geometric(long double first, long double factor) {
  return [=](std::size_t index) { return std::round(first * std::pow(factor, index)); };
}

Progression parse_step(std::string_view step, std::size_t first, std::string_view flag) {
  if (step.starts_with('+')) {
    const long double distance = parse_size(step.substr(1), flag);
    return [=](std::size_t index) { return first + (distance * index); };
  }
  const double factor = step.starts_with('x') ? parse_real(step.substr(1), flag) : 0;
  if (factor <= 1) {
    throw InputError(fmt::format(
        "{}: '{}' is not a step; write a factor above 1, as x2, or a distance, as +1000", flag,
        step));
  }
  return geometric(first, factor);
}

[[noreturn]] void refuse_range(std::string_view item, std::string_view flag) {
  throw InputError(fmt::format("{}: '{}' is not a range; write one such as 1e1..1e8", flag, item));
}

/// As in 1e3-1e6 and 10:100, but not in 50e-1.
bool joins_two_numbers(std::string_view item) {
  const auto mark = item.find_first_of("-:", 1);
  return mark != std::string_view::npos &&
         std::isdigit(static_cast<unsigned char>(item[mark - 1])) != 0;
}

void add_range(std::string_view item, std::size_t dots, std::string_view flag,
               std::set<std::size_t>& sizes) {
  const auto colon = item.find(':', dots);
  const std::string_view low = item.substr(0, dots);
  const std::string_view high = item.substr(0, colon).substr(dots + 2);
  if (trimmed(low).empty() || trimmed(high).empty() || high.starts_with('.'))
    refuse_range(item, flag);
  const std::size_t first = parse_size(low, flag);
  const std::size_t last = parse_size(high, flag);
  if (last < first) {
    throw InputError(fmt::format("{}: '{}' runs backwards; write {}..{}", flag, item, high, low));
  }
  const bool in_twos = low.starts_with("2^") || high.starts_with("2^");
  Progression term = geometric(1, in_twos ? 2 : 10);
  if (colon != std::string_view::npos)
    term = parse_step(trimmed(item.substr(colon + 1)), first, flag);
  sizes.insert({first, last});
  for (std::size_t index = 0; term(index) < last; ++index) {
    if (index >= most_sizes) refuse_too_many(item, flag);
    if (term(index) > first) sizes.insert(static_cast<std::size_t>(term(index)));
  }
}

}  // namespace

std::vector<std::size_t> parse_sizes(std::string_view spec, std::string_view flag) {
  std::set<std::size_t> sizes;
  for (const std::string& item : split(spec, ',')) {
    if (const auto dots = item.find(".."); dots != std::string::npos) {
      add_range(item, dots, flag, sizes);
    } else if (joins_two_numbers(item)) {
      refuse_range(item, flag);
    } else if (item.size() == 3 && item[0] == '0' && !sizes.empty()) {
      throw InputError(
          fmt::format("{}: commas separate the values in '{}'; write 1000000 or 1e6", flag, spec));
    } else {
      sizes.insert(parse_size(item, flag));
    }
    if (sizes.size() > most_sizes) refuse_too_many(item, flag);
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace gpubench
