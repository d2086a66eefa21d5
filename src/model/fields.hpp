// Each field of a result, once: for writing the file, for reading it, and for a worker's messages.
//
//   io(key, member, rules)      a field
//   io.flat(member)             the member's own fields, in this object
//   io.flat_if(key, optional)   the same, where the object has that key
//   io.unsaved(members...)      only in messages; the file holds them in another form, if at all
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "src/model/recorder.hpp"

namespace gpubench {

using Rules = std::uint8_t;

namespace rule {
constexpr Rules ns = 1;         ///< seconds here, and nanoseconds in the file
constexpr Rules positive = 2;   ///< or the file is refused
constexpr Rules omitted = 4;    ///< while it is empty, 0 or false
constexpr Rules nullable = 8;   ///< null instead
constexpr Rules optional = 16;  ///< always written, but a file may lack it
}  // namespace rule

template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

// The values that a field of each enumeration can have.
constexpr auto choices_for(DType) { return all_dtypes; }
constexpr auto choices_for(Target) { return std::array{Target::cpu, Target::gpu}; }
constexpr auto choices_for(Cache) { return std::array{Cache::warm, Cache::cold}; }
constexpr auto choices_for(Timer) { return all_timers; }
constexpr auto choices_for(Transfer) { return all_transfers; }
constexpr auto choices_for(Way) { return all_ways; }
constexpr auto choices_for(Cores) { return all_cores; }
constexpr auto choices_for(Disturbance) { return all_disturbances; }
constexpr auto choices_for(Fix) { return all_fixes; }
constexpr auto choices_for(why::Kind) { return why::kinds_within_a_call; }

void fields(auto& io, Is<SeriesId> auto& id) {
  io("workload", id.workload);
  io("dtype", id.dtype);
  io("params", id.params);
  io.unsaved(id.suffix);
}

void fields(auto& io, Is<SweepId> auto& id) {
  io.flat(id.series);
  io("param", id.along, rule::omitted);
  if (!id.along.empty()) io("size", id.size, rule::positive);
}

void fields(auto& io, Is<PointId> auto& id) {
  io.flat(id.series);
  io("variant", id.variant);
  io("target", id.target);
  io("size", id.size, rule::positive);
  io.unsaved(id.role);
}

void fields(auto& io, Is<RowId> auto& id) {
  io.flat(id.point);
  io("timer", id.timer);
  io("transfer", id.transfer, rule::nullable);
}

void fields(auto& io, Is<Estimate> auto& time) {
  io("real_time", time.median, rule::ns | rule::positive);
  io("ci_low", time.low, rule::ns | rule::positive);
  io("ci_high", time.high, rule::ns | rule::positive);
}

void fields(auto& io, Is<Launches> auto& launches) {
  io("launches", launches.count);
  io("longest_launch", launches.longest, rule::ns);
}

void fields(auto& io, Is<Planning> auto& planning) {
  io("planning_time", planning.seconds, rule::ns);
  io("planning_cut_short", planning.was_cut_short, rule::omitted);
}

void fields(auto& io, Is<Tuning> auto& tuning) {
  io("threads_used", tuning.threads, rule::positive);
  io("cores", tuning.cores, rule::omitted);
  io("way", tuning.way, rule::omitted);
}

void fields(auto& io, Is<Measurement> auto& one) {
  io.flat(one.time);
  if (io("samples", one.samples, rule::omitted); one.samples > 0) io("converged", one.converged);
  io("disturbed", one.disturbances, rule::omitted);
  io("fastest_time", one.fastest, rule::ns | rule::omitted);
  io("first_real_time", one.first_median, rule::ns | rule::omitted);
  io("stream_held", one.stream_held, rule::omitted);
  io.flat_if("planning_time", one.planning);
  io.flat_if("threads_used", one.tuning);
  io.flat_if("launches", one.launches);
  io.unsaved(one.batch);
}

void fields(auto& io, Is<Demand> auto& work) {
  io("bytes", work.cost.bytes);
  io("flops", work.cost.flops);
  io("input_bytes", work.input_bytes);
  io("output_bytes", work.output_bytes);
  io("footprint_bytes", work.footprint_bytes);
  io("matrix", work.cost.is_matrix_work, rule::omitted);
  io("dependent_loads", work.cost.dependent_loads, rule::omitted);
  io("launches", work.launches, rule::omitted | rule::positive);
  io("least_share_of_peak", work.least_share_of_peak, rule::omitted);
  io("consumes_input", work.consumes_input, rule::omitted);
  io("tf32", work.uses_tf32, rule::omitted);
}

void fields(auto& io, Is<Alternative> auto& other) {
  io("workload", other.workload);
  io("how", other.how);
}

void fields(auto& io, Is<CallSite> auto& site) {
  io("file", site.file, rule::nullable);
  io("line", site.line, rule::nullable);
  io("code", site.code, rule::omitted);
  io("kernel", site.kernel, rule::nullable);
  io("blocks", site.blocks, rule::omitted);
  io("threads", site.threads, rule::omitted);
}

void fields(auto& io, Is<CallCause> auto& cause) {
  io("kind", cause.kind);
  io("needs_action", cause.needs_action);
  io("time", cause.seconds, rule::ns);
  io("count", cause.count);
  io("bytes", cause.bytes, rule::omitted);
  io("sites", cause.sites);
}

void fields(auto& io, Is<GpuTrace> auto& trace) {
  io("kernels", trace.kernels);
  io("launches", trace.launches, rule::optional);
  io("fills_and_moves", trace.fills_and_moves);
  io("waits", trace.waits);
  io("copies", trace.copies);
  io("copied_bytes", trace.copied_bytes);
  io("busy_time", trace.busy, rule::ns);
  io("causes", trace.causes, rule::omitted);
}

void fields(auto& io, Is<FunctionInfo> auto& function) {
  io("arrays", function.arrays);
  io("elements", function.elements);
  io("inputs", function.inputs, rule::omitted);
  io("tf32_switch", function.tf32_switch, rule::omitted);
  io("why_no_trace", function.why_no_trace, rule::omitted);
  io("threads_to_use", function.threads_to_use, rule::omitted);
  io("trace", function.trace, rule::omitted);
}

void fields(auto& io, Is<FixTrial::Times> auto& times) {
  io("size", times.size, rule::positive);
  io("before", times.before);
  io("after", times.after);
}

void fields(auto& io, Is<FixTrial> auto& trial) {
  io("fix", trial.fix);
  io("variant", trial.variant);
  io("code", trial.code);
  io("times", trial.times);
  io("first_call_time", trial.first_call, rule::ns);
  io("error", trial.error, rule::omitted);
}

void fields(auto& io, Is<Row> auto& row) {
  io.flat(row.id);
  io("verified", row.is_verified);
  io("check", row.check);
  io("work", row.demand);
  io("shape", row.shape, rule::omitted);
  io("library", row.library, rule::omitted);
  io("alternative", row.alternative, rule::omitted);
  io("interpolated_from", row.interpolated_from, rule::omitted | rule::positive);
  io("function", row.function, rule::omitted);
  io("refined", row.refined, rule::omitted);
  io.unsaved(row.repetitions, row.aggregates);
}

void fields(auto& io, Is<Skipped> auto& skip) {
  io.flat(skip.point);
  io("transfer", skip.transfer, rule::nullable);
  io("reason", skip.reason);
  io("traceback", skip.traceback, rule::omitted);
  io.unsaved(skip.status, skip.voids_other_sizes);
}

void fields(auto& io, Is<FirstCall> auto& first) {
  io.flat(first.point);
  io("prepare_time", first.prepare, rule::ns);
  io("real_time", first.call, rule::ns);
}

void fields(auto& io, Is<PairedMeasurement> auto& pass) {
  io("baseline", pass.baseline_times, rule::ns | rule::positive);
  io("challenger", pass.challenger_times, rule::ns | rule::positive);
  io("pass", pass.pass, rule::omitted);
  io("disturbed", pass.disturbances, rule::omitted);
  io.unsaved(pass.sweep, pass.challenger, pass.position);
}

void fields(auto& io, Is<GpuInfo> auto& gpu) {
  io("name", gpu.name);
  io("index", gpu.index);
  io("compute_capability", gpu.compute_capability);
  io("multiprocessors", gpu.multiprocessors);
  io("memory_bytes", gpu.memory_bytes);
  io("cache_bytes", gpu.cache_bytes);
  io("watchdog", gpu.has_watchdog);
  io("shares_host_memory", gpu.shares_host_memory);
  io("f64_tensor_cores", gpu.has_f64_tensor_cores, rule::optional);
  io("compiled_for", gpu.compiled_for, rule::optional);
  io("numa_node", gpu.numa_node, rule::nullable);
  io("pinned_numa_node", gpu.pinned_numa_node, rule::nullable);
  io("launch_blocking", gpu.launches_block, rule::optional);
  io("clock_mhz", gpu.state.clock, rule::nullable);
  io("max_clock_mhz", gpu.state.max_clock, rule::nullable);
  io("memory_clock_mhz", gpu.state.memory_clock, rule::nullable);
  io("max_memory_clock_mhz", gpu.state.max_memory_clock, rule::nullable);
  io("pcie_generation", gpu.state.link_generation, rule::nullable);
  io("max_pcie_generation", gpu.state.max_link_generation, rule::nullable);
  io("pcie_width", gpu.state.link_width, rule::nullable);
  io("max_pcie_width", gpu.state.max_link_width, rule::nullable);
  io.unsaved(gpu.driver, gpu.driver_cuda, gpu.runtime);
}

void fields(auto& io, Is<Machine> auto& machine) {
  io("cpu", machine.cpu);
  io("instruction_set", machine.instruction_set);
  io("threads", machine.threads, rule::positive);
  io("cpus_allowed", machine.cpus_allowed);
  io("cpu_quota", machine.cpu_quota, rule::nullable);
  io("cache_bytes", machine.cache.all_threads_bytes);
  io("one_thread_cache_bytes", machine.cache.one_thread_bytes);
  io("optimised", machine.is_optimised);
  io("gpu", machine.gpu, rule::nullable);
  io("why_no_gpu", machine.why_no_gpu, rule::nullable);
  io.unsaved(machine.libraries, machine.called_libraries);
}

void fields(auto& io, Is<RunSettings> auto& settings) {
  io("cache", settings.cache);
  io("seed", settings.seed);
  io("max_time", settings.max_time);
  io("max_launch_time", settings.max_launch_time);
  io("inputs", settings.inputs);
  io.unsaved(settings.aggregates_only);
}

void fields(auto& io, Is<Description> auto& workload) {
  io("summary", workload.summary);
  io("size_means", workload.size_means);
  io("replaced_params", workload.replaced_params, rule::omitted);
  io("unit", workload.unit, rule::omitted);
}

void fields(auto& io, Is<Recording> auto& recording) {
  io("file", recording.file);
  io("date", recording.date);
  io.unsaved(recording.machine, recording.cpu_rows);
}

struct Startup {
  const char* kind;  ///< among the file's `first_calls`
  Target target;
  std::optional<double> Results::* seconds;
};

inline constexpr std::array all_startups{
    Startup{"cuda-startup", Target::gpu, &Results::cuda_startup},
    Startup{"staging-startup", Target::gpu, &Results::staging_startup},
    Startup{"openmp-startup", Target::cpu, &Results::openmp_startup}};

void fields(auto& io, Is<Results> auto& run) {
  io("interrupted", run.interrupted);
  io("settings", run.settings);
  io("workloads", run.workloads, rule::optional);
  io("fixes", run.fixes, rule::omitted);
  io.unsaved(run.context_json, run.machine, run.ceilings, run.cuda_startup, run.openmp_startup,
             run.staging_startup, run.first_calls, run.rows, run.skipped, run.paired, run.cut_short,
             run.reuse_runs, run.recording);
}

}  // namespace gpubench
