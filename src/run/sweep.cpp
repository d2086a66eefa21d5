#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/measure/sampler.hpp"
#include "src/run/context.hpp"
#include "src/run/preflight.hpp"
#include "src/subjects/current_point.hpp"

namespace gpubench {
namespace {

constexpr std::size_t most_fatal_failures = 10;

/// Keeps each point within --max-time, and notes the cold first calls. Rows may come in any order;
/// one case and one variant are kept ready, so the plan's order is the quickest.
class Sweep {
 public:
  Sweep(std::size_t repetitions, RunContext& context)
      : repetitions_(repetitions), context_(&context), environment_(&context.environment()) {
    for (const FirstCall& call : context.recorder().results().first_calls)
      history_of(call.point) = {.first_call = call, .first_call_is_recorded = true};
  }
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep() { release_ready(); }

  /// Empty once the point has been skipped or has failed.
  std::optional<Row> measure(const Point& point, const RowId& row) {
    if (context_->recorder().skip_of(point.id) != nullptr || context_->is_stopping())
      return std::nullopt;
    if (ready_ != &point) release_ready();
    const bool is_slowest = row.timer == Timer::total && row.transfer == transfers_of(point).back();
    Measurement measured;
    const auto skipped = context_->attempt(point.id, [&] {
      if (ready_ != &point) set_up(point);
      Sampling sampling = environment_->sampling;
      sampling.time_limit = time_for_rows_ / static_cast<double>(point.rows.size() * repetitions_);
      sampling.is_warm =
          is_slowest && verified_call_ >= std::max(needs_no_warm_up, sampling.warm_up);
      const auto seen = context_->watch(point.id.target == Target::gpu,
                                        [&] { measured = case_->measure(row, sampling); });
      measured.disturbances = seen;
    });
    if (!skipped) {
      if (is_slowest) history_of(point.id).forecast.learn(*point.instance, measured.time.median);
      Row found = ready_row_;
      found.id = row;
      found.repetitions = {measured};
      return found;
    }
    if (skipped->status == Status::skipped) context_->record(*skipped);
    if (skipped->status == Status::failed) case_.reset();  // whose data it may have damaged
    ready_ = nullptr;
    return std::nullopt;
  }

  /// In place of a search, when it is next measured.
  void use_all_threads(const Point& point) {
    release_ready();
    untuned_ = &point;
  }

  /// Learns from a row that an earlier run measured, as if this one had.
  void recall(const Point& point, const Measurement& measured) {
    const double call = measured.time.median;
    history_of(point.id).forecast.learn(*point.instance, call);
    note_swept(point, (poisons.size() * call) + measured.planning.value_or(Planning{}).seconds);
  }

  [[nodiscard]] SweptCases swept(const std::vector<Point>& planned) const {
    SweptCases all = swept_;
    for (const Point& point : planned)
      all.try_emplace(case_name_of(point.id), SweptCase{point.instance});
    return all;
  }

 private:
  /// What is known of one variant of one series.
  struct History {
    Forecast forecast{};
    double library_load = 0;
    std::optional<FirstCall> first_call{};
    bool first_call_is_recorded = false;
    bool restores_input = false;
    std::set<std::size_t> sizes_called{};  ///< of a variant that may compile
  };

  /// In the point's own name, as freeing its memory is what shows a heap that it damaged.
  void release_ready() {
    if (ready_ == nullptr) return;
    const CurrentPoint releasing(std::exchange(ready_, nullptr)->id, *environment_);
    case_->release_variants();
  }

  void note_swept(const Point& point, double seconds) {
    SweptCase& swept = swept_[case_name_of(point.id)];
    swept = {point.instance, swept.seconds + seconds};
  }

  void set_up(const Point& point) {
    if (!case_ || &case_->instance() != point.instance.get())
      case_ = std::make_unique<PreparedCase>(point.instance, *environment_);
    case_->release_variants();
    const bool is_new = started_.insert(&point).second;
    if (is_new) preflight(point);

    History& history = history_of(point.id);
    Point prepared = point;
    prepared.restores_input = history.restores_input;
    if (&point == untuned_) prepared.tunings_to_try = {{.threads = environment_->threads}};
    time_for_rows_ = environment_->max_time;
    const double start = environment_->clock();
    const PreparedVariant& variant = case_->prepare(
        prepared, {[&](Trial& trial, double seconds) { note_first_call(point, trial, seconds); },
                   [&](const Arrays& inputs, const Arrays& results) {
                     if (is_new) context_->sink().on_output(point, inputs, results);
                   }});
    if (is_new) note_swept(point, environment_->clock() - start);
    time_for_rows_ -= variant.verifying_seconds + variant.trial->tuning_seconds() +
                      variant.trial->planning().value_or(Planning{}).seconds;
    verified_call_ = variant.call_seconds;

    history.forecast.learn(*point.instance, variant.call_seconds);
    if (!history.restores_input && finds_that_input_is_consumed(point, variant)) {
      history.restores_input = true;
      return set_up(point);  // as any tuning went by the wrong times too
    }
    ready_row_ = variant.trial->describe();
    if (history.first_call && !std::exchange(history.first_call_is_recorded, true))
      context_->record(*history.first_call);
    ready_ = &point;
  }

  bool finds_that_input_is_consumed(const Point& point, const PreparedVariant& variant) {
    std::optional<double> speedup;
    time_for_rows_ -= seconds_for(environment_->clock, [&] {
      speedup = variant.trial->speedup_on_reused_input(variant.call_seconds);
    });
    if (!speedup) return false;
    context_->sink().on_notice(
        fmt::format("{} is {} {} on what its last call left, so from this size on its input is "
                    "restored before each call",
                    name_of(point.id), format_ratio(std::max(*speedup, 1 / *speedup)),
                    *speedup > 1 ? "faster" : "slower"));
    return true;
  }

  [[nodiscard]] double calls_for(const Point& point) const {
    // About half of a GPU point's timers are long: those with the copies, or those with the kernel.
    const std::size_t long_rows = (point.rows.size() + 1) / 2;
    return std::max(poisons.size(), transfers_of(point).size()) +
           (repetitions_ * long_rows * (1 + fewest_samples));
  }

  void preflight(const Point& point) {
    if (context_->recorder().fatal_failures_like(point.id) >= most_fatal_failures) {
      throw Unavailable(
          fmt::format("not run, as this variant has crashed, hung or lost the GPU {} times",
                      most_fatal_failures));
    }
    require_runnable(point, *environment_);
    load_library(point);
    require_time(point, calls_for(point), "");
    if (point.instance->declared.reference.prepare) return;
    const Variant& variant = reference_variant(point.instance->declared);
    if (!variant.skip_reason.empty()) return;  // which the verifier reports
    const PointId id = point_of(*point.instance, variant);
    if (context_->recorder().has_failed(id)) {  // and if that was a crash, it would crash again
      throw failure_of_reference(variant.name, context_->recorder().skip_of(id)->reason);
    }
    if (swept_.contains(case_name_of(id))) return;
    require_time({id, point.instance, {{id, Timer::total, {}}}}, 1,
                 fmt::format("the {} variant, which is the reference, ", variant.name));
  }

  void load_library(const Point& point) {
    const Library* library = variant_of(*point.instance, point.id.variant).library;
    if (library == nullptr || loaded_.contains(library)) return;
    LibraryReport report;
    history_of(point.id).library_load =
        seconds_for(environment_->clock, [&] { report = load(*library); });
    if (report.has_own_threads) wait_for_threads_to_sleep();
    context_->record(LoadedLibrary{std::string(library->name), report});
    loaded_.insert(library);
  }

  /// 0 if there can be no such case.
  double pilot_seconds(const Point& point, const Case& smaller) try {
    case_->release_all();  // two cases at once might not fit
    const MakeTrial make_trial = smaller.subject->make_inputs(smaller, *environment_);
    const auto trial = make_trial(variant_of(smaller, point.id.variant));
    Point small = point;
    small.id.size = smaller.size;
    note_first_call(small, *trial, trial->prepare());
    const auto slowest = transfers_of(point).back();
    trial->time_afresh(slowest);
    return trial->time_afresh(slowest);
  } catch (const SizeRefused&) {
    return 0;
  }

  void require_time(const Point& point, double calls, std::string_view whose) {
    const auto pilot = [&](const Case& smaller) { return pilot_seconds(point, smaller); };
    const double allowed = environment_->max_time;
    const double call =
        history_of(point.id).forecast.call_seconds(*point.instance, allowed / calls, pilot);
    if (call * calls > allowed) {
      throw Unavailable(
          fmt::format("{}would take about {} at {} a call, and {} is allowed; {} "
                      "lifts the limit",
                      whose, format_time(call * calls), format_time(call), format_time(allowed),
                      setting("max-time", fmt::format("{:.0f}", std::ceil(1.5 * call * calls)))));
    }
  }

  void note_first_call(const Point& point, Trial& trial, double prepare_seconds) {
    const Variant& variant = variant_of(*point.instance, point.id.variant);
    History& history = history_of(point.id);
    if (variant.may_compile ? !history.sizes_called.insert(point.id.size).second
                            : history.first_call.has_value())
      return;
    // Tuning makes calls of its own, after which none is cold.
    if (variant.tunes_threads) return;
    auto transfer = transfers_of(point).front();
    if (transfer == Transfer::staged) transfer.reset();
    const double call = trial.time_afresh(transfer);
    const FirstCall first{point.id, history.library_load + prepare_seconds, call};
    time_for_rows_ -= call;
    if (!variant.may_compile) {
      history.first_call = first;
      return;
    }
    context_->record(first);
    // Nothing foresees the smallest size. A second call tells a slow function from compiling.
    if (started_.contains(&point) && call * calls_for(point) > environment_->max_time) {
      history.forecast.learn(*point.instance, trial.time_afresh(transfer));
      require_time(point, calls_for(point), "");
    }
  }

  History& history_of(PointId point) {
    point.size = 0;
    return histories_[full_name_of(point)];
  }

  std::size_t repetitions_;
  RunContext* context_;
  const Environment* environment_;
  std::map<std::string, History> histories_;
  std::set<const Library*> loaded_;
  std::set<const Point*> started_;
  SweptCases swept_;
  std::unique_ptr<PreparedCase> case_;
  const Point* ready_ = nullptr;
  const Point* untuned_ = nullptr;
  Row ready_row_;
  double time_for_rows_ = 0;  ///< what tuning and verifying the ready point left of --max-time
  double verified_call_ = 0;  ///< the seconds of its last call, by its slowest transfer mode
};

struct PlannedRow {
  const Point* point;
  const RowId* id;
};

/// Disturbance only adds time, so the faster of the two measurements is kept.
void measure_surprises_again(const std::vector<PlannedRow>& rows, Sweep& sweep,
                             RunContext& context) {
  const Results results = context.recorder().results();
  std::map<std::string, double> surprises;
  std::set<std::string> badly_tuned;
  for (const Series& series : along_all_axes(results)) {
    const auto surprising = surprising_rows(series);
    for (const Row* row : series.rows) {
      if (is_badly_tuned(*row, series)) badly_tuned.insert(name_of(row->id));
      if (badly_tuned.contains(name_of(row->id)) || std::ranges::count(surprising, row) > 0)
        surprises[name_of(row->id)] = row->repetitions[0].time.median;
    }
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const auto& [point, id] = rows[place];
    const auto first = surprises.find(name_of(*id));
    if (first == surprises.end()) continue;
    context.sink().on_progress("measuring again: " + first->first);
    if (badly_tuned.contains(first->first)) sweep.use_all_threads(*point);
    auto again = sweep.measure(*point, *id);
    if (!again || again->repetitions[0].time.median >= first->second) continue;
    again->repetitions[0].first_median = first->second;
    context.record(MeasuredRow{place, *again, true});
  }
}

}  // namespace

SweptCases sweep(const std::vector<Point>& points, const Config& config, RunContext& context) {
  const std::size_t repetitions = config.schedule.repetitions;
  std::vector<PlannedRow> rows;
  for (const Point& point : points) {
    for (const RowId& id : point.rows) rows.push_back({&point, &id});
  }
  Sweep sweep(repetitions, context);
  std::vector<ScheduledRow> scheduled;
  std::size_t done = 0;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const auto measure = [&, place](std::size_t repetition) -> std::optional<double> {
      const auto& [point, id] = rows[place];
      ++done;
      if (const Row* known = context.recorder().row_at(place);
          known != nullptr && repetition < known->repetitions.size()) {
        if (repetition == 0) sweep.recall(*point, known->repetitions[0]);
        return known->repetitions[repetition].time.median;
      }
      context.sink().on_steps(done - 1, rows.size() * repetitions);
      context.sink().on_progress(
          fmt::format("[{}/{}] {}", done, rows.size() * repetitions, name_of(*id)));
      const auto measured = sweep.measure(*point, *id);
      if (!measured) return std::nullopt;
      context.record(MeasuredRow{place, *measured});
      return measured->repetitions[0].time.median;
    };
    const auto keep = [&, place](Aggregate found) {
      context.record(RowAggregate{place, std::move(found)});
    };
    scheduled.push_back({measure, keep});
  }
  run_with_google_benchmark(scheduled, config.schedule);
  if (config.refining != Refining::none && repetitions == 1)
    measure_surprises_again(rows, sweep, context);
  return sweep.swept(points);
}

}  // namespace gpubench
