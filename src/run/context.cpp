#include "src/run/context.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "src/host/host.hpp"
#include "src/measure/sampler.hpp"
#include "src/model/statistics.hpp"
#include "src/subjects/current_point.hpp"

namespace gpubench {
namespace {

constexpr double gpu_stays_awake = 0.2;  // seconds

struct StopRequested {};

/// Returns the team's real size, which OpenMP's own limits may cut.
int start_threads() {
  omp_set_dynamic(0);
  int started = 1;
#pragma omp parallel
#pragma omp single
  started = omp_get_num_threads();
  return started;
}

}  // namespace

RunContext::RunContext(const Config& config, const Sink& sink, std::stop_token stop,
                       Recorder earlier)
    : config_(&config),
      sink_(&sink),
      stop_(std::move(stop)),
      environment_(config.environment),
      recorder_(std::move(earlier)) {
  limit_simd(config.simd.value_or(simd_before_));
  environment_.gpu = nullptr;
  environment_.on_point = sink.on_point;
  environment_.cache = config.selection.cache;
  environment_.max_memory = config.max_memory.value_or(usable_memory());
  environment_.threads = config.threads.value_or(default_threads());
  if (!config.starts_threads) return;
  team_.emplace(environment_.threads);
  openmp_startup_ = seconds_for(steady_seconds, [&] { environment_.threads = start_threads(); });
}

Results RunContext::describe(const std::vector<Workload>& workloads) const {
  Results results{.context_json = google_benchmark_context(config_->context),
                  .machine = describe_host(environment_.threads),
                  .settings = {.cache = environment_.cache,
                               .seed = config_->selection.seed,
                               .max_time = environment_.max_time,
                               .max_launch_time = environment_.max_launch_time,
                               .aggregates_only = config_->aggregates_only,
                               .inputs = config_->selection.inputs},
                  .openmp_startup = openmp_startup_};
  results.machine.is_optimised &= std::ranges::all_of(workloads, &Workload::is_optimised);
  results.machine.cache = cache_;
  return results;
}

void RunContext::start_gpu(bool is_required, Results& results) {
  if (recorder_.has_started()) {  // the plan must keep its points, so keep the first outcome
    results.machine = recorder_.results().machine;
    if (!results.machine.gpu) return;
  }
  try {
    results.cuda_startup =
        seconds_for(environment_.clock, [&] { gpu_ = config_->open_gpu(config_->device); });
  } catch (const GpuUnavailable& error) {
    if (is_required && !recorder_.has_started()) throw;
    why_gpu_is_lost_ = fmt::format("the GPU did not start again: {}", error.what());
    results.machine.why_no_gpu = error.what();
    return;
  }
  environment_.gpu = dynamic_cast<Device*>(gpu_.get());
  GpuInfo& info = results.machine.gpu.emplace(gpu_->info());
  info.state = wake_gpu(*gpu_, environment_.clock);
  if (!is_idling(info.state)) gpu_awake_at_ = environment_.clock();
}

void RunContext::start_staging(Results& results) {
  Device* const device = environment_.gpu;
  if (device == nullptr) return;
  results.staging_startup = seconds_for(environment_.clock, [&] { device->staging(); });
  if (device->staging() == nullptr)
    sink_->on_notice("CUDA would not pin the slots of --transfer=staged, so it copies plainly");
}

void RunContext::record(const Update& update) {
  recorder_.add(update);
  sink_->on_update(update);
}

void RunContext::measure_ceilings(const std::set<Ceiling>& wanted) {
  if (wanted.empty()) return;
  const auto keep = [&](Ceiling ceiling, double value) {
    record(MeasuredCeiling{ceiling, value});
    if (is_stopping()) throw StopRequested{};
  };
  sink_->on_progress("measuring the hardware's ceilings");
  try {
    measure_host_ceilings(wanted, environment_, cache_, keep);
    if (environment_.gpu != nullptr && !why_gpu_is_lost_)
      watch(true, [&] { measure_gpu_ceilings(wanted, environment_, keep); });
  } catch (const DeviceError& error) {
    sink_->on_notice(std::string("some of the GPU's ceilings are missing: ") + error.what());
    if (!gpu_->recover()) lose_gpu("its ceilings");
  } catch (const StopRequested&) {  // NOLINT(bugprone-empty-catch): the later steps see it too
  }
}

std::optional<Skipped> RunContext::attempt(const PointId& point,
                                           const std::function<void()>& work) {
  const CurrentPoint current(point, environment_);
  try {
    if (point.target == Target::gpu && why_gpu_is_lost_)
      throw DeviceError("not run: " + *why_gpu_is_lost_);
    work();
    return std::nullopt;
  } catch (const std::exception&) {
    Skipped skipped = current.after_error();
    if (point.target == Target::gpu && !why_gpu_is_lost_ && !gpu_->recover()) {
      skipped.status = Status::failed;
      record(FatalFailure{skipped});
      lose_gpu(name_of(point));
    } else if (skipped.status == Status::failed) {
      record(skipped);
    }
    return skipped;
  }
}

void RunContext::lose_gpu(const std::string& where) {
  why_gpu_is_lost_ = "the GPU is unusable since the error in " + where;
  sink_->on_gpu_lost();
}

std::set<Disturbance> RunContext::watch(bool times_gpu, const std::function<void()>& timing) {
  const Clock& clock = environment_.clock;
  if (times_gpu && gpu_awake_at_ && clock() - *gpu_awake_at_ > gpu_stays_awake &&
      is_idling(wake_gpu(*gpu_, clock)))
    gpu_awake_at_.reset();
  const LoadWatch load;
  timing();
  std::set<Disturbance> seen;
  if (environment_.is_loaded.value_or(load.threads_were_kept_waiting()))
    seen.insert(Disturbance::cpu_loaded);
  if (times_gpu && !why_gpu_is_lost_) seen.merge(gpu_->disturbances());
  if (times_gpu && gpu_awake_at_) gpu_awake_at_ = clock();
  return seen;
}

CaseFactory::CaseFactory(const Series& series, const SweptCases& swept) : id_(series.id) {
  for (const Row* row : series.rows) {
    const auto found = swept.find(case_name_of(row->id.point));
    if (found == swept.end()) continue;
    const std::size_t position = position_of(row->id.point, series);
    cases_[position] = found->second.instance;
    seconds_[position] = found->second.seconds + 1e-6;
  }
  // The first case also paid for what happens once, such as starting a library.
  if (seconds_.size() > 1)
    seconds_.begin()->second =
        std::min(seconds_.begin()->second, std::next(seconds_.begin())->second);
}

Between CaseFactory::between() const {
  const Case& any = *cases_.begin()->second;
  if (std::ranges::any_of(any.user_arrays, [](const auto& given) { return given != nullptr; }))
    return Between::none;
  return any.declared.is_jagged && id_.along.empty() ? Between::powers_of_two : Between::any;
}

std::shared_ptr<const Case> CaseFactory::case_at(std::size_t position) const {
  if (cases_.contains(position)) return cases_.at(position);
  const Case& other = *cases_.begin()->second;
  SeriesId series = id_.series;
  if (!id_.along.empty()) {
    series.params[id_.along] = static_cast<std::int64_t>(position);
    series.suffix += fmt::format("/{}:{}", id_.along, position);
  }
  try {
    return std::make_shared<const Case>(declare_case(*other.implementation, std::move(series),
                                                     id_.along.empty() ? position : id_.size,
                                                     other.seed));
  } catch (const InputError&) {
    return nullptr;
  }
}

double CaseFactory::seconds_to_prepare(std::size_t position) const {
  return on_log_curve(position, seconds_).value_or(0);
}

std::string case_name_of(PointId point) {
  point.variant.clear();
  return full_name_of(point);
}

RowId row_on(const Case& instance, const RowId& like) {
  return {point_of(instance, variant_of(instance, like.point.variant)), like.timer, like.transfer};
}

}  // namespace gpubench
