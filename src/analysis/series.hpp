// Results arranged for comparing: by series, then as curves of time against size.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/results/results.hpp"

namespace gpubench {

/// Seconds by position: a size, or a parameter's value.
using Curve = std::map<std::size_t, double>;

/// Points into the Results that it came from.
struct Series {
  SeriesId id{};
  std::vector<const Row*> rows{};
  std::vector<const Unmeasured*> unmeasured{};
  std::string along{};   ///< the parameter that varies, which `id` then lacks; empty for the size
  std::size_t size = 0;  ///< along a parameter
};

/// Along the size, or along a whole-number parameter for the points that have it.
std::vector<Series> series_in(const Results& results, const std::string& along = "");

std::size_t position_of(const PointId& point, const Series& series);

/// Of rows and gaps alike.
std::set<std::size_t> positions_in(const Series& series);

/// The variants with rows, in order.
std::vector<std::string> variants_in(const Series& series, Target target);

Curve curve_of(const Series& series, const std::string& variant, Timer timer,
               std::optional<Transfer> transfer = {});

/// At each position, the fastest of the variants on `target`.
Curve fastest_curve(const Series& series, Target target, Timer timer,
                    std::optional<Transfer> transfer = {});

}  // namespace gpubench
