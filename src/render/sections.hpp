// What a report says, in plain text, before it is laid out for the console or as Markdown.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "src/render/report.hpp"
#include "src/render/words.hpp"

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

struct Explained {
  std::string verdict;
  std::string reason{};
};

/// One series.
struct Section {
  std::string name;
  std::string subject;  ///< what its table holds
  Grid times;
  std::vector<std::string> notes;
  std::vector<Explained> verdicts;  ///< only in full detail
  std::optional<Answer> answer;     ///< unless it has no rows
};

std::vector<Section> sections_of(const Results& results, Detail detail);

inline constexpr const char* interrupted_note =
    "Interrupted: only the finished measurements are shown.";

/// A row for each size and a column for each timer, with a key to the marks used. In brief, only
/// one transfer mode shows its upload and download.
Grid table_of(const Series& series, const Results& results, Detail detail);

/// The notes under a series' table: how it was checked and run, and what it left out.
std::vector<std::string> notes_on(const Series& series, const Results& results, Detail detail);

struct Summary {
  std::string subject;
  Grid grid;
  std::vector<SweepId> left_out{};
};

/// A line for each series, with its crossovers and best speed-ups. Empty unless several have any.
/// A brief one that would be too long has only each workload's first type.
std::optional<Summary> summary_of(const Results& results, Detail detail = Detail::full);

/// A line each for the CPU and, if there is one, the GPU.
std::vector<std::string> hardware_lines(const Results& results);

/// Those, and in full detail what starting CUDA took.
std::vector<std::string> machine_lines(const Results& results, Detail detail);

/// For the key of a table that holds the figures of --gpu-from.
std::string recorded_key(const Results& results);

Grid ceilings_grid(const Results& results);

/// "OpenBLAS 0.3.26 (pthread, SkylakeX)"
std::string library_text(const LibraryReport& library);

/// What `gpubench machine` shows: the hardware, its ceilings, and the libraries.
std::string machine_report(const Results& results);

}  // namespace gpubench
