#include "src/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "gpubench/errors.hpp"
#include "src/findings/limits.hpp"
#include "src/findings/prediction.hpp"
#include "src/host/host.hpp"
#include "src/plan/settings.hpp"
#include "src/run/context.hpp"

namespace gpubench {
namespace {

bool needs_gpu(const Point& point) { return point.id.target == Target::gpu; }

bool is_staged(const Point& point) {
  return std::ranges::count(point.rows, Transfer::staged, &RowId::transfer) > 0;
}

/// Gives the plan a live GPU or a recorded one, or else takes the GPU's points out of it.
void find_gpu(Plan& plan, const Config& config, RunContext& context, Results& start) {
  const bool has_gpu_points = std::ranges::any_of(plan.points, needs_gpu);
  const bool has_cpu_points = !std::ranges::all_of(plan.points, needs_gpu);
  if (!config.gpu_from.empty()) {
    if (!has_gpu_points || !has_cpu_points)
      throw InputError("--gpu-from sets CPU variants against GPU variants; select some of each");
    start.skipped = plan.unsupported;
    return use_recorded_gpu(config.gpu_from, plan, start);
  }
  start.machine.why_no_gpu = "no GPU variant was selected";
  if (has_gpu_points || config.require_gpu)
    context.start_gpu(config.require_gpu || !has_cpu_points, start);
  if (start.machine.gpu) start.skipped = plan.unsupported;
  if (start.machine.gpu && std::ranges::any_of(plan.points, is_staged))
    context.start_staging(start);
  if (start.machine.gpu || !has_gpu_points) return;
  for (const Point& point : plan.points) {
    if (needs_gpu(point))
      start.skipped.push_back({point.id, Status::no_gpu, "no GPU: " + start.machine.why_no_gpu});
  }
  std::erase_if(plan.points, needs_gpu);
  context.sink().on_no_gpu(start.machine.why_no_gpu);
}

void choose_blas(const std::string& file, const std::set<const Library*>& called) {
  bool is_used = false;
  for (const Library* library : called) {
    if (library == nullptr || library->use_blas == nullptr) continue;
    is_used = true;
    try {
      library->use_blas(file);
    } catch (const Unavailable& error) {
      throw InputError(
          fmt::format("--blas: {}; give a shared library with the CBLAS interface", error.what()));
    }
  }
  if (!file.empty() && !is_used)
    throw InputError("--blas: none of the selected variants loads a BLAS; leave it out");
}

std::set<Ceiling> ceilings_for(const Plan& plan) {
  std::set<Ceiling> needed;
  if (std::ranges::any_of(plan.points, needs_gpu)) {
    needed = ceilings_for_any_job();  // so that any such run suits predict --from
    needed.insert(Ceiling::pinning);
  }
  for (const Point& point : plan.points) {
    const Demand demand =
        demand_of(point.instance->declared, variant_of(*point.instance, point.id.variant));
    for (const RowId& row : point.rows) needed.merge(ceilings_needed(row, demand));
  }
  return needed;
}

}  // namespace

Results run(const std::vector<Workload>& workloads, const Config& config, const Sink& sink,
            const std::stop_token& stop, const Recorder& earlier) {
  RunContext context(config, sink, stop, earlier);
  Results start = context.describe(workloads);
  Plan plan = make_plan(workloads, config.selection, context.environment().max_memory);
  for (const Workload* workload : filter_workloads(workloads, config.selection.filter)) {
    start.workloads[workload->name] = {workload->summary, workload->size_means,
                                       replaced_params(*workload, config.selection.inputs.size())};
  }
  std::set<const Library*> called;
  for (const Point& point : plan.points)
    called.insert(variant_of(*point.instance, point.id.variant).library);
  choose_blas(config.blas, called);
  sink.on_plan(plan);
  find_gpu(plan, config, context, start);
  for (const std::string& text : plan.notices) sink.on_notice(text);
  if (!earlier.has_started()) {
    context.record(std::move(start));
    if (config.measures_ceilings) context.measure_ceilings(ceilings_for(plan));
  }
  const SweptCases swept = sweep(plan.points, config, context);
  if (config.refining != Refining::none) refine(swept, config.refining, context);
  if (config.refining == Refining::full) check_reuse(swept, context);
  if (config.measures_ceilings && !context.is_stopping())
    context.measure_ceilings(beaten_ceilings(context.recorder().results()));

  Results results = context.recorder().results();
  results.interrupted = context.is_stopping();
  return results;
}

Plan plan_for(const std::vector<Workload>& workloads, const Config& config) {
  return make_plan(workloads, config.selection, config.max_memory.value_or(usable_memory()));
}

Results measure_machine(const std::set<Ceiling>& ceilings, const std::vector<Workload>& workloads,
                        const Config& config, const Sink& sink) {
  RunContext context(config, sink, {}, {});
  Results start = context.describe(workloads);
  std::map<const Library*, Target> called;
  for (const Workload& workload : workloads) {
    for (const Variant& variant : variants_of(workload)) called[variant.library] = variant.target;
  }
  const auto libraries = std::views::keys(called);
  choose_blas(config.blas, {libraries.begin(), libraries.end()});
  if (Plan none; !config.gpu_from.empty()) {
    use_recorded_gpu(config.gpu_from, none, start);
  } else if (std::ranges::any_of(ceilings, is_on_gpu)) {
    context.start_gpu(config.require_gpu, start);
    if (!start.machine.gpu) sink.on_notice("no GPU: " + start.machine.why_no_gpu);
  }
  context.record(std::move(start));
  context.measure_ceilings(ceilings);
  for (const auto& [library, target] : called) {
    if (library == nullptr || !context.can_run(target)) continue;
    LoadedLibrary loaded{std::string(library->name)};
    try {
      loaded.report = load(*library);
    } catch (const Unavailable& error) {
      loaded.report.version = fmt::format("unavailable: {}", error.what());
    }
    context.record(loaded);
  }
  return context.recorder().results();
}

}  // namespace gpubench
