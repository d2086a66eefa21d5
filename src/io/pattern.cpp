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
constexpr double most_repeated_anchors = 4;
constexpr std::size_t deepest_groups = 100;

/// Where the list of characters that opens at `start` closes.
std::size_t end_of_list(std::string_view text, std::size_t start) {
  std::size_t k = start + (text.substr(start).starts_with("[^") ? 3 : 2);  // a first ] is listed
  for (; k < text.size() && text[k] != ']'; ++k) {
    if (text.substr(k).starts_with("[:")) k = std::min(text.find(']', k), text.size());
  }
  return k;
}

/// How often the repeat that `text` begins with is written out: 5 for "{2,5}".
double copies_for(std::string_view text) {
  if (text[0] != '{') return text[0] == '+' ? 2 : 1;
  text = text.substr(0, text.find('}'));
  unsigned most = 1;
  for (const std::size_t before : {std::size_t{0}, text.find(',')}) {
    unsigned count = 0;
    std::from_chars(text.data() + before + 1, text.data() + text.size(), count);
    most = std::max(most, count);
  }
  return most;
}

/// Of a part of a pattern, with its repeats written out.
struct Size {
  double operators = 0;  ///< a letter counts as a hundredth of one
  double anchors = 0;

  void add(const Size& part, double times = 1) {
    operators += times * part.operators;
    anchors += times * part.anchors;
  }
};

/// Of the one letter, anchor or bar that `text` begins with.
Size size_of_first(std::string_view text) {
  const bool is_anchor =
      text[0] == '^' || text[0] == '$' || (text[0] == '\\' && text.find_first_of("bB<>`'", 1) == 1);
  return {text[0] == '|' ? 1 : 0.01, is_anchor ? 1.0 : 0.0};
}

/// glibc writes every repeat out, at a cost that grows far faster than the pattern, and a
/// back-reference can overflow its stack. Empty if the pattern is within bounds.
std::string why_too_costly(std::string_view text) {
  std::vector<Size> groups(1);  // each that is open
  Size last;                    // what a repeat would apply to
  for (std::size_t k = 0; k < text.size(); ++k) {
    const std::string_view rest = text.substr(k);
    if (rest[0] == '\\' && rest.find_first_of("123456789", 1) == 1)
      return "has a back-reference, which extended regular expressions lack";
    if (rest[0] == '(') {
      groups.emplace_back();
    } else if (rest[0] == ')' && groups.size() > 1) {
      last = groups.back();
      groups.pop_back();
      groups.back().add(last);
    } else if (std::string_view("*?+{").find(rest[0]) != std::string_view::npos) {
      const double copies = copies_for(rest);
      if (rest[0] != '?' && copies * last.anchors > most_repeated_anchors)
        return fmt::format("repeats more than {} anchors", most_repeated_anchors);
      groups.back().add(last, -1);
      last = {copies * (last.operators + 1), copies * last.anchors};
      groups.back().add(last);
    } else {
      last = size_of_first(rest);
      groups.back().add(last);
    }
    if (groups.size() > deepest_groups + 1)
      return fmt::format("nests groups more than {} deep", deepest_groups);
    if (groups.back().operators > most_operators)
      return fmt::format("has more than {} repeats and alternatives, once written out",
                         most_operators);
    if (rest[0] == '\\') ++k;
    if (rest[0] == '[') k = end_of_list(text, k);
    if (rest[0] == '{') k = std::min(text.find('}', k), text.size());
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

std::string first_group_in(const std::string& text, const char* pattern) {
  regex_t compiled{};
  std::array<regmatch_t, 3> groups{};
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) return "";
  const bool matches = regexec(&compiled, text.c_str(), groups.size(), groups.data(), 0) == 0;
  regfree(&compiled);
  const auto [start, end] = groups[groups[1].rm_so >= 0 ? 1 : 2];
  return matches && start >= 0 ? text.substr(start, end - start) : "";
}

}  // namespace gpubench
