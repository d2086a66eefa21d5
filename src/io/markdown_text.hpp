// Plain text, set in Markdown so that it stays plain text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubench::markdown {

/// Also against GitHub's links from bare addresses, "@names" and "#numbers".
std::string escaped(std::string_view plain);

/// Of a table.
std::string line_of(const std::vector<std::string>& cells);

/// After a blank line, unless there are none.
std::string bullets(const std::vector<std::string>& items);

}  // namespace gpubench::markdown
