#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "src/io/strings.hpp"
#include "src/render/report.hpp"
#include "src/render/sections.hpp"

namespace gpubench {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t widest_group = 4;
constexpr std::size_t most_tables = 2;
constexpr std::size_t most_separate_headlines = 16;
constexpr std::ptrdiff_t most_overview_lines = 43;  // after the two on the machine

using Headings = std::span<const Grid::Heading>;

std::string as_line(const std::string& text) {
  return printable(text.substr(0, text.find_last_not_of(' ') + 1)) + '\n';
}

std::size_t first_group_size(Headings columns) {
  const auto is_other = [&](const Grid::Heading& one) { return one.group != columns[0].group; };
  return std::ranges::find_if(columns, is_other) - columns.begin();
}

/// As many whole groups as fit.
std::size_t first_block_size(Headings columns, std::size_t most) {
  std::size_t count = first_group_size(columns);
  while (count < columns.size() && count + first_group_size(columns.subspan(count)) <= most)
    count += first_group_size(columns.subspan(count));
  return count;
}

std::string rules_over(Headings columns) {
  std::string rules;
  for (; !columns.empty(); columns = columns.subspan(first_group_size(columns))) {
    const std::string& group = columns[0].group;
    const std::size_t width = (first_group_size(columns) * cell_width) - 2;
    std::string text = group.size() + 2 <= width ? ' ' + group + ' ' : group;
    if (group.empty()) text.assign(width, ' ');
    if (text.size() > width && text.find(' ') <= width) text.resize(text.find(' '));
    rules += fmt::format(" {:-^{}.{}} ", text, width, width);
  }
  return rules;
}

class Margin {
 public:
  explicit Margin(const Grid& grid) : has_names_(grid.has_names) {
    for (std::size_t k = 0; k < grid.label_titles.size(); ++k) {
      std::size_t width = grid.label_titles[k].size();
      for (const Grid::Line& line : grid.lines) width = std::max(width, line.labels[k].size());
      widths_.push_back(k == 0 && !has_names_ ? std::max(width, cell_width) : width + 2);
    }
    const std::size_t cells = std::min(grid.columns.size(), (page_width / cell_width) - 1);
    if (has_names_) widths_[0] = std::min(widths_[0], page_width - (cells * cell_width));
  }

  /// A name that is too long gets lines of its own, which go into `above`.
  [[nodiscard]] std::string text(const std::vector<std::string>& labels, std::string& above) const {
    if (has_names_) {
      const bool fits = labels[0].size() <= widths_[0];
      if (!fits) above += paragraph(labels[0]);
      return fmt::format("{:<{}}", fits ? labels[0] : "", widths_[0]);
    }
    std::string margin;
    for (std::size_t k = 0; k < labels.size(); ++k)
      margin += fmt::format("{:>{}}", labels[k], widths_[k]);
    return margin + ' ';
  }

 private:
  bool has_names_;
  std::vector<std::size_t> widths_;
};

std::string section_text(const Section& section) {
  std::string text = paragraph(section.name + ": " + section.subject);
  if (!section.times.columns.empty()) text += console_text(section.times);
  for (const std::string& note : section.notes) text += paragraph(note, 2);
  if (!section.verdicts.empty()) text += '\n';
  for (const auto& [verdict, reason] : section.verdicts) {
    text += paragraph(verdict, 2) + (reason.empty() ? "" : paragraph(reason, 6));
  }
  return text;
}

std::string summary_text(const Summary& summary) {
  return paragraph("Summary: " + summary.subject) + console_text(summary.grid);
}

/// Among many, series with the same action share a line.
std::string headlines_of(const std::vector<Section>& sections, const Summary& summary,
                         const Results& results) {
  struct Group {
    std::string shared;
    std::string labels;
    std::string action;
  };
  std::vector<Group> groups;
  for (const Section& section : sections) {
    if (!section.answer) continue;
    const SweepId& id = section.answer->series.id;
    if (std::ranges::count(summary.left_out, id) > 0) continue;
    const std::string shared = shared_action_of(*section.answer, results);
    const auto same = std::ranges::find(groups, shared, &Group::shared);
    if (same == groups.end() || sections.size() <= most_separate_headlines) {
      groups.push_back({shared, label_of(id), action_of(*section.answer, results)});
    } else {
      *same = {shared, same->labels + ", " + label_of(id), shared};
    }
  }
  std::string text;
  for (const Group& group : groups) text += paragraph(group.labels + ": " + group.action);
  return text;
}

/// The workloads of which a whole side could not run, as for want of a library.
std::string missing_sides(const Results& results) {
  std::set<std::pair<std::string, Target>> covered;  // timed, or named already
  for (const Row& row : results.rows)
    covered.emplace(row.id.point.series.workload, row.id.point.target);
  std::map<std::string, std::vector<std::string>> sides_by_reason;
  for (const Skipped& skip : results.skipped) {
    const PointId& point = skip.point;
    if (skip.status != Status::skipped || is_recorded(point.target, results) ||
        !covered.emplace(point.series.workload, point.target).second)
      continue;
    sides_by_reason[skip.reason].push_back(
        point.series.workload + (point.target == Target::gpu ? " on the GPU" : " on the CPU"));
  }
  std::string text;
  for (const auto& [reason, sides] : sides_by_reason)
    text += paragraph(fmt::format("Not run: {}: {}.", listed(sides, "and"), reason), 2);
  return text;
}

/// The summary, what it lacks, and each answer's first line if there is room.
std::string overview_text(const Summary& summary, const std::vector<Section>& sections,
                          const Results& results) {
  std::string text = summary_text(summary) + missing_sides(results);
  for (const Series& series : along_longest_axes(results)) {
    for (const finding::NotTimed& gap : gaps_in(series)) {
      if (gap.has_failed)
        text += paragraph(label_of(series.id) + ": " + text_of(line_for(gap, series, results)), 2);
    }
  }
  std::vector<std::string> notes;
  for (const Section& section : sections) {
    if (!section.answer) continue;
    const Answer& answer = *section.answer;
    for (const finding::Note& note : answer.all<finding::Note>())
      add_once(notes, text_of(line_for(note, answer.series, results)));
  }
  for (const std::string& note : notes) text += paragraph(note, 2);
  const auto skipped = std::ranges::count(results.skipped, Status::skipped, &Skipped::status);
  text += paragraph(
      fmt::format("{}--filter=NAME gives one whole answer, and --verbose everything.",
                  skipped == 0 ? "" : fmt::format("Skipped: {}. ", counted(skipped, "point"))),
      2);
  const std::string whole = text + '\n' + headlines_of(sections, summary, results);
  const bool fits = sections.size() <= most_separate_headlines ||
                    std::ranges::count(whole, '\n') <= most_overview_lines;
  return fits ? whole : text;
}

}  // namespace

std::string console_text(const Grid& grid) {
  std::string text;
  const Margin margin(grid);
  const std::string titles = margin.text(grid.label_titles, text);
  const std::size_t most =
      (page_width - std::min(titles.size(), page_width - (widest_group * cell_width))) / cell_width;
  for (std::size_t first = 0; first < grid.columns.size();) {
    const Headings rest = Headings(grid.columns).subspan(first);
    const Headings block = rest.first(first_block_size(rest, most));
    std::string heading = titles;
    for (const Grid::Heading& column : block)
      heading += fmt::format("{:>{}.{}} ", column.title, cell_width - 1, cell_width - 1);
    text += (first == 0 ? "" : "\n") +
            as_line(std::string(titles.size(), ' ') + rules_over(block)) + as_line(heading);
    for (const Grid::Line& line : grid.lines) {
      std::string row = margin.text(line.labels, text);
      for (const auto& [figure, mark] : std::span(line.cells).subspan(first, block.size()))
        row += fmt::format("{:>{}}{}", figure, cell_width - 1, mark);
      text += as_line(row);
    }
    first += block.size();
  }
  std::string key;
  for (const std::string& entry : grid.key) {
    if (!key.empty() && key.size() + 2 + entry.size() > page_width)
      text += as_line(std::exchange(key, ""));
    key += "  " + entry;
  }
  return key.empty() ? text : text + as_line(key);
}

std::string answers_report(const Results& results) {
  const auto all = along_longest_axes(results);
  const bool is_race = std::ranges::any_of(all, races_functions);
  std::string text;
  for (const Series& series : all) {
    if (!series.rows.empty() && races_functions(series) == is_race) {
      text += text_of(answer_for(series, results), results);
    } else if (!series.skipped.empty()) {
      const bool is_withheld = is_race && series.rows.empty();
      text += paragraph(label_of(series.id) +
                        (is_withheld ? ": not compared." : ": not all could be timed."));
      for (const finding::NotTimed& gap : gaps_in(series))
        text += paragraph(text_of(line_for(gap, series, results)), 2);
    }
  }
  return results.interrupted ? text + paragraph(interrupted_note) : text;
}

std::string console_report(const Results& results, Detail detail) {
  if (results.rows.empty()) return "";
  std::string text;
  for (const std::string& line : machine_lines(results, detail)) text += paragraph(line);
  if (results.interrupted) text += paragraph(interrupted_note);
  const auto sections = sections_of(results, detail);
  const auto summary = summary_of(results, detail);
  if (detail == Detail::brief && summary && sections.size() > most_tables)
    return text + overview_text(*summary, sections, results);
  for (const Section& section : sections) text += '\n' + section_text(section);
  if (summary && detail == Detail::full) text += '\n' + summary_text(*summary);
  for (const Section& section : sections) {
    if (section.answer) text += '\n' + text_of(*section.answer, results);
  }
  return text;
}

}  // namespace gpubench
