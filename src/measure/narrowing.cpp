#include <algorithm>
#include <iterator>
#include <limits>
#include <list>
#include <set>
#include <utility>

#include "src/analysis/series.hpp"
#include "src/analysis/statistics.hpp"
#include "src/measure/follow_up.hpp"

namespace gpubench {
namespace {

constexpr std::size_t most_rematches = 32;
constexpr double fewest_calls = 7;     // of each variant in a rematch
constexpr double out_of_the_race = 2;  // times its side's best

using BestRows = std::map<std::size_t, const Row*>;

/// The rows at the positions on either side, or twice the one at `position`.
std::pair<const Row*, const Row*> around(const BestRows& rows, std::size_t position) {
  return {std::prev(rows.upper_bound(position))->second, rows.lower_bound(position)->second};
}

/// The variants that may be a side's fastest at `position`.
std::vector<RowId> entrants_at(const BestRows& rows, std::size_t position) {
  const auto [below, above] = around(rows, position);
  if (below->id.point.variant == above->id.point.variant) return {below->id};
  return {below->id, above->id};
}

/// The side's best time in one round. Variants that are far behind leave the list.
double fastest_turn(Arena& arena, std::vector<RowId>& entrants) {
  std::map<std::string, double> times;
  double best = std::numeric_limits<double>::infinity();
  for (const RowId& row : entrants)
    best = std::min(best, times[row.point.variant] = arena.take_turn(row));
  std::erase_if(entrants, [&](const RowId& row) {
    return times[row.point.variant] > out_of_the_race * best;
  });
  return best;
}

/// One pairing of one series.
class Narrowing {
 public:
  Narrowing(const Series& series, const Pairing& pairing, ExtraCases& cases)
      : series_(&series),
        challenger_(pairing.challenger),
        cases_(&cases),
        evidence_(evidence_of(series, pairing)),
        baselines_(best_rows(series, pairing.baseline)),
        challengers_(best_rows(series, pairing.challenger)) {}

  /// One more rematch, if it fits into `run_time_left` too. False once there is none to hold.
  bool advance(const Clock& clock, double run_time_left, Recorder& recorder) {
    if (evidence_.swept.empty() || steps_++ == most_rematches ||
        !cases_->can_run(challenger_.target))
      return false;
    const auto position = next_rematch(standings_of(evidence_), cases_->between(), barred_);
    if (!position) return false;
    const double start = clock();
    const double time_left = std::min(cases_->allowance() - spent_, run_time_left);
    const auto hold = [&, at = *position](Arena& arena) {
      auto baselines = entrants_at(baselines_, at);
      auto challengers = entrants_at(challengers_, at);
      Rounds rounds;
      while (needs_another_round(rounds) &&
             (rounds.size() < fewest_rounds || clock() < start + time_left)) {
        const double baseline = fastest_turn(arena, baselines);
        rounds.push_back({baseline, fastest_turn(arena, challengers)});
      }
      recorder.add(PairedMeasurement{series_->id, challenger_.name, at, rounds});
      evidence_.rematches[at].push_back(std::move(rounds));
    };
    const bool fits =
        least_cost(baselines_, *position) + least_cost(challengers_, *position) <= time_left;
    if (!fits || !cases_->attempt(*position, "narrowing " + challenger_.name, hold))
      barred_.insert(*position);
    if (!fits && !std::exchange(lacked_time_, true))
      recorder.add(CutShort{series_->id, challenger_.name});
    spent_ += clock() - start;
    return true;
  }

  /// The least goes next. The GPU's crossovers are the main question, and get twice the time.
  [[nodiscard]] double turn_order() const {
    return challenger_.target == Target::gpu ? spent_ : 2 * spent_;
  }

 private:
  /// Of one side's part in a rematch, going by its neighbours.
  [[nodiscard]] double least_cost(const BestRows& rows, std::size_t position) const {
    const auto cost_at = [&](const Row* row) {
      const double planning = row->repetitions[0].planning.value_or(Planning{}).seconds;
      return std::pair(static_cast<double>(position_of(row->id.point, *series_)),
                       planning + (fewest_calls * time_of(*row).median));
    };
    const auto [below, above] = around(rows, position);
    return on_log_line(static_cast<double>(position), cost_at(below), cost_at(above));
  }

  const Series* series_;
  Side challenger_;
  ExtraCases* cases_;
  Evidence evidence_;
  BestRows baselines_;
  BestRows challengers_;
  double spent_ = 0;
  bool lacked_time_ = false;
  std::size_t steps_ = 0;
  std::set<std::size_t> barred_;
};

}  // namespace

void narrow_crossovers(const Aftermath& aftermath) {
  const Results swept = aftermath.recorder->results();
  const auto all_series = along_all_axes(swept);
  std::list<ExtraCases> cases;
  std::list<Narrowing> open;
  for (const Series& series : all_series) {
    cases.emplace_back(series, aftermath);
    for (const Pairing& pairing : all_pairings()) open.emplace_back(series, pairing, cases.back());
  }
  // The one that has had least time goes next. That finishes the cheap ones, and spreads each one's
  // rematches over the machine's good and bad moments.
  const Clock& clock = aftermath.environment->clock;
  const double deadline = clock() + (aftermath.environment->max_time / 2);
  while (!open.empty()) {
    const auto next = std::ranges::min_element(open, {}, &Narrowing::turn_order);
    if (!next->advance(clock, deadline - clock(), *aftermath.recorder)) open.erase(next);
  }
}

}  // namespace gpubench
