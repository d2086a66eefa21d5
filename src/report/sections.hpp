// What a report says, in plain text, before it is laid out for the console or as Markdown.
#pragma once

#include <string>
#include <vector>

#include "src/report/grid.hpp"
#include "src/results/results.hpp"

namespace gpubench {

struct Finding {
  std::string verdict;
  std::string reason{};
};

/// One series.
struct Section {
  std::string name;
  std::string subject;  ///< what its table holds
  Grid times;
  std::vector<std::string> notes;
  std::vector<Finding> findings;
};

std::vector<Section> sections_of(const Results& results);

inline constexpr const char* interrupted_note =
    "Interrupted: only the finished measurements are shown.";

}  // namespace gpubench
