#include "src/report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/analysis/warnings.hpp"
#include "src/io/strings.hpp"
#include "src/report/sections.hpp"

namespace gpubench {
namespace {

using markdown::bullets;
using markdown::escaped;
using markdown::line_of;

std::string markdown_table(const Grid& grid) {
  if (grid.columns.empty() && grid.lines.empty()) return "";
  std::vector<std::string> titles = grid.label_titles;
  for (const auto& [group, title] : grid.columns)
    titles.push_back(group.empty() ? title : fmt::format("{}: {}", group, title));
  std::string text = '\n' + line_of(titles) + (grid.has_names ? "|:--|" : "|--:|");
  for (std::size_t k = 1; k < titles.size(); ++k) text += "--:|";
  text += '\n';
  for (const Grid::Line& line : grid.lines) {
    std::vector<std::string> cells = line.labels;
    for (const auto& [figure, mark] : line.cells) cells.push_back(figure + mark);
    text += line_of(cells);
  }
  return grid.key.empty()
             ? text
             : text + '\n' + escaped(fmt::format("{}", fmt::join(grid.key, "; "))) + '\n';
}

std::string markdown_section(const Section& section) {
  std::string text =
      "\n## " + escaped(section.name) + '\n' + (section.findings.empty() ? "" : "\n");
  for (const auto& [verdict, reason] : section.findings) {
    text +=
        "- " + escaped(verdict) + '\n' + (reason.empty() ? "" : "  - " + escaped(reason) + '\n');
  }
  return text + "\nThe " + escaped(section.subject) + ":\n" + markdown_table(section.times) +
         bullets(section.notes);
}

}  // namespace

std::string markdown_report(const Results& results) {
  std::vector<std::string> about = machine_lines(results);
  if (results.interrupted) about.emplace_back(interrupted_note);
  for (const Warning& warning : warnings_in(results))
    about.push_back("Warning: " + warning.message + '.');
  std::string text = "# gpubench\n" + bullets(about);
  if (results.rows.empty()) text += markdown_table(ceilings_grid(results));
  if (const auto summary = summary_of(results))
    text +=
        "\n## Summary\n\nThe " + escaped(summary->subject) + ":\n" + markdown_table(summary->grid);
  for (const Section& section : sections_of(results)) text += markdown_section(section);
  return text;
}

}  // namespace gpubench
