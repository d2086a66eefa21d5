// A table's contents, and its layout for the console.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gpubench {

constexpr std::size_t cell_width = 9;  // the last character is for a mark

struct Grid {
  struct Heading {
    std::string group;
    std::string title;
  };
  struct Cell {
    std::string text;
    char mark = ' ';
  };
  struct Line {
    std::vector<std::string> labels{};
    std::vector<Cell> cells{};
  };

  std::vector<std::string> label_titles{};
  std::vector<Heading> columns{};
  std::vector<Line> lines{};
  std::vector<std::string> key{};
  bool has_names = false;  ///< for labels, one on each line, which are set to the left
};

/// In 100 columns. Groups that do not fit go on in another block.
std::string console_text(const Grid& grid);

}  // namespace gpubench
