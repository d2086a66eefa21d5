#include "src/cli/hardware.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "gpubench/errors.hpp"
#include "gpubench/workload.hpp"
#include "src/cli/terminal.hpp"
#include "src/host/host.hpp"
#include "src/measure/ceilings.hpp"
#include "src/results/writer.hpp"

namespace gpubench {
namespace {

constexpr double usable_memory = 0.9;  // the rest is for the program, CUDA and other processes

/// Returns the team's real size, which OpenMP's own limits may cut.
int start_threads(int wanted) {
  omp_set_dynamic(0);
  omp_set_num_threads(wanted);
  int started = 1;
#pragma omp parallel
#pragma omp single
  started = omp_get_num_threads();
  return started;
}

void require_new_keys(const std::map<std::string, std::string>& extra, const std::string& context) {
  const Json own = Json::parse(context);
  for (const auto& [key, value] : extra) {
    if (own.contains(key)) {
      throw InputError(fmt::format(
          "--benchmark_context: '{}' is one of the context's own keys; choose another", key));
    }
  }
}

}  // namespace

Hardware::Hardware(const Options& options) : options_(&options), environment_(options.environment) {
  limit_simd(options.simd);
  environment_.max_memory = options.max_memory.value_or(usable_memory * available_memory());
  const int wanted = options.threads.value_or(default_threads());
  description_.openmp_startup =
      seconds_for(steady_seconds, [&] { environment_.threads = start_threads(wanted); });

  description_.context_json = google_benchmark_context();
  require_new_keys(options.context, description_.context_json);
  description_.extra_context = options.context;
  description_.machine = describe_host(environment_.threads);
  description_.machine.is_optimised &=
      std::ranges::all_of(registered_workloads(), &Workload::is_optimised);
  description_.machine.cache = google_benchmark_host_cache();
  description_.settings = {.cache = environment_.cache,
                           .seed = environment_.seed,
                           .max_time = environment_.max_time,
                           .max_launch_time = environment_.max_launch_time,
                           .aggregates_only = options.outputs.aggregates_only,
                           .inputs = options.selection.inputs};
}

void Hardware::start_gpu(GpuNeed need) {
  if (options_->require_gpu) need = GpuNeed::required;
  Machine& machine = description_.machine;
  if (need == GpuNeed::none) {
    machine.why_no_gpu = "no GPU variant was selected";
    return;
  }
  try {
    description_.cuda_startup =
        seconds_for(steady_seconds, [&] { gpu_ = open_gpu(options_->device); });
    environment_.gpu = gpu_.get();
    machine.gpu = gpu_->info();
  } catch (const GpuUnavailable& error) {
    if (need == GpuNeed::required) throw;
    machine.why_no_gpu = error.what();
  }
}

void Hardware::measure_ceilings(const std::set<Ceiling>& wanted, Recorder& recorder) const {
  const auto record = [&](Ceiling ceiling, double value) { recorder.add(ceiling, value); };
  show_progress("measuring the hardware's ceilings");
  measure_host_ceilings(wanted, environment_, description_.machine.cache, record);
  if (!gpu_) return;
  try {
    measure_gpu_ceilings(wanted, environment_, record);
  } catch (const DeviceError& error) {
    notice(std::string("some of the GPU's ceilings are missing: ") + error.what());
    gpu_->recover();
  }
}

}  // namespace gpubench
