#include "src/findings/diagnosis.hpp"
#include "src/io/sorting.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace gpubench::why {
namespace {

using trace::Cause;
using trace::Form;
using trace::Share;
using trace::Stopwatch;
using trace::Trace;

// Shares of the work, which is the run without its imports and its start-up.
constexpr double trouble = 0.3;
constexpr double lesser_trouble = 0.2;  // for a cause other than the greatest
constexpr double start_up_over_work = 8;

// What recurs grows with the job, and what the author times is what they care about. So those
// weigh more than what is done once, and the start-up that every GPU program pays weighs less.
constexpr double many_times = 5;
constexpr double weight_of_recurring = 3;
constexpr double weight_of_start_up = 0.25;

constexpr double early_factor = 1.2;
constexpr double least_missed = 50e-6;       // by one timing
constexpr double least_missed_share = 0.02;  // of the GPU's time
constexpr double main_timing = 1.0 / 3;      // of the same

Finding sum_of(Cause cause, const Trace& trace) {
  Finding found{cause};
  std::map<trace::Place, Line> lines;
  for (const Share& share : trace.shares) {
    if (share.cause != cause) continue;
    found.tally.add(share.tally);
    if (share.form == Form::compiling) found.compiling += share.tally.time;
    if (share.form == Form::exiting) continue;
    Line& line = lines[share.place];
    line.place = share.place;
    line.tally.add(share.tally);
    if (share.tally.time >= line.main.tally.time) line.main = share;
  }
  for (const auto& [place, line] : lines) found.lines.push_back(line);
  // Time that no line is known for counts for less, as it may be that of several.
  sort_stably(found.lines, std::greater(), [](const Line& line) {
    return line.tally.time * (line.place.is_known() ? 1 : 0.25);
  });
  found.saving = found.tally.time - (cause == Cause::small_grid ? found.tally.used : 0);
  return found;
}

double time_in(Cause cause, const Trace& trace) {
  double time = 0;
  for (const Share& share : trace.shares) time += share.cause == cause ? share.tally.time : 0;
  return time;
}

/// What it would have read had it waited for the GPU, without start-up.
double steady_time(const Stopwatch& one) {
  return std::max(one.intervals.until_done - one.intervals.start_up(), 0.0);
}

bool is_a_timing(const Stopwatch& one) {
  return one.end.reading == trace::Reading::may_end_timing &&
         one.start.reading != trace::Reading::not_the_programs;
}

bool is_mostly_start_up(const trace::Intervals& sums) {
  return sums.start_up() > sums.until_done / 2;
}

/// Of those that `is_wrong`, the one that is out by the most time.
std::optional<Stopwatch> worst(const Trace& trace, const auto& is_wrong) {
  std::optional<Stopwatch> found;
  const auto error = [](const Stopwatch& one) {
    return std::abs(steady_time(one) - one.intervals.measured);
  };
  for (const Stopwatch& one : trace.stopwatches) {
    if (is_a_timing(one) && is_wrong(one.intervals) && (!found || error(one) > error(*found)))
      found = one;
  }
  return found;
}

std::optional<Stopwatch> early_timer(const Trace& trace) {
  return worst(trace, [&](const trace::Intervals& sums) {
    const double missed = sums.until_done - sums.measured;
    return sums.until_done - sums.start_up() > early_factor * (sums.measured - sums.start_up()) &&
           !is_mostly_start_up(sums) && missed > least_missed * sums.count &&
           missed > least_missed_share * trace.gpu_time;
  });
}

/// A timing that is mostly start-up, unless the program times its real work separately.
std::optional<Stopwatch> timer_of_start_up(const Trace& trace) {
  double timed_well = 0;
  for (const Stopwatch& one : trace.stopwatches) {
    if (is_a_timing(one) && !is_mostly_start_up(one.intervals))
      timed_well = std::max(timed_well, one.intervals.gpu_time);
  }
  return worst(trace, [&](const trace::Intervals& sums) {
    if (!is_mostly_start_up(sums)) return false;
    if (trace.launches == 0) return sums.compiling > sums.until_done / 2;
    return sums.gpu_time > 2 * timed_well &&
           sums.gpu_time > main_timing * time_in(Cause::kernels, trace);
  });
}

Finding about_line(Kind kind, const trace::Place& place, const std::string& kernel) {
  return {.kind = kind, .needs_action = true, .lines = {{place, {}, {.name = kernel}}}};
}

/// The part of the saving that recurs.
double recurring(const Finding& one) {
  if (one.kind == Kind::small_grid || one.kind == Kind::launches) return one.saving;
  double time = 0;
  for (const Line& line : one.lines) time += line.tally.count >= many_times ? line.tally.time : 0;
  return time;
}

/// The part that lies in the program's own timings of the GPU.
double timed(const Finding& one, const Trace& trace) {
  double time = 0;
  for (const Stopwatch& timing : trace.stopwatches) {
    if (is_a_timing(timing) && timing.intervals.gpu_time > 0)
      time += timing.intervals.spent.at(static_cast<std::size_t>(one.kind));
  }
  return std::min(time, one.saving);
}

void judge_start_up(Finding& start_up, double work, const Trace& trace) {
  const Line first = start_up.first_line();
  start_up.stopwatch = timer_of_start_up(trace);
  if (start_up.stopwatch) start_up.true_time = steady_time(*start_up.stopwatch);
  start_up.compiles_again = first.main.form == Form::compiling && first.tally.count >= many_times &&
                            first.tally.time > work;
  if (start_up.compiles_again) start_up.saving = first.tally.time;
  start_up.needs_action = start_up.stopwatch || start_up.compiles_again;
  start_up.weight =
      start_up.saving * (start_up.needs_action ? weight_of_recurring : weight_of_start_up);
}

/// Only lines that compute could move to a GPU.
void find_no_gpu_work(Finding& host) {
  host.kind = Kind::no_gpu_work;
  host.needs_action = true;
  host.saving = 0;
  for (const Line& line : costliest_lines(host))
    host.saving += line.main.form == Form::waiting ? 0 : line.tally.time;
}

/// Marks the causes that are worth acting on.
void judge(std::vector<Finding>& causes, const Trace& trace) {
  Finding& start_up = causes.front();
  const double kernels = causes.back().tally.time;
  const auto others = std::span(causes).subspan(1, causes.size() - 2);
  double work = kernels;
  for (const Finding& one : others) work += one.tally.time;
  judge_start_up(start_up, work, trace);

  // One that was stopped while it compiled for the GPU has had no chance to use it.
  const bool was_too_soon =
      trace.started_cuda && trace.ending != trace::Ending::exited && start_up.compiling > work;
  if (trace.launches == 0 && !was_too_soon) {
    find_no_gpu_work(others.back());
    return;
  }
  bool is_healthy = kernels > trouble * work && start_up.tally.time < start_up_over_work * work;
  double heaviest = start_up.weight;
  for (Finding& one : others) {
    const double recurs = recurring(one);
    one.weight = one.saving + ((weight_of_recurring - 1) * std::max(recurs, timed(one, trace)));
    heaviest = std::max(heaviest, one.weight);
    is_healthy &= recurs < trouble * work && one.saving < kernels;
  }
  if (is_healthy) return;
  start_up.needs_action |= start_up.weight == heaviest;
  for (Finding& one : others)
    one.needs_action = one.weight == heaviest ||
                       (one.saving >= lesser_trouble * work && one.weight > heaviest / 3);
}

/// An error, and then what is plainly not as the author thinks, come before what is only slow.
int urgency(const Finding& one, bool is_healthy) {
  if (!one.needs_action) return is_healthy && one.kind == Kind::kernels ? 1 : 0;
  if (one.kind == Kind::cuda_error) return 5;
  if (one.kind == Kind::no_gpu_work) return 4;
  return one.stopwatch ? 3 : 2;
}

}  // namespace

std::vector<Line> costliest_lines(const Finding& finding) {
  std::vector<Line> lines;
  for (const Line& line : finding.lines) {
    if (lines.size() < 3 && line.place.is_known() && line.tally.time > 0.05 * finding.tally.time)
      lines.push_back(line);
  }
  return lines;
}

Diagnosis diagnose(const Trace& trace) {
  Diagnosis all{.import_time = time_in(Cause::imports, trace),
                .tracing_time = time_in(Cause::tracing, trace),
                .unseen_time = time_in(Cause::unseen, trace)};
  const bool is_blind =
      !trace.problems.empty() && *trace.problems.begin() <= trace::Problem::cupti_failed;
  if (is_blind || (all.unseen_time > 0 && all.unseen_time > trace.gpu_time))
    return {.unseen_time = trace.wall_time};
  std::vector<Finding>& found = all.findings;
  for (int k = 0; k <= static_cast<int>(Cause::kernels); ++k)
    found.push_back(sum_of(static_cast<Cause>(k), trace));

  // A run that a kernel broke did not do what its author meant to time.
  if (!trace.failure || (trace.launches > 0 && !trace::is_kernel_fault(trace.failure->status))) {
    judge(found, trace);
    if (const auto early = early_timer(trace)) {
      // Beside a wrong timing, only costs that recur still need action.
      for (Finding& one : found) one.needs_action &= one.weight > 2 * one.saving;
      found.push_back(about_line(Kind::early_timer, early->end, ""));
      found.back().stopwatch = early;
      found.back().true_time = early->intervals.until_done;
    }
  }
  if (trace.failure)
    found.push_back(about_line(Kind::cuda_error, trace.failure->launch, trace.failure->kernel));
  std::erase_if(found, [](const Finding& one) { return !one.needs_action && one.tally.time <= 0; });
  const bool is_healthy = std::ranges::none_of(found, &Finding::needs_action);
  sort_stably(found, std::greater(), [&](const Finding& one) {
    return std::pair(urgency(one, is_healthy), one.needs_action ? one.weight : one.tally.time);
  });
  return all;
}

}  // namespace gpubench::why
