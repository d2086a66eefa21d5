// What the console's tables have in common.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gpubench {

constexpr std::size_t page_width = 100;
constexpr std::size_t cell_width = 9;  // the last character is for a mark

struct Heading {
  std::string group;
  std::string title;
};

/// Two lines: a rule over each run of columns in one group, then `labels` and the titles.
std::string headings(const std::string& labels, std::span<const Heading> columns);

/// Without trailing spaces, and with a newline.
std::string as_line(const std::string& text);

}  // namespace gpubench
