#include "src/analysis/series.hpp"

#include <algorithm>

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
    return known != all.rend() ? *known : all.emplace_back(Series{id});
  };
  const auto is_on_axis = [&](const PointId& point) {
    return along.empty() || axis_value(point.series, along);
  };
  for (const Row& row : results.rows) {
    if (is_on_axis(row.id.point)) series_of(row.id.point).rows.push_back(&row);
  }
  for (const Unmeasured& gap : results.unmeasured) {
    // A missing GPU is said once, not in every table.
    if (gap.outcome == Outcome::no_gpu || !is_on_axis(gap.point)) continue;
    series_of(gap.point).unmeasured.push_back(&gap);
  }
  for (const Rematch& rematch : results.rematches) {
    if (const auto series = find(rematch.sweep); series != all.rend())
      series->rematches.push_back(&rematch);
  }
  return all;
}

std::size_t position_of(const PointId& point, const Series& series) {
  if (series.id.along.empty()) return point.size;
  return std::get<std::int64_t>(point.series.params.at(series.id.along));
}

const Row* row_for(const Series& series, const RowId& like, std::size_t position) {
  const auto found = std::ranges::find_if(series.rows, [&](const Row* row) {
    const RowId& id = row->id;
    return id.point.variant == like.point.variant && id.timer == like.timer &&
           id.transfer == like.transfer && position_of(id.point, series) == position;
  });
  return found == series.rows.end() ? nullptr : *found;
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

}  // namespace gpubench
