#include "src/render/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/findings/warnings.hpp"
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

std::string short_size(std::size_t size) {
  const std::string exact = format_size(size);
  return exact.size() < cell_width ? exact : format_rough_size(static_cast<double>(size));
}

/// Finds one of a line's crossovers, or null.
using Pick = std::function<const Crossover*(const Crossovers&)>;

Pick on_gpu(std::optional<Transfer> transfer) {
  return [transfer](const Crossovers& all) { return gpu_crossover(all, transfer); };
}

std::string outcome_of(const Crossover& crossover) {
  if (crossover.crossing) return format_rough_size(crossover.stretches.back().from);
  if (crossover.verdict != Verdict::unclear) return name_of(crossover.verdict);
  return crossover.leads.empty() ? "level" : "lost";
}

void explain_unclear(const Crossovers& all, std::set<std::string>& key) {
  for (const Crossover& one : all) {
    if (one.verdict != Verdict::unclear) continue;
    key.insert(one.leads.empty() ? "level: either will do at the largest size"
                                 : "lost: wins only at smaller sizes");
  }
}

SummaryColumn crossover_column(const Grid::Heading& heading, const Pick& pick) {
  return {heading, [pick](const SummaryLine& line) {
            const Crossover* found = pick(line.crossovers);
            return found == nullptr ? "-" : outcome_of(*found);
          }};
}

SummaryColumn speedup_column(const Grid::Heading& heading, const std::vector<Pick>& picks) {
  const auto cell = [picks](const SummaryLine& line) -> std::string {
    double best = 0;
    for (const Pick& pick : picks) {
      if (const Crossover* found = pick(line.crossovers))
        best = std::max(best, best_speedup(found->speedups));
    }
    return best > 0 ? format_ratio(best) : "-";
  };
  return {heading, cell};
}

std::vector<SummaryColumn> columns_for(const std::vector<SummaryLine>& lines) {
  std::vector columns{crossover_column({"OpenMP", "from"}, threads_crossover),
                      crossover_column({"GPU wins from", "resident"}, on_gpu(std::nullopt))};
  std::vector<Pick> copying;
  for (const Transfer transfer : all_transfers) {
    copying.push_back(on_gpu(transfer));
    columns.push_back(crossover_column({"GPU wins from", name_of(transfer)}, copying.back()));
  }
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
    columns.insert(after, speedup_column({"OpenMP", "best"}, {threads_crossover}));
  }
  columns.push_back(speedup_column({"GPU at best", "resident"}, {on_gpu(std::nullopt)}));
  columns.push_back(speedup_column({"GPU at best", "copied"}, copying));
  drop_empty();
  const auto largest = [](const SummaryLine& line) {
    std::size_t found = 0;
    for (const Crossover& one : line.crossovers) found = std::max(found, one.largest());
    return short_size(found);
  };
  columns.insert(columns.begin(), {{"", "up to"}, largest});
  return columns;
}

std::vector<SweepId> remove_later_types(std::vector<SummaryLine>& lines) {
  std::map<std::string, DType> first_types;
  std::vector<SweepId> removed;
  std::erase_if(lines, [&](const SummaryLine& line) {
    const SeriesId& id = line.series.id.series;
    if (first_types.try_emplace(id.workload, id.dtype).first->second == id.dtype) return false;
    removed.push_back(line.series.id);
    return true;
  });
  return removed;
}

}  // namespace

std::optional<Summary> summary_of(const Results& results, Detail detail) {
  std::vector<SummaryLine> lines;
  for (Series& series : along_all_axes(results)) {
    auto crossovers = crossovers_of(series);
    std::erase_if(crossovers, [](const Crossover& one) {  // named variants have no column
      return !is_gpu_against_cpu(one.pairing) &&
             one.pairing.challenger.role != VariantRole::all_threads;
    });
    if (!crossovers.empty() && !races_functions(series))
      lines.push_back({std::move(series), std::move(crossovers)});
  }
  if (lines.size() < 2) return std::nullopt;
  std::vector<SweepId> left_out;
  if (detail == Detail::brief && lines.size() > most_brief_lines)
    left_out = remove_later_types(lines);

  const auto columns = columns_for(lines);
  Grid grid{.label_titles = {"workload"}, .has_names = true};
  for (const SummaryColumn& column : columns) grid.columns.push_back(column.heading);
  std::set<std::string> key;
  for (const SummaryLine& line : lines) {
    const bool is_doubted = !doubts_about(line.series, results).empty();
    if (is_doubted) key.insert("! a CPU library may be under its best; see the warning");
    explain_unclear(line.crossovers, key);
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
