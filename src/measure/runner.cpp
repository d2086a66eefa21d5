#include "src/measure/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/host/threads.hpp"
#include "src/io/units.hpp"
#include "src/measure/current_point.hpp"
#include "src/measure/preflight.hpp"
#include "src/measure/sampler.hpp"
#include "src/measure/skips.hpp"
#include "src/plan/case.hpp"

namespace gpubench {
namespace {

/// The ways that the point's rows copy data. An empty entry is the plain call, if rows time it and
/// no other entry runs it. Pageable memory, as a rule the slowest, is last.
std::vector<std::optional<Transfer>> transfers_of(const Point& point) {
  std::vector<std::optional<Transfer>> transfers;
  for (const Transfer transfer :
       {Transfer::pinned, Transfer::overlap, Transfer::mapped, Transfer::pageable}) {
    if (std::ranges::count(point.rows, transfer, &RowId::transfer) > 0) {
      transfers.emplace_back(transfer);
    }
  }
  const bool times_plain_call =
      std::ranges::any_of(point.rows, [](const RowId& row) { return !row.transfer; });
  const bool runs_plain_call =
      std::ranges::any_of(transfers, [](auto one) { return one && has_phases(*one); });
  if (times_plain_call && !runs_plain_call) transfers.emplace_back();
  return transfers;
}

/// The fewest host-to-host calls that a point costs. About half of a GPU point's timers are long:
/// those with the copies, or those with the kernel.
double calls_needed(const Point& point, std::size_t repetitions) {
  const std::size_t long_rows = (point.rows.size() + 1) / 2;
  return static_cast<double>(std::max(poisons.size(), transfers_of(point).size()) +
                             (repetitions * long_rows * (1 + fewest_samples)));
}

Row row_of(const Point& point, const RowId& id, const Measurement& measured) {
  const Declaration& declared = point.subject->declared;
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  Row row{.id = id,
          .demand = demand_of(declared),
          .check = declared.reference.method,
          .shape = declared.shape,
          .repetitions = {measured}};
  row.demand.launches = variant.launches;
  if (variant.library != nullptr) row.library = variant.library->name;
  return row;
}

}  // namespace

Runner::Runner(Environment environment, std::size_t repetitions, Recorder& recorder,
               OnOutput on_output)
    : environment_(std::move(environment)),
      repetitions_(repetitions),
      recorder_(&recorder),
      on_output_(std::move(on_output)) {}

std::optional<double> Runner::measure(const Point& point, const RowId& row, std::size_t place) {
  if (given_up_.contains(&point)) return std::nullopt;
  if (point.id.target == Target::gpu && gpu_lost_at_) {
    give_up(point, {point.id, Status::failed,
                    "not run: the GPU is unusable since the error in " + *gpu_lost_at_});
    return std::nullopt;
  }
  const CurrentPoint current(point.id);
  try {
    if (ready_ != &point) set_up(point);
    const double share = time_for_rows_ / static_cast<double>(point.rows.size() * repetitions_);
    const LoadWatch load;
    Measurement measured = trial_->measure(row.timer, row.transfer, share, 1);
    const bool is_loaded = load.threads_were_kept_waiting();
    if (point.id.target == Target::gpu) measured.disturbances = environment_.gpu->disturbances();
    if (is_loaded) measured.disturbances.insert(Disturbance::cpu_loaded);
    measured.planning = trial_->planning();
    recorder_->add(place, row_of(point, row, measured));
    return measured.time.median;
  } catch (const std::exception&) {
    give_up(point, skip_for_current_error(point.id));
  }
  return std::nullopt;
}

void Runner::set_up(const Point& point) {
  ready_ = nullptr;
  trial_.reset();
  if (data_ && &data_->subject() != point.subject.get()) drop_data();
  const bool is_new = !verified_.contains(&point);
  if (is_new) {
    require_runnable(point, environment_);
    require_library(point);
    require_time(point, calls_needed(point, repetitions_), "");
    require_time_for_reference(point);
  }
  time_for_rows_ = environment_.max_time;
  if (!data_) data_ = std::make_unique<CaseData>(*point.subject, environment_);
  trial_ = start_trial(point, *data_);
  if (is_new && point.id.target == Target::gpu && checks_streams(*point.subject)) {
    require_one_stream(*trial_);
    trial_.reset();
    trial_ = start_trial(point, *data_);
  }
  time_for_rows_ -= trial_->planning().value_or(Planning{}).seconds;
  verify(point);
  ready_ = &point;
}

void Runner::require_library(const Point& point) {
  const Variant& variant = variant_of(*point.subject, point.id.variant);
  if (variant.library == nullptr || loaded_.contains(variant.library)) return;
  LibraryReport report;
  history_of(point).library_load =
      seconds_for(environment_.clock, [&] { report = load(*variant.library); });
  if (report.has_own_threads) wait_for_threads_to_sleep();
  recorder_->add(*variant.library, report);
  loaded_.insert(variant.library);
}

void Runner::require_time_for_reference(const Point& point) {
  const Declaration& declared = point.subject->declared;
  if (verifier_ || declared.reference.prepare) return;
  const Variant& variant = reference_variant(declared);
  if (!variant.skip_reason.empty()) return;  // which the verifier reports
  const PointId id{point.id.series, variant.name, variant.target, point.id.size};
  require_time({id, point.subject, {{id, Timer::total, {}}}}, 1,
               fmt::format("the {} variant, which is the reference, ", variant.name));
}

void Runner::require_time(const Point& point, double calls, std::string_view whose) {
  const auto pilot = [&](const Case& smaller) {
    drop_data();  // two cases at once might not fit
    const CaseData data(smaller, environment_);
    const auto trial = start_trial(point, data);
    const auto slowest = transfers_of(point).back();
    trial->run_afresh(slowest, poisons[0]);
    return trial->run_afresh(slowest, poisons[0]).seconds;
  };
  const double call =
      history_of(point).forecast.call_seconds(*point.subject, environment_.max_time / calls, pilot);
  if (call * calls > environment_.max_time) {
    throw Unavailable(fmt::format(
        "{}would take about {} at {} a call, and {} is allowed; --max-time={:.0f} lifts the limit",
        whose, format_time(call * calls), format_time(call), format_time(environment_.max_time),
        std::ceil(1.5 * call * calls)));
  }
}

std::unique_ptr<Trial> Runner::start_trial(const Point& point, const CaseData& data) {
  auto trial = make_trial(point.id.variant, data, environment_);
  const double prepare = trial->prepare();
  if (auto& first = history_of(point).first_call; !first) {
    const double call = trial->run_afresh(transfers_of(point).front(), poisons[0]).seconds;
    first = {point.id, history_of(point).library_load + prepare, call};
    time_for_rows_ -= call;
    first->point.size = data.subject().size;
  }
  return trial;
}

void Runner::verify(const Point& point) {
  const auto transfers = transfers_of(point);
  const bool is_new = !verified_.contains(&point);
  const std::size_t passes = std::max(poisons.size(), transfers.size());
  History& history = history_of(point);
  if (!verifier_) verifier_ = std::make_unique<Verifier>(*data_, environment_);
  // The second call also catches a variant that works only once.
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const auto show = [&](const Arrays& results, bool is_right) {
      if (is_new && on_output_ && (!is_right || pass + 1 == passes))
        on_output_(point, data_->originals(), results);
    };
    const double seconds = verifier_->run(*trial_, transfers[pass % transfers.size()],
                                          poisons.at(pass % poisons.size()), show);
    history.forecast.learn(*point.subject, seconds);
    time_for_rows_ -= seconds;
  }
  verified_.insert(&point);
  if (history.first_call && !std::exchange(history.first_call_recorded, true)) {
    recorder_->add(*history.first_call);
  }
}

void Runner::give_up(const Point& point, Skipped skip) {
  if (point.id.target == Target::gpu && !gpu_lost_at_ && !environment_.gpu->recover()) {
    gpu_lost_at_ = name_of(point.id);
  }
  ready_ = nullptr;
  trial_.reset();
  if (skip.status == Status::failed) drop_data();  // which it may have damaged
  given_up_.insert(&point);
  recorder_->add(std::move(skip));
}

void Runner::drop_data() {
  verifier_.reset();
  data_.reset();
}

Runner::History& Runner::history_of(const Point& point) {
  PointId at_any_size = point.id;
  at_any_size.size = 0;
  return histories_[name_of(at_any_size) + point.id.series.suffix];
}

}  // namespace gpubench
