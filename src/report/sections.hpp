// What a report says, in plain text, before it is laid out for the console or as Markdown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/analysis/series.hpp"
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

/// A row for each size and a column for each timer, with a key to the marks used.
Grid table_of(const Series& series, const Results& results);

/// What stands under a series' table: how it was checked and run, and what it left out.
std::vector<std::string> notes_on(const Series& series, const Results& results);

struct Summary {
  std::string subject;
  Grid grid;
};

/// A line for each series, with its crossovers and best speed-ups. Empty unless several have any.
std::optional<Summary> summary_of(const Results& results);

}  // namespace gpubench
