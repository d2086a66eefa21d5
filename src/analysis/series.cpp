#include "src/analysis/series.hpp"

#include <algorithm>

#include "src/analysis/statistics.hpp"

namespace gpubench {

namespace {

SeriesId without(SeriesId id, const std::string& param) {
  id.params.erase(param);
  if (const auto begin = id.suffix.find('/' + param + ':'); begin != std::string::npos) {
    id.suffix.erase(begin, id.suffix.find('/', begin + 1) - begin);
  }
  return id;
}

}  // namespace

std::vector<Series> series_in(const Results& results, const std::string& along) {
  std::vector<Series> all;
  const auto series_of = [&](const PointId& point) -> Series& {
    Series wanted{.id = point.series};
    if (!along.empty())
      wanted = {.id = without(point.series, along), .along = along, .size = point.size};
    const auto known = std::find_if(all.rbegin(), all.rend(), [&](const Series& one) {
      return one.size == wanted.size && one.id == wanted.id;
    });
    return known != all.rend() ? *known : all.emplace_back(wanted);
  };
  const auto is_on_axis = [&](const PointId& point) {
    return along.empty() || point.series.params.contains(along);
  };
  for (const Row& row : results.rows) {
    if (is_on_axis(row.id.point)) series_of(row.id.point).rows.push_back(&row);
  }
  for (const Unmeasured& gap : results.unmeasured) {
    // A missing GPU is said once, not in every table.
    if (gap.outcome == Outcome::no_gpu || !is_on_axis(gap.point)) continue;
    series_of(gap.point).unmeasured.push_back(&gap);
  }
  return all;
}

std::size_t position_of(const PointId& point, const Series& series) {
  if (series.along.empty()) return point.size;
  return std::get<std::int64_t>(point.series.params.at(series.along));
}

std::set<std::size_t> positions_in(const Series& series) {
  std::set<std::size_t> positions;
  for (const Row* row : series.rows) positions.insert(position_of(row->id.point, series));
  for (const Unmeasured* gap : series.unmeasured) positions.insert(position_of(gap->point, series));
  return positions;
}

std::vector<std::string> variants_in(const Series& series, Target target) {
  std::vector<std::string> variants;
  for (const Row* row : series.rows) {
    const PointId& point = row->id.point;
    if (point.target == target && std::ranges::count(variants, point.variant) == 0) {
      variants.push_back(point.variant);
    }
  }
  return variants;
}

Curve curve_of(const Series& series, const std::string& variant, Timer timer,
               std::optional<Transfer> transfer) {
  Curve curve;
  for (const Row* row : series.rows) {
    const RowId& id = row->id;
    if (id.point.variant == variant && id.timer == timer && id.transfer == transfer) {
      curve[position_of(id.point, series)] = time_of(*row).median;
    }
  }
  return curve;
}

Curve fastest_curve(const Series& series, Target target, Timer timer,
                    std::optional<Transfer> transfer) {
  Curve fastest;
  for (const std::string& variant : variants_in(series, target)) {
    for (const auto& [size, time] : curve_of(series, variant, timer, transfer)) {
      double& best = fastest.try_emplace(size, time).first->second;
      best = std::min(best, time);
    }
  }
  return fastest;
}

}  // namespace gpubench
