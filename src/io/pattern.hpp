#pragma once

#include <regex.h>

#include <string>
#include <string_view>

namespace gpubench {

/// A POSIX extended regular expression, as grep -E and Google Benchmark take.
class Pattern {
 public:
  /// Throws InputError, naming `flag`.
  Pattern(const std::string& text, std::string_view flag);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  [[nodiscard]] bool is_in(const std::string& name) const;

 private:
  regex_t compiled_{};
};

/// What the first of its groups that takes part in a match holds, or empty. `pattern` is the
/// program's own, and has at most two groups.
std::string first_group_in(const std::string& text, const char* pattern);

}  // namespace gpubench
