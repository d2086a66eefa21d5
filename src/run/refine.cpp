// The one loop: the analysis names positions, the sides take turns there, and it looks again.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <ranges>

#include "src/io/sorting.hpp"
#include "src/model/statistics.hpp"
#include "src/run/context.hpp"
#include "src/run/preflight.hpp"
#include "src/run/tuning_history.hpp"

namespace gpubench {
namespace {

constexpr double fewest_passes = 6;
constexpr double most_passes = 12;
constexpr double share_for_a_pass = 0.011;  // of --max-time, unless that leaves too few
constexpr double share_for_a_series = 0.2;
constexpr double share_for_all_series = 1.4;
constexpr double share_for_a_verdict = 0.7;  // of the time that its series has left
constexpr std::size_t rounds_in_a_pass = 24;
constexpr std::size_t rounds_to_confirm = 5;
constexpr double wide_interval = 2;      // as a factor of size
constexpr double slowest_candidate = 3;  // times its side's best

/// The pairings that want each position.
using Wanted = std::map<std::size_t, std::vector<Pairing>>;

struct Candidate {
  RowId like;
  double call_seconds;
};

/// The rows that may be the side's fastest at `position`, going by the sweep.
std::vector<Candidate> candidates(const Series& series, const Side& side, std::size_t position) {
  std::vector<Candidate> found;
  std::set<std::string> seen;
  for (const Row* row : series.rows) {
    if (!is_on(side, row->id) || !seen.insert(row->id.point.variant).second) continue;
    if (const auto seconds = on_log_curve(position, curve_of(series, row->id)))
      found.push_back({row->id, *seconds});
  }
  if (found.empty()) return found;
  const auto role_of = [](const Candidate& one) { return one.like.point.role; };
  // The tuned variant tries all threads too. But a table's rivals must all be of the same turns.
  const bool skips_all_threads =
      std::ranges::count(found, VariantRole::tuned_threads, role_of) > 0 &&
      !positions_in(series).contains(position);
  const double best = std::ranges::min(found, {}, &Candidate::call_seconds).call_seconds;
  std::erase_if(found, [&](const Candidate& one) {
    return one.call_seconds > slowest_candidate * best ||
           (skips_all_threads && role_of(one) == VariantRole::all_threads);
  });
  return found;
}

class SeriesRefiner {
 public:
  SeriesRefiner(Series series, const SweptCases& swept, Refining refining, RunContext& context)
      : series_(std::move(series)),
        cases_(series_, swept),
        tunings_(series_),
        refining_(refining),
        context_(&context) {
    for (const Skipped* skip : series_.skipped) {
      if (skip->status != Status::failed) continue;
      refused_.insert(position_of(skip->point, series_));
      const bool was_added_by_refining = !swept.contains(case_name_of(skip->point));
      has_failed_ |= was_added_by_refining;
    }
  }

  /// The last pass adds no position, as none could be measured a second time.
  [[nodiscard]] Wanted wanted(bool is_last_pass) const {
    Wanted found;
    for (const Crossover& crossover : crossovers_of(series_)) {
      if (has_failed_ || !context_->can_run(crossover.pairing.challenger.target)) continue;
      for (const std::size_t position :
           refining_ == Refining::confirm
               ? unconfirmed_positions(crossover)
               : next_positions(crossover, is_last_pass ? Between::none : cases_.between())) {
        if (!refused_.contains(position)) found[position].push_back(crossover.pairing);
      }
    }
    return found;
  }

  void run_pass(std::size_t pass, const Wanted& wanted, double seconds) {
    pass_ = pass;
    const double start = now();
    const double end = start + seconds;
    std::erase_if(prepared_, [&](const auto& entry) { return !wanted.contains(entry.first); });
    std::vector<Turns> all = prepare(wanted, seconds);
    if (!all.empty() && !has_failed_) measure(wanted, all, std::max(end - now(), seconds / 2));
    // Fresh arrays in each pass keep one unlucky placement from deciding a size.
    std::erase_if(prepared_, [](const auto& entry) { return !entry.second.holds_a_plan(); });
    spent_ += now() - start;
  }

  [[nodiscard]] double seconds_left() const {
    return (share_for_a_series * context_->environment().max_time) - spent_;
  }

  /// Only a position inside a crossing's interval, or one that leaves the verdict open, counts.
  void note_what_lacked_time() const {
    for (const Crossover& crossover : crossovers_of(series_)) {
      const auto matters = [&](std::size_t position) {
        if (!lacked_time_.contains(position) || passes_.contains(position)) return false;
        if (!crossover.crossing) return crossover.verdict == Verdict::unclear;
        return position > crossover.crossing->low && position < crossover.crossing->high;
      };
      if (std::ranges::any_of(next_positions(crossover, cases_.between()), matters))
        context_->record(CutShort{series_.id, crossover.pairing.challenger.name});
    }
  }

  [[nodiscard]] const SweepId& id() const { return series_.id; }

 private:
  /// What the pairings at one position need.
  struct Need {
    std::size_t position;
    std::vector<Candidate> rows{};
    double seconds = 0;  ///< to prepare them, and for the fewest rounds
    std::size_t passes = 0;
  };

  [[nodiscard]] double now() const { return context_->environment().clock(); }

  [[nodiscard]] Need need_at(std::size_t position, const std::vector<Pairing>& pairings) const {
    Need need{position};
    std::set<RowKind> kinds;
    for (const Pairing& pairing : pairings) {
      for (const Side* side : {&pairing.baseline, &pairing.challenger}) {
        for (const Candidate& one : candidates(series_, *side, position)) {
          if (!kinds.insert(kind_of(one.like)).second) continue;
          need.rows.push_back(one);
          need.seconds += 2 * fewest_rounds * one.call_seconds;
        }
      }
    }
    // The sweep prepared more variants, and tuned from scratch, so its time is only a first guess.
    if (!prepared_.contains(position))
      need.seconds +=
          on_log_curve(position, seconds_to_prepare_).value_or(cases_.seconds_to_prepare(position));
    if (passes_.contains(position)) need.passes = passes_.at(position);
    return need;
  }

  /// Whether the advice for the largest size rests on one measurement there.
  [[nodiscard]] bool verdict_hangs_on(std::size_t position) const {
    return std::ranges::any_of(crossovers_of(series_), [&](const Crossover& crossover) {
      return position == crossover.largest() && unconfirmed_positions(crossover).contains(position);
    });
  }

  /// For each wide interval, the new position nearest its crossing, which narrows it most.
  [[nodiscard]] std::set<std::size_t> most_telling(const Wanted& wanted) const {
    std::set<std::size_t> found;
    for (const Crossover& crossover : crossovers_of(series_)) {
      if (!crossover.crossing) continue;
      const Crossing crossing = *crossover.crossing;
      if (crossing.high < wide_interval * crossing.low) continue;
      std::map<double, std::size_t> by_distance;
      for (const std::size_t position : std::views::keys(wanted)) {
        if (position > crossing.low && position < crossing.high && !passes_.contains(position))
          by_distance[std::abs(std::log(position / crossing.size))] = position;
      }
      if (!by_distance.empty()) found.insert(by_distance.begin()->second);
    }
    return found;
  }

  /// As many positions as half of the pass allows, the cheap and the little measured first. One of
  /// the sweep's own, or a telling one, may take two passes' time, or most of the series' if a
  /// verdict hangs on it.
  std::vector<Turns> prepare(const Wanted& wanted, double seconds) {
    std::vector<Need> needs;
    for (const auto& [position, pairings] : wanted) needs.push_back(need_at(position, pairings));
    sort_stably(needs, std::less(),
                [](const Need& need) { return need.seconds * (1 + need.passes); });
    const std::set<std::size_t> telling = most_telling(wanted);
    std::vector<Turns> all;
    const double end = now() + (seconds / 2);
    double spare = 2 * seconds;
    double bytes = 0;
    for (const Need& need : needs) {
      if (has_failed_ || context_->is_stopping()) break;
      const bool is_owed = need.passes == 0 && (telling.contains(need.position) ||
                                                positions_in(series_).contains(need.position));
      const auto decides = [&] {
        return need.seconds <= seconds_left() * share_for_a_verdict &&
               verdict_hangs_on(need.position);
      };
      if (now() + need.seconds <= end ||
          (is_owed && (need.seconds <= std::exchange(spare, 0) || decides()))) {
        prepare_position(need, all, bytes);
      } else {
        lacked_time_.insert(need.position);
      }
    }
    return all;
  }

  /// As the sweep did at this position, or else at the next above.
  [[nodiscard]] bool restores_input(const std::string& variant, std::size_t position) const {
    std::map<std::size_t, bool> swept;
    for (const Row* row : series_.rows) {
      if (row->id.point.variant == variant)
        swept[position_of(row->id.point, series_)] = row->demand.consumes_input;
    }
    const auto next = swept.lower_bound(position);
    return next != swept.end() && next->second;
  }

  /// Adds its rows to `all`, unless a variant refuses it, or it does not fit beside `bytes`.
  void prepare_position(const Need& need, std::vector<Turns>& all, double& bytes) {
    const Environment& environment = context_->environment();
    const auto instance = cases_.case_at(need.position);
    std::map<std::string, Point> points;
    for (const Candidate& one : need.rows) {
      if (!instance || std::ranges::count(instance->declared.variants, one.like.point.variant,
                                          &Variant::name) == 0) {
        refused_.insert(need.position);
        return;
      }
      const RowId row = row_on(*instance, one.like);
      const Point point{row.point,
                        instance,
                        {},
                        tunings_.to_try(row.point.variant, need.position, pass_),
                        restores_input(row.point.variant, need.position)};
      points.try_emplace(row.point.variant, point).first->second.rows.push_back(row);
    }
    double more = 0;
    for (const auto& [variant, point] : points) more += host_bytes_needed(point, environment);
    if (bytes + more > environment.max_memory) return;
    bytes += more;

    const double start = now();
    const auto [entry_of_case, is_new] =
        prepared_.try_emplace(need.position, instance, environment);
    PreparedCase& prepared = entry_of_case->second;
    for (const auto& entry : points) {
      const Point& point = entry.second;
      if (const auto error = context_->attempt(point.id, [&] { prepared.prepare(point, {}); })) {
        has_failed_ = error->status == Status::failed;
        refused_.insert(need.position);
        prepared_.erase(need.position);
        return;
      }
    }
    if (is_new) seconds_to_prepare_[need.position] = now() - start + 1e-6;
    for (const std::string& variant : std::views::keys(points))
      tunings_.note(variant, need.position, pass_, prepared.trial_of(variant).tuning());
    for (const auto& [like, call_seconds] : need.rows) {
      const int threads = prepared.trial_of(like.point.variant).threads();
      all.push_back({&prepared, row_on(*instance, like), call_seconds, threads});
    }
    ++passes_[need.position];
  }

  void measure(const Wanted& wanted, std::vector<Turns>& all, double seconds) {
    const std::size_t rounds =
        refining_ == Refining::confirm ? rounds_to_confirm : rounds_in_a_pass;
    const auto turns = [&] {
      has_failed_ = take_turns(all, seconds, rounds, pass_, *context_).has_value();
    };
    // Waking or inspecting the GPU can fail too, so a GPU point, if any, takes the blame.
    const auto target_of = [](const Turns& one) { return one.row.point.target; };
    const PointId& point = std::ranges::max_element(all, {}, target_of)->row.point;
    const auto error = context_->attempt(point, [&] {
      const auto disturbances = context_->watch(point.target == Target::gpu, turns);
      if (!has_failed_) record(wanted, all, disturbances);
    });
    if (error) has_failed_ = true;
  }

  /// Of the side's fastest variant in this pass. Null if it took no turn at that position.
  [[nodiscard]] const Turns* fastest(const std::vector<Turns>& all, const Side& side,
                                     std::size_t position) const {
    const Turns* best = nullptr;
    const auto time = [](const Turns& turns) { return undisturbed_time(turns.times); };
    for (const Turns& turns : all) {
      if (turns.times.empty() || position_of(turns.row.point, series_) != position ||
          !is_on(side, turns.row))
        continue;
      if (best == nullptr || time(turns) < time(*best)) best = &turns;
    }
    return best;
  }

  /// If the sweep has that row, it then goes by its turns.
  void refine_row(const Turns& turns) {
    const auto row = std::ranges::find(series_.rows, turns.row, &Row::id);
    if (row == series_.rows.end() || turns.times.empty()) return;
    auto& [copy, times] = refined_[name_of(turns.row)];
    if (times.empty()) copy = **row;
    times.push_back(undisturbed_time(turns.times));
    const double once = drift_if_measured_once;
    copy.refined = times.size() > 1 ? estimate_middle(times)
                                    : Estimate{times[0], times[0] / once, times[0] * once};
    *row = &copy;
    context_->record(RefinedRow{turns.row, *copy.refined});
  }

  void record(const Wanted& wanted, const std::vector<Turns>& all,
              const std::set<Disturbance>& disturbances) {
    for (const Turns& turns : all) refine_row(turns);
    for (const auto& [position, pairings] : wanted) {
      for (const Pairing& pairing : pairings) {
        const Turns* baseline = fastest(all, pairing.baseline, position);
        const Turns* challenger = fastest(all, pairing.challenger, position);
        if (baseline == nullptr || challenger == nullptr) continue;
        PairedMeasurement& paired = paired_.emplace_back(
            PairedMeasurement{series_.id, pairing.challenger.name, position, baseline->times,
                              challenger->times, disturbances, pass_});
        series_.paired.push_back(&paired);
        context_->record(paired);
      }
    }
  }

  Series series_;
  CaseFactory cases_;
  TuningHistory tunings_;
  Refining refining_;
  RunContext* context_;
  std::list<PairedMeasurement> paired_;
  std::map<std::string, std::pair<Row, std::vector<double>>>
      refined_;  ///< with its time in each pass
  std::map<std::size_t, PreparedCase> prepared_;
  std::map<std::size_t, std::size_t> passes_;  ///< at each position
  std::set<std::size_t> refused_;
  std::set<std::size_t> lacked_time_;
  std::map<double, double> seconds_to_prepare_;  ///< at each position, the last time
  std::size_t pass_ = 0;
  double spent_ = 0;
  bool has_failed_ = false;
};

/// Noise differs far more between passes than within one, so many short passes beat a few long.
std::size_t passes_for(std::size_t series, Refining refining) {
  if (refining == Refining::confirm) return fewest_passes;
  return std::clamp(share_for_all_series / series / share_for_a_pass, fewest_passes, most_passes);
}

}  // namespace

void refine(const SweptCases& swept, Refining refining, RunContext& context) {
  const Results results = context.recorder().results();
  std::list<SeriesRefiner> refiners;
  for (const Series& series : along_all_axes(results))
    refiners.emplace_back(series, swept, refining, context);

  // Every series has its first pass before any has its second, which spreads each over the run.
  const Environment& environment = context.environment();
  const std::size_t all_passes = passes_for(refiners.size(), refining);
  const double end = environment.clock() + (share_for_all_series * environment.max_time);
  const std::size_t passes_done = results.paired.empty() ? 0 : results.paired.back().pass;
  for (std::size_t pass = passes_done + 1; pass <= all_passes; ++pass) {
    std::vector<std::pair<SeriesRefiner*, Wanted>> open;
    for (SeriesRefiner& refiner : refiners) {
      if (Wanted wanted = refiner.wanted(pass == all_passes); !wanted.empty())
        open.emplace_back(&refiner, std::move(wanted));
    }
    std::size_t passes_left = open.size() * (all_passes - pass + 1);
    for (const auto& [refiner, wanted] : open) {
      if (context.is_stopping()) return;
      const SeriesId& series = refiner->id().series;
      context.sink().on_steps(pass - 1, all_passes);
      context.sink().on_progress(fmt::format("refining {} {}: pass {} of {}", series.workload,
                                             name_of(series.dtype), pass, all_passes));
      const double longest_pass = std::min(refiner->seconds_left() / (all_passes - pass + 1),
                                           share_for_a_series * environment.max_time / all_passes);
      refiner->run_pass(pass, wanted,
                        std::min(longest_pass, (end - environment.clock()) / passes_left--));
    }
  }
  for (const SeriesRefiner& refiner : refiners) refiner.note_what_lacked_time();
}

}  // namespace gpubench
