// The parts of an answer that only a race of functions has.
#include <algorithm>
#include <ranges>

#include "src/findings/answer.hpp"

namespace gpubench {
namespace {

constexpr double slow_first_call = 0.02;  // seconds
constexpr double far_slower_at_first = 10;

double seconds_of(const Row& row) { return time_of(row).median; }

/// Each GPU function's own crossover, as the answer's first lines have only the fastest's.
void add_own_crossovers(const Crossovers& all, Findings& found) {
  std::map<std::string, finding::OwnCrossover> own;
  for (const Crossover& race : all) {
    const Side& side = race.pairing.challenger;
    if (!is_gpu_against_cpu(race.pairing) || side.variant.empty()) continue;
    auto& one = own.try_emplace(side.variant, finding::OwnCrossover{side.variant}).first->second;
    (side.transfer ? one.with_copies : one.resident) = race;
  }
  for (const auto& [name, one] : own) found.emplace_back(one);
}

/// With the figures of the largest size, where a GPU has its best chance.
void add_next_step(const Series& series, Findings& found) {
  const auto rows = best_rows(series, side_of(Target::cpu));
  if (rows.empty()) return;
  const auto& [size, row] = *rows.rbegin();
  found.emplace_back(finding::NextStep{size, row->demand.input_bytes, row->demand.output_bytes,
                                       Seconds(seconds_of(*row))});
}

/// First calls that took far longer than the calls after them.
void add_first_calls(const Series& series, const Results& results, Findings& found) {
  std::map<std::string, finding::SlowFirstCall> slow;
  for (const auto& [point, prepare, call] : results.first_calls) {
    if (point.series != series.id.series || call < slow_first_call) continue;
    const auto transfer =
        point.target == Target::gpu ? std::optional(Transfer::pageable) : std::nullopt;
    const auto later = on_log_curve(point.size, curve_of(series, {point, Timer::total, transfer}));
    if (!later || call <= far_slower_at_first * *later) continue;
    const auto [known, is_new] =
        slow.insert({point.variant, {point.variant, point.size, Seconds(call)}});
    if (!is_new) ++known->second.more_sizes;
  }
  for (const auto& [name, first] : slow) found.emplace_back(first);
}

/// Against a built-in workload that was measured on the same data, at the largest size.
void add_gain(const Series& series, const Side& side, const Results& results,
              finding::TunedCode& found) {
  const auto ours = best_rows(series, side);
  for (const auto& [size, row] : ours | std::views::reverse) {
    const Row* best = nullptr;
    for (const Row& other : results.rows) {
      if (other.function || other.id.point.target != side.target || other.id.timer != side.timer ||
          other.id.point.size != row->function.value_or(FunctionInfo{}).elements)
        continue;
      if (best == nullptr || seconds_of(other) < seconds_of(*best)) best = &other;
    }
    if (best == nullptr) continue;
    found.built_in = best->id.point.series.workload;
    found.gains.push_back(
        {side.target, side.transfer.has_value(), size, seconds_of(*row) / seconds_of(*best)});
    return;
  }
}

}  // namespace

Findings findings_on_functions(const Series& series, const Crossovers& all,
                               const Results& results) {
  Findings found;
  add_own_crossovers(all, found);
  // Resident times alone would leave out a function that does its own copies.
  if (const auto rows = best_rows(series, copying_side(""));
      !rows.empty() && variants_in(series, Target::gpu).size() > 1 &&
      has_function_that_copies(series)) {
    const auto& [size, row] = *rows.rbegin();
    found.emplace_back(finding::FastestWithCopies{row->id.point.variant, size});
  }
  for (const Findings& more :
       {findings_on_traces(series, results), findings_on_fixes(series, results)})
    found.insert(found.end(), more.begin(), more.end());
  add_first_calls(series, results, found);
  finding::TunedCode tuned;
  for (const Side& side : {side_of(Target::cpu), side_of(Target::gpu), copying_side("")})
    add_gain(series, side, results, tuned);
  if (!tuned.gains.empty()) found.emplace_back(tuned);
  if (std::ranges::count(results.skipped, Status::no_gpu, &Skipped::status) > 0) {
    found.emplace_back(finding::NoGpu{results.machine.why_no_gpu});
    add_next_step(series, found);
  }
  return found;
}

}  // namespace gpubench
