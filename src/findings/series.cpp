#include "src/findings/series.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "src/io/strings.hpp"
#include "src/model/statistics.hpp"

namespace gpubench {
namespace {

/// The sizes and parameter values of one workload and type.
struct WorkloadAxes {
  SeriesId id{};
  std::set<std::size_t> sizes{};
  std::map<std::string, std::set<std::size_t>> values{};  ///< of the swept parameters
};

bool belongs(const SeriesId& series, const WorkloadAxes& axes) {
  return series.workload == axes.id.workload && series.dtype == axes.id.dtype;
}

std::vector<WorkloadAxes> axes_in(const Results& results) {
  std::vector<WorkloadAxes> all_axes;
  const auto all = series_in(results);
  for (const Series& series : all) {
    auto axes = std::ranges::find_if(
        all_axes, [&](const WorkloadAxes& one) { return belongs(series.id.series, one); });
    if (axes == all_axes.end()) axes = all_axes.insert(axes, {.id = series.id.series});
    axes->sizes.merge(positions_in(series));
    for (const auto& [key, value] : series.id.series.params) {
      if (const auto whole = axis_value(series.id.series, key)) axes->values[key].insert(*whole);
    }
  }
  for (WorkloadAxes& axes : all_axes) {
    std::erase_if(axes.values, [&](const auto& axis) {
      const auto is_off_it = [&](const Series& one) {
        return belongs(one.id.series, axes) && !axis_value(one.id.series, axis.first);
      };
      return axis.second.size() < 2 || std::ranges::any_of(all, is_off_it);
    });
  }
  return all_axes;
}

/// Along the size if `param` is empty.
void add_along(const Results& results, const WorkloadAxes& axes, const std::string& param,
               std::vector<Series>& all) {
  auto found = series_in(results, param);
  std::ranges::copy_if(found, std::back_inserter(all),
                       [&](const Series& one) { return belongs(one.id.series, axes); });
}

SeriesId without(SeriesId id, const std::string& param) {
  id.params.erase(param);
  if (const auto begin = id.suffix.find('/' + param + ':'); begin != std::string::npos) {
    id.suffix.erase(begin, id.suffix.find('/', begin + 1) - begin);
  }
  return id;
}

}  // namespace

std::optional<std::size_t> axis_value(const SeriesId& series, const std::string& param) {
  const auto found = series.params.find(param);
  const auto* whole =
      found == series.params.end() ? nullptr : std::get_if<std::int64_t>(&found->second);
  return whole != nullptr && *whole >= 1 ? std::optional<std::size_t>(*whole) : std::nullopt;
}

std::vector<Series> series_in(const Results& results, const std::string& along) {
  std::vector<Series> all;
  const auto find = [&](const SweepId& id) {
    return std::find_if(all.rbegin(), all.rend(), [&](const Series& one) { return one.id == id; });
  };
  const auto series_of = [&](const PointId& point) -> Series& {
    const SweepId id = along.empty() ? SweepId{point.series}
                                     : SweepId{without(point.series, along), along, point.size};
    const auto known = find(id);
    if (known != all.rend()) return *known;
    const auto described = results.workloads.find(point.series.workload);
    return all.emplace_back(Series{
        .id = id, .unit = described == results.workloads.end() ? "" : described->second.unit});
  };
  const auto is_on_axis = [&](const PointId& point) {
    return along.empty() || axis_value(point.series, along);
  };
  for (const Row& row : results.rows) {
    if (is_on_axis(row.id.point)) series_of(row.id.point).rows.push_back(&row);
  }
  for (const Skipped& skip : results.skipped) {
    // A missing GPU is said once, not in every table.
    if (skip.status == Status::no_gpu || !is_on_axis(skip.point)) continue;
    series_of(skip.point).skipped.push_back(&skip);
  }
  for (const PairedMeasurement& paired : results.paired) {
    if (const auto series = find(paired.sweep); series != all.rend())
      series->paired.push_back(&paired);
  }
  return all;
}

std::size_t position_of(const PointId& point, const Series& series) {
  if (series.id.along.empty()) return point.size;
  return std::get<std::int64_t>(point.series.params.at(series.id.along));
}

const Row* row_for(const Series& series, const RowId& like, std::size_t position) {
  const auto found = std::ranges::find_if(series.rows, [&](const Row* row) {
    return position_of(row->id.point, series) == position && kind_of(row->id) == kind_of(like);
  });
  return found == series.rows.end() ? nullptr : *found;
}

std::set<std::size_t> positions_in(const Series& series) {
  std::set<std::size_t> positions;
  for (const Row* row : series.rows) positions.insert(position_of(row->id.point, series));
  for (const Skipped* skip : series.skipped) positions.insert(position_of(skip->point, series));
  return positions;
}

bool ignores_size(const Series& series) {
  constexpr double about_as_long = 3;
  if (!races_functions(series)) return false;
  const Row& first = *series.rows.front();
  const std::string inputs = first.function.value_or(FunctionInfo{}).inputs;
  std::vector<double> times;
  for (const Row* row : series.rows) {
    if (inputs.empty() || !row->function || row->function->inputs != inputs) return false;
    if (kind_of(row->id) == kind_of(first.id)) times.push_back(time_of(*row).median);
  }
  return times.size() > 1 && times.size() == positions_in(series).size() &&
         std::ranges::max(times) < about_as_long * std::ranges::min(times);
}

Series part_of(Series series, std::size_t from, std::size_t to) {
  const auto is_outside = [&](const PointId& point) {
    return position_of(point, series) < from || position_of(point, series) > to;
  };
  std::erase_if(series.rows, [&](const Row* row) { return is_outside(row->id.point); });
  std::erase_if(series.skipped, [&](const Skipped* skip) { return is_outside(skip->point); });
  return series;
}

std::optional<NoVerdict> missed_in(const Series& series, Status status, std::size_t beyond) {
  std::optional<NoVerdict> found;
  for (const Skipped* skip : series.skipped) {
    const std::size_t position = position_of(skip->point, series);
    if (skip->status != status || position <= beyond) continue;
    const auto timed = variants_in(series, skip->point.target);
    if (std::ranges::count(timed, skip->point.variant) == 0 &&
        timed.size() >= (skip->point.target == Target::gpu ? 1 : 2))
      continue;
    if (!found) found = {{}, skip};
    found->positions.insert(position);
  }
  return found;
}

Series below_failures(const Series& series) {
  const auto failed = missed_in(series, Status::failed);
  return failed ? part_of(series, 1, *failed->positions.begin() - 1) : series;
}

bool has_function_that_copies(const Series& series) {
  return std::ranges::any_of(series.rows, [](const Row* row) {
    return row->id.transfer && row->function && row->function->arrays == host_arrays;
  });
}

std::vector<std::string> variants_in(const Series& series, Target target) {
  std::vector<std::string> variants;
  for (const Row* row : series.rows) {
    if (row->id.point.target == target) add_once(variants, row->id.point.variant);
  }
  return variants;
}

std::vector<Series> param_series_in(const Results& results) {
  std::vector<Series> all;
  for (const WorkloadAxes& axes : axes_in(results)) {
    for (const auto& [param, values] : axes.values) add_along(results, axes, param, all);
  }
  return all;
}

std::map<std::size_t, const Row*> recorded_cpu_rows(const Series& series, const Results& results) {
  std::map<std::size_t, const Row*> found;
  if (!results.recording) return found;
  for (const Row& row : results.recording->cpu_rows) {
    const PointId& point = row.id.point;
    const auto is_same_case = [&](const Row* own) {
      return own->id.point.size == point.size && own->id.point.series == point.series;
    };
    if (std::ranges::any_of(series.rows, is_same_case)) found[position_of(point, series)] = &row;
  }
  return found;
}

Results only_workloads(Results results, const Pattern& names) {
  const auto is_other = [&](const SeriesId& series) { return !names.is_in(series.workload); };
  std::erase_if(results.rows, [&](const Row& row) { return is_other(row.id.point.series); });
  std::erase_if(results.skipped, [&](const Skipped& skip) { return is_other(skip.point.series); });
  std::erase_if(results.paired, [&](const auto& pass) { return is_other(pass.sweep.series); });
  return results;
}

std::vector<Series> along_longest_axes(const Results& results) {
  std::vector<Series> all;
  for (const WorkloadAxes& axes : axes_in(results)) {
    const auto longest = std::ranges::max_element(
        axes.values, {}, [](const auto& axis) { return axis.second.size(); });
    const bool is_param =
        longest != axes.values.end() && longest->second.size() >= axes.sizes.size();
    add_along(results, axes, is_param ? longest->first : "", all);
  }
  return all;
}

std::vector<Series> along_all_axes(const Results& results) {
  std::vector<Series> all;
  for (const WorkloadAxes& axes : axes_in(results)) {
    if (axes.sizes.size() > 1 || axes.values.empty()) add_along(results, axes, "", all);
    for (const auto& [param, values] : axes.values) add_along(results, axes, param, all);
  }
  return all;
}

}  // namespace gpubench
