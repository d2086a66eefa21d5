#include <fmt/format.h>

#include <ranges>

#include "src/analysis/statistics.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/report/sections.hpp"

namespace gpubench {
namespace {

constexpr double weak_f64 = 4;  // times slower than f32; 2 is the least that any GPU has
constexpr double share_that_binds = 0.5;

/// Empty unless the copies were timed on their own.
std::string copies_text(const Row& total, const Series& series) {
  const std::size_t position = position_of(total.id.point, series);
  double seconds = 0;
  for (const Timer timer : {Timer::h2d, Timer::d2h}) {
    const Row* copy = row_for(series, {total.id.point, timer, total.id.transfer}, position);
    if (copy == nullptr && (timer == Timer::d2h || total.demand.input_bytes > 0)) return "";
    if (copy != nullptr) seconds += time_of(*copy).median;
  }
  if (seconds >= time_of(total).median) return " (nearly all of it in the copies)";
  return fmt::format(" (the copies alone take {})", format_time(seconds));
}

}  // namespace

std::optional<double> weak_f64_factor(const Ceilings& ceilings) {
  if (!ceilings.contains(Ceiling::gpu_f32) || !ceilings.contains(Ceiling::gpu_f64))
    return std::nullopt;
  const double slower = ceilings.at(Ceiling::gpu_f32) / ceilings.at(Ceiling::gpu_f64);
  return slower < weak_f64 ? std::nullopt : std::optional(slower);
}

std::string bound_text(Bound bound, Target target, DType dtype, const Ceilings& ceilings) {
  if (bound == Bound::latency)
    return target == Target::gpu ? "launch latency" : "the cost of forking";
  if (bound == Bound::transfer) return "transfer";
  if (bound == Bound::memory) return "memory bandwidth";
  if (bound == Bound::memory_latency) return "memory latency";
  std::string name = fmt::format("{} arithmetic", name_of(dtype));
  const auto slower = weak_f64_factor(ceilings);
  if (target == Target::cpu || dtype != DType::f64 || !slower) return name;
  return fmt::format("{}, which this GPU does at 1/{:.0f} of its f32 rate", name, *slower);
}

std::optional<std::string> limit_text(const Row& row, const Results& results) {
  const auto limit = nearest_limit(row, results.ceilings);
  if (!limit) return std::nullopt;
  const PointId& point = row.id.point;
  const double share = share_of(*limit, row);
  const std::string name =
      bound_text(limit->bound, point.target, point.series.dtype, results.ceilings);
  const bool is_in_cache = escapes(*limit, row, results);
  if (is_in_cache && share > share_beyond) return "outrunning " + name + " from its cache";
  if (share >= share_that_binds && share <= 1 / share_that_binds) return "bound by " + name;
  if (is_in_cache) return "working from its cache";
  return fmt::format("at {:.0f}% of its nearest limit, {}", 100 * share, name);
}

std::string library_remark(const Series& series, const Results& results) {
  const auto best = best_rows(series, {.target = Target::cpu});
  std::set<std::size_t> positions;
  for (const Crossover& crossover : crossovers_of(series)) {
    if (crossover.pairing.challenger.name != "gpu-resident" || !crossover.crossing) continue;
    const auto above = best.lower_bound(static_cast<std::size_t>(crossover.crossing->size));
    if (above != best.end()) positions.insert(above->first);
  }
  if (best.empty() || best.rbegin()->second->library.empty()) return "";
  positions.insert(best.rbegin()->first);

  const Row& largest = *best.rbegin()->second;
  const bool is_arithmetic = largest.demand.cost.flops >= largest.demand.cost.bytes;
  std::vector<std::string> shares;
  for (const std::size_t position : positions) {
    const Row& row = *best.at(position);
    Demand demand = row.demand;
    (is_arithmetic ? demand.cost.bytes : demand.cost.flops) = 0;
    const PointId on_all_threads{row.id.point.series, "openmp"};
    const auto peak = work_limit(on_all_threads, demand, results.ceilings);
    if (!peak || escapes(*peak, row, results)) continue;
    shares.push_back(
        fmt::format("{:.0f}% at {}", 100 * share_of(*peak, row), position_text(position, series)));
  }
  if (shares.empty()) return "";
  return fmt::format(
      "{1} reaches {2}, of this CPU's peak {0}.{3}",
      bound_text(is_arithmetic ? Bound::arithmetic : Bound::memory, Target::cpu,
                 series.id.series.dtype, results.ceilings),
      results.machine.called_libraries.at(largest.library).version, listed(shares, "and"),
      largest.library == "blas" || largest.library == "lapack" ? " --blas=FILE tries another."
                                                               : "");
}

std::string reason_for(const Crossover& crossover, const Series& series, const Results& results) {
  const auto& [baseline, challenger] = crossover.pairing;
  const std::size_t largest = crossover.speedups.rbegin()->first;
  const auto challengers = best_rows(series, challenger);
  const Row& ours = *challengers.at(largest);
  const Row& theirs = *best_rows(series, baseline).at(largest);
  const auto our_limit = limit_text(ours, results);
  const auto their_limit = limit_text(theirs, results);
  if (!our_limit || !their_limit) return "";

  std::string text =
      fmt::format("At {} {} takes {}{}, {}; {} {} {}, {}.", position_text(largest, series),
                  name_in_text(challenger, results), format_time(time_of(ours).median),
                  copies_text(ours, series), *our_limit, name_in_text(baseline, results),
                  challenger.transfer ? "does the whole job in" : "takes",
                  format_time(time_of(theirs).median), *their_limit);
  if (!crossover.crossing) return text;
  for (const auto& [position, row] : challengers | std::views::reverse) {
    const auto limit = limit_of(*row, results);
    if (position > crossover.crossing->low || !limit || limit->bound != Bound::latency) continue;
    return text + fmt::format(" At {} {} is {}.", position_text(position, series),
                              name_in_text(challenger, results),
                              limit_text(*row, results).value_or(""));
  }
  return text;
}

}  // namespace gpubench
