// What the trace of each GPU function shows, and on which line.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "src/findings/answer.hpp"

namespace gpubench {
namespace {

constexpr double most_of_a_call = 0.5;
constexpr double most_slowed_by_tracing = 2;
constexpr std::size_t many_kernels = 50;

using RowsBySize = std::map<std::size_t, const Row*>;

/// The largest size at which the CPU is faster, as that needs explaining; or else the smallest.
const Row& most_telling_row(const RowsBySize& rows, const Series& series) {
  const auto on_cpu = best_rows(series, side_of(Target::cpu));
  for (const auto& [size, row] : rows | std::views::reverse) {
    if (on_cpu.contains(size) && time_of(*on_cpu.at(size)).median < time_of(*row).median)
      return *row;
  }
  return *rows.begin()->second;
}

/// Where it loses at its largest size, and its kernels multiply about as the size does. One size
/// shows that by a kernel for each item.
std::optional<Finding> growing_launches(const RowsBySize& rows, const Row& row) {
  if (rows.rbegin()->second != &row) return std::nullopt;
  const auto trace_at = [&](std::size_t at) { return trace_of(*rows.at(at)).value_or(GpuTrace{}); };
  const std::size_t to = rows.rbegin()->first;
  const std::size_t from = rows.size() > 1 ? std::next(rows.rbegin())->first : to;
  const GpuTrace trace = trace_at(to);
  const std::size_t fewer = trace_at(from).kernels;
  const bool grows = from == to
                         ? to >= many_kernels && trace.kernels >= to
                         : fewer > 0 && trace.kernels > std::pow(1.0 * to / from, 0.6) * fewer;
  if (!grows || trace.kernels < many_kernels) return std::nullopt;
  return finding::GrowingLaunches{row.id.point.variant,
                                  to,
                                  trace.kernels,
                                  from,
                                  fewer,
                                  trace.causes.empty() ? CallSite{} : first_site(trace.causes[0])};
}

/// Tracing slows the host, and the one traced call may have been stalled. So the timed call shows
/// whether the GPU stands idle, and how large a cause can be.
bool is_worth_naming(const CallCause& cause, const finding::Traced& call) {
  const bool is_idle = call.trace.busy < most_of_a_call * call.call_time.count();
  const double share = cause.seconds / call.call_time.count();
  const bool is_large = cause.needs_action || share > most_of_a_call;
  const bool is_credible = is_idle && share < most_slowed_by_tracing;
  switch (cause.kind) {
    case why::Kind::launches: return is_idle && call.trace.launches > 2 && is_large;
    case why::Kind::waits: return is_idle && call.trace.waits > (call.copies_itself ? 2U : 0U);
    case why::Kind::copies: return is_large || (is_idle && !call.copies_itself);
    case why::Kind::small_grid: return is_large;
    case why::Kind::allocations: return is_credible && is_large;
    default:
      // A stall counts as the host's time, and so does a library's own, which has no line.
      return is_credible && cause.needs_action && first_site(cause).line != 0;
  }
}

}  // namespace

Findings findings_on_traces(const Series& series, const Results& results) {
  const int multiprocessors = results.machine.gpu.value_or(GpuInfo{}).multiprocessors;
  Findings found;
  finding::NotTraced untraced;
  for (const std::string& name : variants_in(series, Target::gpu)) {
    auto rows = best_rows(series, side_of(Target::gpu, name));
    const bool copies_itself = rows.empty();
    if (copies_itself) rows = best_rows(series, copying_side(name));
    if (rows.empty()) continue;
    const Row& row = most_telling_row(rows, series);
    const auto trace = trace_of(row);
    if (!trace) {
      untraced.variants.push_back(name);
      untraced.reason = row.function.value_or(FunctionInfo{}).why_no_trace;
      continue;
    }
    const finding::Traced call{name, row.id.point.size, *trace, Seconds(time_of(row).median),
                               copies_itself};
    found.emplace_back(call);
    const auto growing = growing_launches(rows, row);
    if (growing) found.push_back(*growing);
    for (CallCause cause : trace->causes) {
      // It also counts small downloads, which the line above it has as copies.
      if (cause.kind == why::Kind::waits) cause.count = std::min(cause.count, trace->waits);
      if (is_worth_naming(cause, call) && (!growing || cause.kind != why::Kind::launches))
        found.emplace_back(finding::AtFault{name, call.size, cause, multiprocessors});
    }
  }
  if (!untraced.variants.empty()) found.emplace_back(untraced);
  return found;
}

}  // namespace gpubench
