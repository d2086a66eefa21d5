#include "src/findings/reuse.hpp"

#include <algorithm>

#include "src/measure/sampler.hpp"
#include "src/run/context.hpp"

namespace gpubench {
namespace {

constexpr int most_runs = 3;

/// A pipeline and a mapped buffer move the data in every call, so each gives way to the nearest
/// method that leaves them in the GPU's memory.
Tuning keeping_data_on_gpu(Tuning tuning) {
  if (tuning.way == Way::pipeline) tuning.way = Way::slots;
  if (tuning.way == Way::mapped) tuning.way = Way::copy_kernel;
  return tuning;
}

/// Adds calls if the count that was worked out falls short. Empty if they would take too long.
std::optional<ReuseRun> run_until_repaid(PreparedCase& prepared, ReuseRun run, const Reuse& reuse,
                                         double allowance) {
  const Repayment& wanted = run.repays_startup ? reuse.startup : reuse.copies;
  run.calls = wanted.calls;
  for (int runs = 1;; ++runs) {
    const double to_beat = (static_cast<double>(run.calls) * reuse.cpu) - wanted.beforehand;
    if (2 * most_runs * to_beat > allowance) return std::nullopt;  // with any warm-up
    const auto samples = static_cast<std::size_t>(std::clamp(2e-3 / to_beat, 1.0, 15.0));
    const Sampling sampling{
        .warm_up = 3e-3, .exact_samples = samples, .is_warm = to_beat >= needs_no_warm_up};
    run.seconds = prepared.measure(reuse.total->id, sampling, run.calls).time.median;
    if (run.seconds < to_beat || runs == most_runs) return run;
    run.calls += calls_to_repay(2 * (run.seconds - to_beat), reuse.cpu - reuse.resident);
  }
}

void check_series(const Series& series, const Results& results, const SweptCases& swept,
                  RunContext& context) {
  const CaseFactory cases(series, swept);
  std::unique_ptr<PreparedCase> prepared;  // kept, as the transfer modes often share it
  for (const Reuse& reuse : reuse_in(series, results)) {
    if (!context.can_run(Target::gpu) || context.is_stopping()) return;
    const RowId& row = reuse.total->id;
    context.sink().on_progress("checking reuse: " + name_of(row));
    const auto instance = cases.case_at(reuse.position);
    if (!prepared || &prepared->instance() != instance.get())
      prepared = std::make_unique<PreparedCase>(instance, context.environment());
    const auto run_both = [&] {
      for (const bool repays_startup : {false, true}) {
        if (auto run = run_until_repaid(*prepared,
                                        {series.id, reuse.position, reuse.transfer, repays_startup},
                                        reuse, context.environment().max_time / 10))
          context.record(*run);
      }
    };
    const auto skipped = context.attempt(row.point, [&] {
      Point point{row.point, instance, {row}};
      if (const auto& tuning = reuse.total->repetitions[0].tuning)
        point.tunings_to_try = {keeping_data_on_gpu(*tuning)};
      prepared->prepare(point, {});
      wait_for_threads_to_sleep();
      context.watch(true, run_both);
    });
    if (skipped) return;
  }
}

}  // namespace

void check_reuse(const SweptCases& swept, RunContext& context) {
  const Environment& environment = context.environment();
  if (environment.cache == Cache::cold) return;  // calls in a row are warm
  const Results results = context.recorder().results();
  const double deadline = environment.clock() + (environment.max_time / 3);
  for (const Series& series : along_longest_axes(results)) {
    const bool is_done = std::ranges::count(results.reuse_runs, series.id, &ReuseRun::sweep) > 0;
    if (!is_done && environment.clock() < deadline) check_series(series, results, swept, context);
  }
}

}  // namespace gpubench
