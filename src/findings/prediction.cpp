#include "src/findings/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "src/findings/reuse.hpp"
#include "src/model/statistics.hpp"

namespace gpubench {
namespace {

using enum Ceiling;

Demand demand_of(const Job& job) {
  return {{job.bytes_in + job.bytes_out, job.flops, is_half_type(job.dtype)},
          job.bytes_in,
          job.bytes_out};
}

PointId point_of(const Job& job, VariantRole role) {
  return {.series = {.dtype = job.dtype},
          .target = role == VariantRole::main_kernel ? Target::gpu : Target::cpu,
          .role = role};
}

/// One call: its overhead, and then its work at the ceiling that binds.
Limit call_on(VariantRole role, double overhead, const Job& job, const Ceilings& ceilings) {
  const auto work = work_limit(point_of(job, role), demand_of(job), ceilings);
  if (!work) throw std::logic_error("a ceiling that the estimate needs is missing");
  return {overhead > work->seconds ? Bound::latency : work->bound, overhead + work->seconds};
}

CpuEstimate at_cpu_limit(const Job& job, const Ceilings& ceilings) {
  const auto calls = static_cast<double>(job.calls);
  const Limit one = call_on(VariantRole::one_thread, 0, job, ceilings);
  const Limit all = call_on(VariantRole::all_threads, ceilings.at(fork_join), job, ceilings);
  const Limit best = all.seconds < one.seconds ? all : one;
  return {best.seconds, best.seconds * calls, best.bound, all.seconds < one.seconds};
}

/// The same job at the rate that any CPU can have for it, by converting its numbers.
Job widened(Job job) {
  if (job.dtype == DType::bf16) job.dtype = DType::f32;
  return job;
}

/// For a copy of this size, going by the steps on either side of it.
double copy_seconds(double bytes, const CopySteps& steps, Ceiling CopyStep::* direction,
                    const Ceilings& ceilings) {
  const auto rate_at = [&](const CopyStep& step) {
    return std::pair(static_cast<double>(step.bytes), ceilings.at(step.*direction));
  };
  const double within = std::clamp<double>(bytes, steps.front().bytes, steps.back().bytes);
  std::size_t above = 1;
  while (static_cast<double>(steps.at(above).bytes) < within) ++above;
  return bytes / on_log_line(within, rate_at(steps.at(above - 1)), rate_at(steps.at(above)));
}

/// What one upload and one download add.
struct CopyTime {
  double starting;
  double moving;
};

CopyTime copy_time(const Job& job, Transfer transfer, const Ceilings& ceilings) {
  if (transfer == Transfer::mapped) return {0, 0};
  const double ways = (job.bytes_in > 0 ? 0.5 : 0) + (job.bytes_out > 0 ? 0.5 : 0);
  if (transfer == Transfer::pinned) {
    return {ways * ceilings.at(trip_pinned), (job.bytes_in / ceilings.at(upload_pinned)) +
                                                 (job.bytes_out / ceilings.at(download_pinned))};
  }
  const auto by = [&](Ceiling trip, const CopySteps& steps) -> CopyTime {
    return {ways * ceilings.at(trip),
            copy_seconds(job.bytes_in, steps, &CopyStep::upload, ceilings) +
                copy_seconds(job.bytes_out, steps, &CopyStep::download, ceilings)};
  };
  const CopyTime plain = by(trip_pageable, pageable_steps);
  if (transfer == Transfer::pageable) return plain;
  return std::min(plain, by(trip_staged, staged_steps), [](CopyTime one, CopyTime other) {
    return one.starting + one.moving < other.starting + other.moving;
  });
}

GpuEstimate on_gpu(const Prediction& so_far, Transfer transfer, const Ceilings& ceilings) {
  const Job& job = so_far.job;
  const CpuEstimate& cpu = so_far.cpu;
  const auto [starting_copies, moving] = copy_time(job, transfer, ceilings);
  const Limit call = call_on(VariantRole::main_kernel, ceilings.at(launch), job, ceilings);
  const double calls = call.seconds * static_cast<double>(job.calls);

  const double copies =
      (starting_copies + moving) * (so_far.fits ? 1 : static_cast<double>(job.calls));
  GpuEstimate gpu{transfer, copies, call.seconds, copies + calls, call.bound, call.bound};
  if (gpu.copies > calls) gpu.bound = moving > starting_copies ? Bound::transfer : Bound::latency;
  const double speedup = cpu.seconds / gpu.seconds;
  gpu.lead = lead_of({speedup, speedup, speedup});
  if (so_far.cpu_in_f32 && gpu.lead == Lead::behind &&
      so_far.cpu_in_f32->seconds * worth_a_port > gpu.seconds)
    gpu.lead = Lead::level;
  // A lower bound can show only that the GPU loses, and only to a time that was measured.
  if (!job.is_known() && (gpu.lead == Lead::ahead || !job.cpu_time)) gpu.lead = Lead::level;
  if (so_far.fits && cpu.call > gpu.call)
    gpu.break_even_calls = calls_to_repay(gpu.copies, cpu.call - gpu.call);
  if (!so_far.fits && speedup > 1) gpu.break_even_calls = 1;
  return gpu;
}

}  // namespace

std::string predict_command(double bytes_in, double bytes_out, const std::string& work,
                            std::optional<DType> dtype) {
  return fmt::format("gpubench predict --gpu=rtx-4070 --bytes-in={:.0f} --bytes-out={:.0f} {}{}",
                     bytes_in, bytes_out, work,
                     dtype ? fmt::format(" --dtype={}", name_of(*dtype)) : "");
}

std::set<Ceiling> ceilings_needed(const Job& job) {
  std::set needed{upload_pinned, download_pinned, trip_pinned, trip_pageable};
  needed.merge(ceilings_in(pageable_steps));
  needed.merge(
      ceilings_needed({point_of(job, VariantRole::main_kernel), Timer::resident}, demand_of(job)));
  if (!job.cpu_time) needed.merge(cpu_ceilings_for(job));
  return needed;
}

std::set<Ceiling> cpu_ceilings_for(const Job& job) {
  std::set<Ceiling> needed;
  for (const VariantRole role : {VariantRole::one_thread, VariantRole::all_threads}) {
    for (const Job& one : {job, widened(job)})
      needed.merge(ceilings_needed({point_of(one, role)}, demand_of(one)));
  }
  return needed;
}

std::set<Ceiling> ceilings_for_staging() {
  std::set<Ceiling> needed = ceilings_in(staged_steps);
  needed.insert(trip_staged);
  return needed;
}

std::set<Ceiling> ceilings_for_any_job() {
  std::set<Ceiling> needed = ceilings_for_staging();
  for (const DType dtype : job_dtypes) {
    for (const double bytes_out : {0, 1})
      needed.merge(ceilings_needed(Job{1, bytes_out, 1, dtype}));
  }
  return needed;
}

Prediction predict(const Job& job, const Ceilings& ceilings, GpuMemory memory) {
  const auto knows = [&](const std::set<Ceiling>& needed) {
    return std::ranges::all_of(needed, [&](Ceiling one) { return ceilings.contains(one); });
  };
  Prediction prediction{job, job.bytes_in + job.bytes_out <= memory.bytes};
  if (job.cpu_time) {
    prediction.cpu = {*job.cpu_time, *job.cpu_time * static_cast<double>(job.calls)};
    if (job.is_known() && knows(cpu_ceilings_for(job)))
      prediction.tuned_cpu = at_cpu_limit(widened(job), ceilings);
  } else {
    prediction.cpu = at_cpu_limit(job, ceilings);
    const CpuEstimate in_f32 = at_cpu_limit(widened(job), ceilings);
    if (in_f32.seconds > worth_a_port * prediction.cpu.seconds) prediction.cpu_in_f32 = in_f32;
  }
  for (const Transfer transfer : {Transfer::pinned, Transfer::pageable})
    prediction.gpu.push_back(on_gpu(prediction, transfer, ceilings));
  if (knows(ceilings_for_staging()))
    prediction.gpu.push_back(on_gpu(prediction, Transfer::staged, ceilings));
  if (memory.is_shared && prediction.fits)
    prediction.gpu.push_back(on_gpu(prediction, Transfer::mapped, ceilings));
  return prediction;
}

}  // namespace gpubench
