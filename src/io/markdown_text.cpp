#include "src/io/markdown_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/io/strings.hpp"

namespace gpubench::markdown {

std::string escaped(std::string_view plain) {
  const std::string shown = printable(trimmed(plain));
  std::string text;
  for (std::size_t k = 0; k < shown.size(); ++k) {
    const char letter = shown[k];
    const std::string_view before = std::string_view(shown).substr(0, k);
    const bool starts_a_list =
        k == 0 ? letter == '-' || letter == '+'
               : (letter == '.' || letter == ')') &&
                     before.find_first_not_of("0123456789") == std::string_view::npos &&
                     (k + 1 == shown.size() || shown[k + 1] == ' ');
    if (letter == '<' || letter == '&') {
      text += letter == '<' ? "&lt;" : "&amp;";
    } else if (letter == '@' || letter == '#' || (letter == '.' && before.ends_with("www")) ||
               shown.compare(k, 3, "://") == 0) {
      text += fmt::format("<span>{}</span>", letter);
    } else {
      if (starts_a_list || std::string_view("\\`*_[]|~$>!").find(letter) != std::string_view::npos)
        text += '\\';
      text += letter;
    }
  }
  return text;
}

std::string line_of(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(names_of(cells, escaped), " | "));
}

std::string bullets(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += "- " + escaped(item) + '\n';
  return text.empty() ? text : '\n' + text;
}

}  // namespace gpubench::markdown
