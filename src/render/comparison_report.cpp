#include "src/render/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_crossovers = 10;

Cells titles() { return {"verdict", "change", "noise", "old", "new", "row"}; }

std::size_t most_shown(Change verdict) {
  if (verdict == Change::same) return 0;
  return verdict == Change::slower ? 20 : 5;
}

std::string change_text(double ratio) {
  if (ratio >= 2 || ratio < 0.1)
    return ratio < 1e4 ? format_ratio(ratio) : fmt::format("{:.2g}x", ratio);
  return fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

Cells cells_of(const ComparedRow& row) {
  const auto time = [](std::optional<double> seconds) {
    return seconds ? format_time(*seconds) : "";
  };
  const auto ratio = row.ratio();
  const auto noise = noise_of(row);
  const std::string remark = row.is_by_fastest ? "fastest samples" : row.reason;
  return {name_of(row.verdict),
          ratio ? change_text(*ratio) : "",
          noise ? fmt::format("{:.0f}%", 100 * *noise) : "",
          time(row.old_seconds),
          time(row.new_seconds),
          remark.empty() ? row.name : fmt::format("{} ({})", row.name, remark)};
}

std::vector<Cells> lines_of(const Comparison& comparison, bool shows_all) {
  std::vector<Cells> lines;
  auto row = comparison.rows.begin();
  for (const Change verdict : all_changes) {
    const std::size_t count = comparison.count(verdict);
    const std::size_t shown = shows_all ? count : std::min(count, most_shown(verdict));
    std::transform(row, row + shown, std::back_inserter(lines), cells_of);
    if (shown > 0 && shown < count) {
      lines.push_back({name_of(verdict), "", "", "", "",
                       fmt::format("and {} more, which --all shows", count - shown)});
    }
    row += count;
  }
  return lines;
}

std::string headline(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Change verdict : all_changes) {
    if (const std::size_t count = comparison.count(verdict); count > 0)
      counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  const char* const passed = comparison.excused_by_noise() > 0 ? "Not proven" : "Passed";
  const std::size_t moved = comparison.policy.fails_on_crossover ? comparison.crossovers.size() : 0;
  return fmt::format("{}: {}{}, of {}. The threshold is {:g}%; OLD has {} and NEW {}.",
                     comparison.passes() ? passed : "Failed",
                     moved > 0 ? counted(moved, "crossover") + " moved; " : "",
                     listed(counts, "and"), counted(comparison.rows.size(), "row"),
                     100 * comparison.policy.threshold, counted(comparison.old_files.size(), "run"),
                     comparison.new_files.size());
}

/// The last line, if a row is past the threshold but within its noise, and none failed. Else empty.
std::string doubt(const Comparison& comparison) {
  const std::size_t count = comparison.excused_by_noise();
  if (count == 0 || comparison.count(Change::failed) + comparison.count(Change::slower) > 0)
    return "";
  return fmt::format(
      "Could not tell whether {} got slower: {}{}.", counted(count, "row"),
      comparison.count(Basis::several_runs) > 0 ? "add more rounds" : "compare folders of runs",
      comparison.policy.fails_on_unclear ? "" : ", or add --fail-on-unclear");
}

std::string crossover_text(const SavedCrossover& seen) {
  if (!seen.size) return seen.verdict;
  return fmt::format("{} ({} to {})", format_rough_size(*seen.size), format_rough_size(seen.low),
                     format_rough_size(seen.high));
}

std::vector<std::string> remarks(const Comparison& comparison, bool shows_all) {
  std::vector<std::string> lines =
      names_of(comparison.crossovers, [](const ComparedCrossover& moved) {
        const auto size = moved.lead_lost_at ? moved.lead_lost_at : moved.lead_gained_at;
        if (size && !(moved.before.size && moved.after.size)) {
          return fmt::format("A crossover moved: {}: the lead at {} is {}.", moved.name,
                             format_rough_size(*size), moved.lead_lost_at ? "gone" : "new");
        }
        return fmt::format("A crossover moved: {}: from {} to {}.", moved.name,
                           crossover_text(moved.before), crossover_text(moved.after));
      });
  if (!shows_all && lines.size() > most_crossovers) {
    lines[most_crossovers] =
        fmt::format("{} more moved, which --all shows.", lines.size() - most_crossovers);
    lines.resize(most_crossovers + 1);
  }
  std::ranges::move(notes_on(comparison), std::back_inserter(lines));
  return lines;
}

}  // namespace

std::optional<double> noise_of(const ComparedRow& row) {
  if (!row.movement || row.movement->basis == Basis::nothing) return std::nullopt;
  return 2 * row.movement->error;
}

std::vector<std::string> notes_on(const Comparison& comparison) {
  std::vector<std::string> notes;
  if (const std::size_t count = comparison.count(Basis::nothing); count > 0) {
    notes.push_back(fmt::format("With no noise figures, the threshold alone judged {}.",
                                counted(count, "row")));
  }
  if (const std::size_t count = comparison.count(Basis::one_run); count > 0) {
    notes.push_back(fmt::format(
        "With one run a side, the noise between runs is only guessed for {}. For a gate, give two "
        "folders of runs made in turns.",
        counted(count, "row")));
  }
  if (comparison.count(Change::missing) > 0 && !comparison.policy.allows_missing)
    notes.emplace_back("If those rows were meant to go, add --allow-missing.");
  return notes;
}

std::string comparison_table(const Comparison& comparison, bool shows_all) {
  std::vector<Cells> lines = lines_of(comparison, shows_all);
  if (!lines.empty()) lines.insert(lines.begin(), titles());
  std::string text;
  for (const Cells& line : lines) {
    text += fmt::format("{:<7} {:>8} {:>6} {:>9} {:>9}  {}\n", line[0], line[1], line[2], line[3],
                        line[4], printable(line[5]));
  }
  if (!text.empty()) text += '\n';
  for (const std::string& remark : remarks(comparison, shows_all)) text += paragraph(remark);
  text += paragraph(headline(comparison));
  return doubt(comparison).empty() ? text : text + paragraph(doubt(comparison));
}

std::string comparison_markdown(const Comparison& comparison, bool shows_all) {
  std::string text = "## gpubench compare\n\n" + markdown_text(headline(comparison)) + '\n';
  if (!doubt(comparison).empty()) text += '\n' + markdown_text(doubt(comparison)) + '\n';
  const std::vector<Cells> lines = lines_of(comparison, shows_all);
  if (!lines.empty()) text += '\n' + markdown_row(titles()) + "|:--|--:|--:|--:|--:|:--|\n";
  for (const Cells& line : lines) text += markdown_row(line);
  std::vector<std::string> items = remarks(comparison, shows_all);
  for (const std::string& warning : comparison.warnings)
    items.push_back("Warning: " + warning + '.');
  return text + markdown_list(items);
}

}  // namespace gpubench
