#include "src/analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "src/analysis/statistics.hpp"
#include "src/io/strings.hpp"

namespace gpubench {
namespace {

/// Each with its runs' median size, and an interval that spans theirs.
std::map<std::string, SavedCrossover> agreed_crossovers(const Runs& runs) {
  std::map<std::string, std::vector<SavedCrossover>> seen;
  for (const TimedRun& run : runs) {
    for (const auto& [name, crossover] : run.crossovers) seen[name].push_back(crossover);
  }
  std::map<std::string, SavedCrossover> agreed;
  for (const auto& [name, all] : seen) {
    SavedCrossover common = all.front();
    std::vector<double> sizes;
    for (const SavedCrossover& one : all) {
      if (one.verdict != common.verdict) common.verdict = "unclear";
      common.low = std::min(common.low, one.low);
      common.high = std::max(common.high, one.high);
      sizes.push_back(one.size);
    }
    common.size = estimate_median(sizes).median;
    if (common.verdict != "unclear") agreed[name] = common;
  }
  return agreed;
}

bool has_moved(const SavedCrossover& before, const SavedCrossover& after, double threshold) {
  if (before.verdict != after.verdict) return true;
  return before.size > 0 && (after.size < before.low || after.size > before.high) &&
         std::abs(std::log(after.size / before.size)) > std::log1p(threshold);
}

std::map<std::string, std::set<std::string>> setups_in(const Runs& runs) {
  std::map<std::string, std::set<std::string>> values;
  for (const TimedRun& run : runs) {
    for (const auto& [part, value] : run.setup) values[part].insert(value);
  }
  return values;
}

}  // namespace

std::vector<MovedCrossover> moved_crossovers(const Runs& before, const Runs& after,
                                             double threshold) {
  const auto earlier = agreed_crossovers(before);
  std::vector<MovedCrossover> moved;
  for (const auto& [name, now] : agreed_crossovers(after)) {
    const auto then = earlier.find(name);
    if (then != earlier.end() && has_moved(then->second, now, threshold))
      moved.push_back({name, then->second, now});
  }
  return moved;
}

std::vector<std::string> setup_warnings(const Runs& before, const Runs& after) {
  const auto both = [](const std::set<std::string>& values) {
    return listed({values.begin(), values.end()}, "and");
  };
  std::vector<std::string> warnings;
  const auto earlier = setups_in(before);
  for (const auto& [part, now] : setups_in(after)) {
    const auto then = earlier.find(part);
    if (then == earlier.end() || (then->second == now && now.size() == 1)) continue;
    warnings.push_back(
        fmt::format("{} differs: {} in OLD; {} in NEW", part, both(then->second), both(now)));
  }
  for (const Runs* runs : {&before, &after}) {
    for (const TimedRun& run : *runs)
      warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
  }
  return warnings;
}

}  // namespace gpubench
