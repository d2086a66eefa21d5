#include "src/render/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "src/io/numbers.hpp"
#include "src/io/sorting.hpp"
#include "src/model/statistics.hpp"

namespace gpubench {
namespace {

constexpr double noisy = 0.1;

struct Column {
  RowId like;
  Grid::Heading heading;
  std::map<std::size_t, Estimate> times{};
  std::set<std::size_t> interpolated{};

  void add(const Row& row, std::size_t position) {
    times[position] = time_of(row);
    if (!row.interpolated_from.empty()) interpolated.insert(position);
  }
};

Grid::Heading heading_for(const Row& row, bool shows_phases) {
  const RowId& id = row.id;
  const std::string& variant = id.point.variant;
  if (id.point.target == Target::cpu)
    return {"CPU", id.point.role == VariantRole::tuned_threads ? "tuned" : variant};
  if (id.transfer && !shows_phases) return {variant, name_of(*id.transfer)};
  std::string title = name_of(id.timer);
  if (id.timer == Timer::h2d) title = "upload";
  if (id.timer == Timer::d2h) title = "download";
  return {id.transfer && !row.function ? variant + ", " + name_of(*id.transfer) : variant, title};
}

std::vector<Column> columns_of(const Series& series, Detail detail) {
  const bool has_pinned = std::ranges::any_of(series.rows, [](const Row* row) {
    return row->id.transfer == Transfer::pinned && row->id.timer == Timer::d2h;
  });
  std::vector<Column> columns;
  for (const Row* row : series.rows) {
    const RowId& id = row->id;
    const bool is_cut = detail == Detail::brief && has_pinned && id.transfer == Transfer::pageable;
    if (is_cut && id.timer != Timer::total) continue;
    const bool shows_phases = id.transfer && has_phases(*id.transfer) && !is_cut;
    auto column =
        std::ranges::find(columns, kind_of(id), [](auto& one) { return kind_of(one.like); });
    if (column == columns.end())
      column = columns.insert(column, {id, heading_for(*row, shows_phases)});
    column->add(*row, position_of(id.point, series));
  }
  // The CPU first, then each GPU variant with the columns under its plain name together.
  std::vector<std::string> groups{"CPU"};
  for (const Column& column : columns) groups.push_back(column.heading.group);
  sort_stably(columns, std::less(), [&](const Column& column) {
    return std::ranges::find(groups, column.heading.group);
  });
  return columns;
}

std::string label_for(std::size_t position, const Series& series) {
  const bool is_plain = !series.id.along.empty() && position < 100'000;
  const std::string label = is_plain ? fmt::to_string(position) : format_size(position);
  return label.size() <= cell_width ? label : format_rough_size(static_cast<double>(position));
}

/// Gives a number to each name that would be cut in a column of its own, and returns their key.
std::vector<std::string> number_long_names(std::vector<Grid::Heading>& headings,
                                           const std::vector<Column>& columns) {
  std::vector<std::string> key;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const PointId& point = columns[k].like.point;
    const bool is_on_cpu = point.target == Target::cpu;
    std::string& name = is_on_cpu ? headings[k].title : headings[k].group;
    const bool is_alone =
        is_on_cpu || std::ranges::count(headings, name, &Grid::Heading::group) == 1;
    if (!is_alone || name != point.variant || name.size() < cell_width - (is_on_cpu ? 0 : 1))
      continue;
    name = fmt::format("[{}]", key.size() + 1);
    key.push_back(name + ' ' + point.variant);
  }
  return key;
}

using Marks = std::map<std::pair<RowKind, std::size_t>, char>;

/// By the same leads as the advice. A GPU call that is only level with the CPU is not the fastest.
Marks marks_in(const Series& series) {
  Marks marks;
  auto fastest = best_rows(series, side_of(Target::cpu));
  const auto on_cpu = fastest;
  std::set<std::size_t> level;
  Crossovers races = crossovers_of(series);
  std::erase_if(races,
                [](const Crossover& one) { return !one.pairing.challenger.variant.empty(); });
  for (const Crossover& race : races) {
    for (const auto& [position, row] : best_rows(series, race.pairing.challenger)) {
      if (!race.speedups.contains(position) || !fastest.contains(position)) continue;
      const Lead lead = race.speedups.at(position).lead;
      if (lead != Lead::behind)
        marks[{kind_of(row->id), position}] = lead == Lead::ahead ? '+' : '=';
      if (!row->id.transfer) continue;
      if (lead == Lead::level) level.insert(position);
      const Row*& best = fastest.at(position);
      if (lead == Lead::ahead &&
          (best == on_cpu.at(position) || time_of(*row).median < time_of(*best).median))
        best = row;
    }
  }
  for (const auto& [position, row] : fastest)
    marks[{kind_of(row->id), position}] = !row->id.transfer && level.contains(position) ? '=' : '*';
  return marks;
}

class Table {
 public:
  Table(const Series& series, const Results& results, Detail detail)
      : series_(&series),
        results_(&results),
        columns_(columns_of(series, detail)),
        leads_(count_variants(series) > 1 ? marks_in(series) : Marks{}) {
    for (const auto& [position, row] : recorded_cpu_rows(series, results))
      recorded_cpu_.add(*row, position);
    for (const auto& [place, mark] : leads_) marks_.insert(mark);
  }

  Grid grid() {
    std::map<std::size_t, std::string> shapes;
    for (const Row* row : series_->rows) {
      if (!row->shape.empty())
        shapes[position_of(row->id.point, *series_)] = format_shape(row->shape);
    }
    Grid grid{.label_titles = {series_->id.along.empty() ? "size" : series_->id.along}};
    if (!shapes.empty()) grid.label_titles.emplace_back("shape");
    for (const Column& column : columns_) {
      const char* const prefix =
          is_recorded(column.like.point.target, *results_) ? "recorded " : "";
      grid.columns.push_back({prefix + column.heading.group, column.heading.title});
    }
    const auto long_names = number_long_names(grid.columns, columns_);
    if (!recorded_cpu_.times.empty()) grid.columns.push_back(recorded_cpu_.heading);
    for (const std::size_t position : positions_in(*series_)) {
      Grid::Line line{{label_for(position, *series_)}};
      if (!shapes.empty()) line.labels.push_back(shapes[position]);
      for (const Column& column : columns_) line.cells.push_back(cell(column, position));
      if (!recorded_cpu_.times.empty()) line.cells.push_back({time_text(recorded_cpu_, position)});
      grid.lines.push_back(std::move(line));
    }
    grid.key = key();
    grid.key.insert(grid.key.begin(), long_names.begin(), long_names.end());
    return grid;
  }

 private:
  [[nodiscard]] std::string why_empty(const Column& column, std::size_t size) const {
    for (const Skipped* skip : series_->skipped) {
      if (skip->point.variant == column.like.point.variant &&
          position_of(skip->point, *series_) == size &&
          (!skip->transfer || skip->transfer == column.like.transfer)) {
        return skip->status == Status::failed ? "FAILED" : "skipped";
      }
    }
    return "-";
  }

  Grid::Cell cell(const Column& column, std::size_t size) {
    if (!column.times.contains(size)) return {why_empty(column, size)};
    const auto mark = leads_.find({kind_of(column.like), size});
    return {time_text(column, size), mark == leads_.end() ? ' ' : mark->second};
  }

  std::string time_text(const Column& column, std::size_t size) {
    if (!column.times.contains(size)) return "-";
    const Estimate time = column.times.at(size);
    if (!column.interpolated.contains(size) && uncertainty(time) <= noisy)
      return format_time(time.median);
    const char doubt = column.interpolated.contains(size) ? '^' : '~';
    marks_.insert(doubt);
    return doubt + format_time(time.median);
  }

  [[nodiscard]] std::vector<std::string> key() const {
    std::vector<std::string> key;
    if (marks_.contains('*')) key.emplace_back("* fastest, host to host");
    if (marks_.contains('+')) key.emplace_back("+ beats the CPU");
    if (marks_.contains('=')) key.emplace_back("= about level");
    if (marks_.contains('~')) key.emplace_back("~ not known within 10%");
    if (marks_.contains('^')) key.emplace_back("^ interpolated between recorded sizes");
    const auto has = [&](const auto& is_it) {
      return std::ranges::any_of(columns_, is_it, &Column::like);
    };
    if (has([](const RowId& id) { return id.timer == Timer::resident; }))
      key.emplace_back("resident: data already on the GPU");
    if (has([](const RowId& id) { return id.transfer == Transfer::pageable; }))
      key.emplace_back("pageable: ordinary memory");
    if (has([](const RowId& id) { return id.transfer == Transfer::pinned; }))
      key.emplace_back("pinned: from cudaMallocHost");
    if (results_->recording && !variants_in(*series_, Target::gpu).empty())
      key.push_back(recorded_key(*results_));
    return key;
  }

  const Series* series_;
  const Results* results_;
  std::vector<Column> columns_;
  Marks leads_;
  Column recorded_cpu_{{}, {"its CPU", "recorded"}};
  std::set<char> marks_;
};

}  // namespace

Grid table_of(const Series& series, const Results& results, Detail detail) {
  return series.rows.empty() ? Grid{} : Table(series, results, detail).grid();
}

}  // namespace gpubench
