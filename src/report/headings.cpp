#include "src/report/headings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpubench {

std::string headings(const std::string& labels, std::span<const Heading> columns) {
  std::string groups(labels.size(), ' ');
  for (auto first = columns.begin(); first != columns.end();) {
    const std::string& group = first->group;
    const auto last =
        std::find_if(first, columns.end(), [&](const Heading& one) { return one.group != group; });
    const std::size_t width = ((last - first) * cell_width) - 2;
    std::string text = group.size() + 2 <= width ? ' ' + group + ' ' : group;
    if (group.empty()) text.assign(width, ' ');
    if (text.size() > width && text.find(' ') <= width) text.resize(text.find(' '));
    groups += fmt::format(" {:-^{}.{}} ", text, width, width);
    first = last;
  }
  std::string titles = labels;
  for (const Heading& column : columns) {
    titles += fmt::format("{:>{}.{}} ", column.title, cell_width - 1, cell_width - 1);
  }
  return as_line(groups) + as_line(titles);
}

std::string as_line(const std::string& text) {
  return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace gpubench
