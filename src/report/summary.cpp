#include "src/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "src/analysis/crossover.hpp"
#include "src/analysis/sweeps.hpp"
#include "src/analysis/warnings.hpp"
#include "src/report/headings.hpp"
#include "src/text/strings.hpp"
#include "src/text/units.hpp"

namespace gpubench {
namespace {

struct Line {
  Series series;
  std::vector<Crossover> crossovers;
};

struct Column {
  Heading heading;
  std::function<std::string(const Line&)> cell;
};

std::string label_of(const Series& series) {
  std::string label = fmt::format("{} {}", series.id.workload, name_of(series.id.dtype));
  for (std::string setting : split(series.id.suffix, '/')) {
    std::ranges::replace(setting, ':', '=');
    if (!setting.empty()) label += ' ' + setting;
  }
  if (series.along.empty()) return label;
  return fmt::format("{} at {}, by {}", label, format_size(series.size), series.along);
}

std::string short_size(std::size_t size) {
  const std::string exact = format_size(size);
  return exact.size() < cell_width ? exact : format_rough_size(static_cast<double>(size));
}

Column crossover_column(const std::string& challenger) {
  const auto cell = [challenger](const Line& line) -> std::string {
    const auto found = std::ranges::find(line.crossovers, challenger, &Crossover::challenger);
    if (found == line.crossovers.end()) return "-";
    return found->crossing ? format_rough_size(found->crossing->size) : name_of(found->verdict);
  };
  if (challenger == "openmp") return {{"OpenMP", "from"}, cell};
  return {{"GPU wins from", challenger.substr(challenger.find('-') + 1)}, cell};
}

Column speedup_column(const Heading& heading, const std::vector<std::string>& challengers) {
  const auto cell = [challengers](const Line& line) -> std::string {
    double best = 0;
    for (const Crossover& crossover : line.crossovers) {
      if (std::ranges::count(challengers, crossover.challenger) == 0) continue;
      for (const auto& [size, speedup] : crossover.speedups) best = std::max(best, speedup);
    }
    return best > 0 ? format_ratio(best) : "-";
  };
  return {heading, cell};
}

std::vector<Column> columns_for(const std::vector<Line>& lines) {
  const auto copying = names_of(all_transfers, [](Transfer one) { return "gpu-" + name_of(one); });
  std::vector<Column> columns{crossover_column("openmp"), crossover_column("gpu-resident")};
  for (const std::string& challenger : copying) columns.push_back(crossover_column(challenger));
  const auto drop_empty = [&] {
    std::erase_if(columns, [&](const Column& column) {
      return std::ranges::all_of(lines, [&](const Line& line) { return column.cell(line) == "-"; });
    });
  };
  drop_empty();
  if (columns.size() <= 4) {  // or the table would be too wide
    const auto after = std::ranges::find_if(
        columns, [](const Column& one) { return one.heading.group != "OpenMP"; });
    columns.insert(after, speedup_column({"OpenMP", "best"}, {"openmp"}));
  }
  columns.push_back(speedup_column({"GPU at best", "resident"}, {"gpu-resident"}));
  columns.push_back(speedup_column({"GPU at best", "copied"}, copying));
  drop_empty();
  const auto largest = [](const Line& line) {
    std::size_t found = 0;
    for (const Crossover& one : line.crossovers)
      found = std::max(found, one.speedups.rbegin()->first);
    return short_size(found);
  };
  columns.insert(columns.begin(), {{"", "up to"}, largest});
  return columns;
}

}  // namespace

std::string summary_of(const Results& results) {
  std::vector<Line> lines;
  std::size_t label_width = 0;
  for (Series& series : along_all_axes(results)) {
    auto crossovers = crossovers_of(series);
    if (crossovers.empty()) continue;
    label_width = std::max(label_width, label_of(series).size() + 2);
    lines.push_back({std::move(series), std::move(crossovers)});
  }
  if (lines.size() < 2) return "";

  const auto columns = columns_for(lines);
  label_width = std::min(label_width, page_width - (columns.size() * cell_width));
  std::vector<Heading> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), &Column::heading);
  std::string text = "Summary: crossovers and speed-ups of OpenMP over one core";
  if (titles.back().group != "OpenMP") text += ", and of the GPU over the best CPU time";
  text += "\n\n" + headings(fmt::format("{:<{}}", "workload", label_width), titles);

  bool has_doubts = false;
  for (const Line& line : lines) {
    const bool is_doubted = !doubts_about(line.series, results).empty();
    has_doubts = has_doubts || is_doubted;
    std::string row = printable(label_of(line.series)) + (is_doubted ? " !" : "");
    if (row.size() > label_width) text += wrapped(std::exchange(row, ""));
    row.resize(label_width, ' ');
    for (const Column& column : columns)
      row += fmt::format("{:>{}} ", column.cell(line), cell_width - 1);
    text += as_line(row);
  }
  return text + (has_doubts ? "  ! a CPU library may be under its best; see the warning\n" : "");
}

}  // namespace gpubench
