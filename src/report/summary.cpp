#include "src/report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/analysis/warnings.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

constexpr std::size_t most_brief_lines = 36;

struct SummaryLine {
  Series series;
  std::vector<Crossover> crossovers;
};

struct SummaryColumn {
  Grid::Heading heading;
  std::function<std::string(const SummaryLine&)> cell;
};

const std::string& challenger_of(const Crossover& crossover) {
  return crossover.pairing.challenger.name;
}

std::string short_size(std::size_t size) {
  const std::string exact = format_size(size);
  return exact.size() < cell_width ? exact : format_rough_size(static_cast<double>(size));
}

SummaryColumn crossover_column(const std::string& challenger) {
  const auto cell = [challenger](const SummaryLine& line) -> std::string {
    const auto found = std::ranges::find(line.crossovers, challenger, challenger_of);
    return found == line.crossovers.end() ? "-" : outcome_of(*found);
  };
  if (challenger == "openmp") return {{"OpenMP", "from"}, cell};
  return {{"GPU wins from", challenger.substr(challenger.find('-') + 1)}, cell};
}

SummaryColumn speedup_column(const Grid::Heading& heading,
                             const std::vector<std::string>& challengers) {
  const auto cell = [challengers](const SummaryLine& line) -> std::string {
    double best = 0;
    for (const Crossover& crossover : line.crossovers) {
      if (std::ranges::count(challengers, challenger_of(crossover)) > 0)
        best = std::max(best, best_speedup(crossover.speedups));
    }
    return best > 0 ? format_ratio(best) : "-";
  };
  return {heading, cell};
}

std::vector<SummaryColumn> columns_for(const std::vector<SummaryLine>& lines) {
  const auto copying = names_of(all_transfers, [](Transfer one) { return "gpu-" + name_of(one); });
  std::vector<SummaryColumn> columns{crossover_column("openmp"), crossover_column("gpu-resident")};
  for (const std::string& challenger : copying) columns.push_back(crossover_column(challenger));
  const auto drop_empty = [&] {
    std::erase_if(columns, [&](const SummaryColumn& column) {
      return std::ranges::all_of(lines,
                                 [&](const SummaryLine& line) { return column.cell(line) == "-"; });
    });
  };
  drop_empty();
  if (columns.size() <= 5) {  // or the table would be too wide
    const auto after = std::ranges::find_if(
        columns, [](const SummaryColumn& one) { return one.heading.group != "OpenMP"; });
    columns.insert(after, speedup_column({"OpenMP", "best"}, {"openmp"}));
  }
  columns.push_back(speedup_column({"GPU at best", "resident"}, {"gpu-resident"}));
  columns.push_back(speedup_column({"GPU at best", "copied"}, copying));
  drop_empty();
  const auto largest = [](const SummaryLine& line) {
    std::size_t found = 0;
    for (const Crossover& one : line.crossovers)
      found = std::max(found, one.speedups.rbegin()->first);
    return short_size(found);
  };
  columns.insert(columns.begin(), {{"", "up to"}, largest});
  return columns;
}

/// Returns their labels.
std::vector<std::string> remove_later_types(std::vector<SummaryLine>& lines) {
  std::map<std::string, DType> first_types;
  std::vector<std::string> removed;
  std::erase_if(lines, [&](const SummaryLine& line) {
    const SeriesId& id = line.series.id.series;
    if (first_types.try_emplace(id.workload, id.dtype).first->second == id.dtype) return false;
    removed.push_back(label_of(line.series.id));
    return true;
  });
  return removed;
}

}  // namespace

std::string label_of(const SweepId& id) {
  std::string label = fmt::format("{} {}", id.series.workload, name_of(id.series.dtype));
  for (std::string setting : split(id.series.suffix, '/')) {
    std::ranges::replace(setting, ':', '=');
    if (!setting.empty()) label += ' ' + setting;
  }
  if (id.along.empty()) return label;
  return fmt::format("{} at {}, by {}", label, format_size(id.size), id.along);
}

std::optional<Summary> summary_of(const Results& results, Detail detail) {
  std::vector<SummaryLine> lines;
  for (Series& series : along_all_axes(results)) {
    auto crossovers = crossovers_of(series);
    std::erase_if(crossovers, [](const Crossover& one) {  // those of named variants have no column
      return !one.pairing.challenger.variant.empty() && challenger_of(one) != "openmp";
    });
    if (!crossovers.empty() && !races_functions(series))
      lines.push_back({std::move(series), std::move(crossovers)});
  }
  if (lines.size() < 2) return std::nullopt;
  std::vector<std::string> left_out;
  if (detail == Detail::brief && lines.size() > most_brief_lines)
    left_out = remove_later_types(lines);

  const auto columns = columns_for(lines);
  Grid grid{.label_titles = {"workload"}, .has_names = true};
  for (const SummaryColumn& column : columns) grid.columns.push_back(column.heading);
  std::set<std::string> key;
  for (const SummaryLine& line : lines) {
    const bool is_doubted = !doubts_about(line.series, results).empty();
    if (is_doubted) key.insert("! a CPU library may be under its best; see the warning");
    for (const Crossover& one : line.crossovers) {
      if (one.crossing && one.level) key.insert("A..B about level from A to B, and faster beyond");
    }
    grid.lines.push_back({{label_of(line.series.id) + (is_doubted ? " !" : "")}});
    for (const SummaryColumn& column : columns)
      grid.lines.back().cells.push_back({column.cell(line)});
  }
  grid.key.assign(key.begin(), key.end());
  if (!left_out.empty())
    grid.key.push_back(fmt::format("Not shown: {} series of other types.", left_out.size()));
  std::string subject = "crossovers and speed-ups of OpenMP over one core";
  if (grid.columns.back().group != "OpenMP") {
    subject += fmt::format(", and of the {}GPU over the best CPU time",
                           results.recording ? "recorded " : "");
    if (results.recording) grid.key.push_back(recorded_key(results));
  }
  return Summary{subject, grid, left_out};
}

}  // namespace gpubench
