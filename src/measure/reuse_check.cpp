#include <utility>

#include "src/analysis/reuse.hpp"
#include "src/analysis/series.hpp"
#include "src/measure/follow_up.hpp"

namespace gpubench {
namespace {

constexpr int most_runs = 3;

/// Adds calls if the count that was worked out falls short. Empty if they would take too long.
std::optional<ReuseRun> run_until_repaid(Arena& arena, ReuseRun run, const Reuse& reuse,
                                         double allowance) {
  const Repayment& wanted = run.repays_startup ? reuse.startup : reuse.copies;
  run.calls = wanted.calls;
  for (int runs = 1;; ++runs) {
    const double to_beat = (static_cast<double>(run.calls) * reuse.cpu) - wanted.beforehand;
    if (2 * most_runs * to_beat > allowance) return std::nullopt;  // each has its warm-up
    run.seconds = arena.take_turn(reuse.total->id, run.calls);
    if (run.seconds < to_beat || runs == most_runs) return run;
    run.calls += calls_to_repay(2 * (run.seconds - to_beat), reuse.cpu - reuse.resident);
  }
}

void check_series(const Series& series, const Results& results, const Aftermath& aftermath) {
  std::map<std::size_t, std::vector<Reuse>> by_position;  // which share their data
  for (const Reuse& reuse : reuse_in(series, results)) by_position[reuse.position].push_back(reuse);
  ExtraCases cases(series, aftermath);
  for (const auto& entry : by_position) {
    if (!cases.can_run(Target::gpu)) return;
    cases.attempt(entry.first, "checking reuse", [&](Arena& arena) {
      for (const Reuse& reuse : entry.second) {
        for (const bool repays_startup : {false, true}) {
          if (auto run = run_until_repaid(arena, {series.id, reuse.transfer, repays_startup}, reuse,
                                          cases.allowance()))
            aftermath.recorder->add(std::move(*run));
        }
      }
    });
  }
}

}  // namespace

void check_reuse(const Aftermath& aftermath) {
  if (aftermath.environment->cache == Cache::cold) return;  // calls in a row are warm
  const Results results = aftermath.recorder->results();
  const Clock& clock = aftermath.environment->clock;
  const double deadline = clock() + (aftermath.environment->max_time / 2);
  for (const Series& series : along_longest_axes(results)) {
    if (clock() < deadline) check_series(series, results, aftermath);
  }
}

}  // namespace gpubench
