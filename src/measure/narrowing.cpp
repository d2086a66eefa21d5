#include <algorithm>
#include <iterator>
#include <limits>
#include <list>
#include <set>
#include <utility>

#include "src/analysis/statistics.hpp"
#include "src/analysis/sweeps.hpp"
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

Rematch::Rounds play(Arena& arena, std::vector<RowId> baselines, std::vector<RowId> challengers) {
  Rematch::Rounds rounds;
  while (needs_another_round(rounds)) {
    const double baseline = fastest_turn(arena, baselines);
    rounds.push_back({baseline, fastest_turn(arena, challengers)});
  }
  return rounds;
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
        challengers_(best_rows(series, pairing.challenger)),
        time_left_(cases.allowance()) {}

  /// One more rematch. False once there is none to hold.
  bool advance(const Clock& clock, Recorder& recorder) {
    if (evidence_.swept.empty() || steps_++ == most_rematches ||
        !cases_->can_run(challenger_.target))
      return false;
    const auto position = next_rematch(standings_of(evidence_), cases_->between(), barred_);
    if (!position) return false;
    const auto hold = [&, at = *position](Arena& arena) {
      auto rounds = play(arena, entrants_at(baselines_, at), entrants_at(challengers_, at));
      recorder.add(Rematch{series_->id, challenger_.name, at, rounds});
      evidence_.rematches[at].push_back(std::move(rounds));
    };
    const double start = clock();
    const bool fits =
        least_cost(baselines_, *position) + least_cost(challengers_, *position) <= time_left_;
    if (!fits || !cases_->attempt(*position, "narrowing " + challenger_.name, hold))
      barred_.insert(*position);
    time_left_ -= clock() - start;
    return true;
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
  double time_left_;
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
  // In rotation, which spreads each one's rematches over time, and so over the machine's moods.
  while (!open.empty()) {
    for (auto one = open.begin(); one != open.end();)
      one = one->advance(aftermath.environment->clock, *aftermath.recorder) ? std::next(one)
                                                                            : open.erase(one);
  }
}

}  // namespace gpubench
