#include "src/io/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "gpubench/errors.hpp"

namespace gpubench {
namespace {

constexpr double most_operators = 2000;
constexpr std::size_t deepest_groups = 100;

/// Where the list of characters that opens at `start` closes.
std::size_t end_of_list(std::string_view text, std::size_t start) {
  std::size_t k = start + (text.substr(start).starts_with("[^") ? 3 : 2);  // a first ] is listed
  for (; k < text.size() && text[k] != ']'; ++k) {
    if (text.substr(k).starts_with("[:")) k = std::min(text.find(']', k), text.size());
  }
  return k;
}

/// The larger number of the "{2,5}" that `text` begins with.
double most_repeats(std::string_view text) {
  text = text.substr(0, text.find('}'));
  unsigned most = 1;
  for (const std::size_t before : {std::size_t{0}, text.find(',')}) {
    unsigned count = 0;
    std::from_chars(text.data() + before + 1, text.data() + text.size(), count);
    most = std::max(most, count);
  }
  return most;
}

/// glibc writes every repeat out, at a cost that grows far faster than the pattern, and a
/// back-reference can overflow its stack. Empty if the pattern is within bounds.
std::string why_too_costly(std::string_view text) {
  std::vector<double> groups{0};  // the operators in each that is open
  double last = 0;                // those in what a repeat would apply to
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char letter = text[k];
    if (letter == '\\' && ++k < text.size() && text[k] >= '1' && text[k] <= '9')
      return "has a back-reference, which extended regular expressions lack";
    if (letter == '[') k = end_of_list(text, k);
    if (letter == '(') groups.push_back(0);
    if (letter == ')' && groups.size() > 1) {
      last = groups.back();
      groups.pop_back();
      groups.back() += last;
    } else if (std::string_view("*?+{").find(letter) != std::string_view::npos) {
      const double copies = letter == '{' ? most_repeats(text.substr(k)) : letter == '+' ? 2 : 1;
      const double repeated = copies * (last + 1);
      groups.back() += repeated - last;
      last = repeated;
      if (letter == '{') k = std::min(text.find('}', k), text.size());
    } else {
      last = letter == '|' ? 1 : 0;
      groups.back() += last;
    }
    if (groups.size() > deepest_groups + 1)
      return fmt::format("nests groups more than {} deep", deepest_groups);
    if (groups.back() > most_operators)
      return fmt::format("has more than {} repeats and alternatives, once written out",
                         most_operators);
  }
  return "";
}

}  // namespace

Pattern::Pattern(const std::string& text, std::string_view flag) {
  if (const std::string cause = why_too_costly(text); !cause.empty())
    throw InputError(fmt::format("{}: the pattern {}; write a simpler one", flag, cause));
  const int status = regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB);
  if (status == 0) return;
  std::array<char, 128> cause{};
  regerror(status, &compiled_, cause.data(), cause.size());
  throw InputError(
      fmt::format("{}: '{}' is not a regular expression ({}); write one such as 'histc|fill'", flag,
                  text, cause.data()));
}

bool Pattern::is_in(const std::string& name) const {
  return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace gpubench
