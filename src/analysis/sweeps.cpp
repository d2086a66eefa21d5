#include "src/analysis/sweeps.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace gpubench {
namespace {

/// One workload and type.
struct Family {
  SeriesId id{};
  std::set<std::size_t> sizes{};
  std::map<std::string, std::set<std::size_t>> values{};  ///< of the swept parameters
};

bool belongs(const SeriesId& series, const Family& family) {
  return series.workload == family.id.workload && series.dtype == family.id.dtype;
}

std::vector<Family> families_in(const Results& results) {
  std::vector<Family> families;
  const auto all = series_in(results);
  for (const Series& series : all) {
    auto family = std::ranges::find_if(
        families, [&](const Family& one) { return belongs(series.id.series, one); });
    if (family == families.end()) family = families.insert(family, {.id = series.id.series});
    family->sizes.merge(positions_in(series));
    for (const auto& [key, value] : series.id.series.params) {
      if (const auto whole = axis_value(series.id.series, key)) family->values[key].insert(*whole);
    }
  }
  for (Family& family : families) {
    std::erase_if(family.values, [&](const auto& axis) {
      const auto is_off_it = [&](const Series& one) {
        return belongs(one.id.series, family) && !axis_value(one.id.series, axis.first);
      };
      return axis.second.size() < 2 || std::ranges::any_of(all, is_off_it);
    });
  }
  return families;
}

/// Along the size if `param` is empty.
void add_along(const Results& results, const Family& family, const std::string& param,
               std::vector<Series>& all) {
  auto found = series_in(results, param);
  std::ranges::copy_if(found, std::back_inserter(all),
                       [&](const Series& one) { return belongs(one.id.series, family); });
}

}  // namespace

std::vector<Series> param_series_in(const Results& results) {
  std::vector<Series> all;
  for (const Family& family : families_in(results)) {
    for (const auto& [param, values] : family.values) add_along(results, family, param, all);
  }
  return all;
}

std::vector<Series> along_longest_axes(const Results& results) {
  std::vector<Series> all;
  for (const Family& family : families_in(results)) {
    const auto longest = std::ranges::max_element(
        family.values, {}, [](const auto& axis) { return axis.second.size(); });
    const bool is_param =
        longest != family.values.end() && longest->second.size() >= family.sizes.size();
    add_along(results, family, is_param ? longest->first : "", all);
  }
  return all;
}

std::vector<Series> along_all_axes(const Results& results) {
  std::vector<Series> all;
  for (const Family& family : families_in(results)) {
    if (family.sizes.size() > 1 || family.values.empty()) add_along(results, family, "", all);
    for (const auto& [param, values] : family.values) add_along(results, family, param, all);
  }
  return all;
}

}  // namespace gpubench
