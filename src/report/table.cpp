#include "src/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <span>

#include "src/analysis/statistics.hpp"
#include "src/report/headings.hpp"
#include "src/text/units.hpp"

namespace gpubench {
namespace {

constexpr std::size_t size_width = 10;
constexpr double noisy = 0.1;

struct Column {
  std::string group;
  std::string title;
  std::string variant;
  Timer timer;
  std::optional<Transfer> transfer;
  std::map<std::size_t, Estimate> times;
};

Column column_for(const RowId& id) {
  const PointId& point = id.point;
  if (point.target == Target::cpu) return {"CPU", point.variant, point.variant, id.timer, {}, {}};
  std::string title = name_of(id.timer);
  if (id.timer == Timer::h2d) title = "upload";
  if (id.timer == Timer::d2h) title = "download";
  std::string group = point.variant;
  if (id.transfer && has_phases(*id.transfer)) {
    group += ", " + name_of(*id.transfer);
  } else if (id.transfer) {
    title = name_of(*id.transfer);
  }
  return {group, title, point.variant, id.timer, id.transfer, {}};
}

std::vector<Column> columns_of(const Series& series) {
  std::vector<Column> columns;
  for (const Row* row : series.rows) {
    const RowId& id = row->id;
    auto column = std::ranges::find_if(columns, [&](const Column& known) {
      return known.variant == id.point.variant && known.timer == id.timer &&
             known.transfer == id.transfer;
    });
    if (column == columns.end()) column = columns.insert(column, column_for(id));
    column->times[position_of(id.point, series)] = time_of(*row);
  }
  // The CPU first, then each GPU variant with the columns under its plain name together.
  std::vector<std::string> groups{"CPU"};
  for (const Column& column : columns) groups.push_back(column.group);
  std::ranges::stable_sort(
      columns, {}, [&](const Column& column) { return std::ranges::find(groups, column.group); });
  return columns;
}

using Columns = std::span<const Column>;

Columns first_group(Columns columns) {
  const auto other = std::ranges::find_if(
      columns, [&](const Column& one) { return one.group != columns[0].group; });
  return columns.first(other - columns.begin());
}

/// As many whole groups as fit the width.
Columns first_block(Columns columns, std::size_t most_columns) {
  std::size_t count = first_group(columns).size();
  while (count < columns.size() &&
         count + first_group(columns.subspan(count)).size() <= most_columns) {
    count += first_group(columns.subspan(count)).size();
  }
  return columns.first(count);
}

/// The text before the cells, at each position and, at 0, in the heading. All have one width.
std::map<std::size_t, std::string> labels_of(const Series& series) {
  std::map<std::size_t, std::string> labels{{0, series.along.empty() ? "size" : series.along}};
  for (const std::size_t position : positions_in(series)) {
    const bool is_plain = !series.along.empty() && position < 100'000;
    std::string label = is_plain ? fmt::to_string(position) : format_size(position);
    if (label.size() >= size_width) label = format_rough_size(static_cast<double>(position));
    labels[position] = label;
  }
  std::map<std::size_t, std::string> shapes;
  std::size_t shape_width = 0;
  for (const Row* row : series.rows) {
    if (row->shape.empty()) continue;
    shapes[0] = "shape";
    const auto& shape = shapes[position_of(row->id.point, series)] = format_shape(row->shape);
    shape_width = std::max({shape_width, shape.size() + 2, shapes[0].size() + 2});
  }
  for (auto& [position, label] : labels) {
    label = fmt::format("{:>{}.{}}{:>{}} ", label, size_width - 1, size_width - 1, shapes[position],
                        shape_width);
  }
  return labels;
}

class Body {
 public:
  explicit Body(const Series& series) : series_(&series), columns_(columns_of(series)) {}

  std::string text() {
    auto labels = labels_of(*series_);
    const std::string heading = labels.extract(0).mapped();
    std::string text;
    for (Columns rest = columns_; !rest.empty();) {
      const Columns block = first_block(rest, (page_width - heading.size()) / cell_width);
      std::vector<Heading> titles;
      for (const Column& column : block) titles.push_back({column.group, column.title});
      text += (text.empty() ? "" : "\n") + headings(heading, titles);
      for (auto [position, line] : labels) {
        for (const Column& column : block) line += cell(column, position);
        text += as_line(line);
      }
      rest = rest.subspan(block.size());
    }
    return text + key();
  }

 private:
  /// The fastest host-to-host time at this size, among the CPU's columns or all.
  [[nodiscard]] double fastest(std::size_t size, bool cpu_only) const {
    double best = std::numeric_limits<double>::infinity();
    for (const Column& column : columns_) {
      if (column.timer == Timer::total && column.times.contains(size) &&
          !(cpu_only && column.transfer)) {
        best = std::min(best, column.times.at(size).median);
      }
    }
    return best;
  }

  [[nodiscard]] std::string why_empty(const Column& column, std::size_t size) const {
    for (const Unmeasured* gap : series_->unmeasured) {
      if (gap->point.variant == column.variant && position_of(gap->point, *series_) == size &&
          (!gap->transfer || gap->transfer == column.transfer)) {
        return gap->outcome == Outcome::failed ? "FAILED" : "skipped";
      }
    }
    return "-";
  }

  std::string cell(const Column& column, std::size_t size) {
    if (!column.times.contains(size)) {
      return fmt::format("{:>{}} ", why_empty(column, size), cell_width - 1);
    }
    const Estimate time = column.times.at(size);
    const double cpu = fastest(size, true);
    char mark = ' ';
    if (column.timer == Timer::total && time.median == fastest(size, false) &&
        std::ranges::count(columns_, Timer::total, &Column::timer) > 1) {
      mark = '*';
    }
    if (column.timer == Timer::resident && std::isfinite(cpu) && time.median < cpu) mark = '+';
    const char doubt = uncertainty(time) > noisy ? '~' : ' ';
    marks_.insert({mark, doubt});
    return fmt::format("{:>{}}{}", doubt + format_time(time.median), cell_width - 1, mark);
  }

  [[nodiscard]] std::string key() const {
    std::string text;
    if (marks_.contains('*')) text += "  * fastest, host to host";
    if (marks_.contains('+')) text += "  + beats the CPU if the data stay on the GPU";
    if (marks_.contains('~')) text += "  ~ not known within 10%";
    return text.empty() ? text : text + '\n';
  }

  const Series* series_;
  std::vector<Column> columns_;
  std::set<char> marks_;
};

}  // namespace

std::string table_of(const Series& series) {
  return series.rows.empty() ? "" : Body(series).text();
}

}  // namespace gpubench
