#include "src/report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "src/analysis/statistics.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr double noisy = 0.1;

struct Column {
  std::string group;
  std::string title;
  std::string variant;
  Target target;
  Timer timer;
  std::optional<Transfer> transfer;
  std::map<std::size_t, Estimate> times;
};

Column column_for(const RowId& id) {
  const PointId& point = id.point;
  if (point.target == Target::cpu)
    return {"CPU", point.variant, point.variant, point.target, id.timer, {}, {}};
  std::string title = name_of(id.timer);
  if (id.timer == Timer::h2d) title = "upload";
  if (id.timer == Timer::d2h) title = "download";
  std::string group = point.variant;
  if (id.transfer && has_phases(*id.transfer)) {
    group += ", " + name_of(*id.transfer);
  } else if (id.transfer) {
    title = name_of(*id.transfer);
  }
  return {group, title, point.variant, point.target, id.timer, id.transfer, {}};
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

std::string label_for(std::size_t position, const Series& series) {
  const bool is_plain = !series.id.along.empty() && position < 100'000;
  const std::string label = is_plain ? fmt::to_string(position) : format_size(position);
  return label.size() <= cell_width ? label : format_rough_size(static_cast<double>(position));
}

class Table {
 public:
  Table(const Series& series, const Results& results)
      : series_(&series), results_(&results), columns_(columns_of(series)) {}

  Grid grid() {
    std::map<std::size_t, std::string> shapes;
    for (const Row* row : series_->rows) {
      if (!row->shape.empty())
        shapes[position_of(row->id.point, *series_)] = format_shape(row->shape);
    }
    Grid grid{.label_titles = {series_->id.along.empty() ? "size" : series_->id.along}};
    if (!shapes.empty()) grid.label_titles.emplace_back("shape");
    for (const Column& column : columns_) {
      const char* const prefix = is_recorded(column.target, *results_) ? "recorded " : "";
      grid.columns.push_back({prefix + column.group, column.title});
    }
    for (const std::size_t position : positions_in(*series_)) {
      Grid::Line line{{label_for(position, *series_)}};
      if (!shapes.empty()) line.labels.push_back(shapes[position]);
      for (const Column& column : columns_) line.cells.push_back(cell(column, position));
      grid.lines.push_back(std::move(line));
    }
    grid.key = key();
    return grid;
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
    for (const Skipped* skip : series_->skipped) {
      if (skip->point.variant == column.variant && position_of(skip->point, *series_) == size &&
          (!skip->transfer || skip->transfer == column.transfer)) {
        return skip->status == Status::failed ? "FAILED" : "skipped";
      }
    }
    return "-";
  }

  Grid::Cell cell(const Column& column, std::size_t size) {
    if (!column.times.contains(size)) return {why_empty(column, size)};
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
    return {(doubt == '~' ? "~" : "") + format_time(time.median), mark};
  }

  [[nodiscard]] std::vector<std::string> key() const {
    std::vector<std::string> key;
    if (marks_.contains('*')) key.emplace_back("* fastest, host to host");
    if (marks_.contains('+')) key.emplace_back("+ beats the CPU if the data stay on the GPU");
    if (marks_.contains('~')) key.emplace_back("~ not known within 10%");
    if (results_->recording && !variants_in(*series_, Target::gpu).empty())
      key.push_back(recorded_key(*results_));
    return key;
  }

  const Series* series_;
  const Results* results_;
  std::vector<Column> columns_;
  std::set<char> marks_;
};

}  // namespace

Grid table_of(const Series& series, const Results& results) {
  return series.rows.empty() ? Grid{} : Table(series, results).grid();
}

}  // namespace gpubench
