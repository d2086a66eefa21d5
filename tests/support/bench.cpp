#include "tests/support/bench.hpp"

#include <stdexcept>
#include <utility>

namespace gpubench::testing {

Config config_for(const Selection& selection, const Environment& environment,
                  const std::function<void()>& start_up) {
  const auto open = [gpu = environment.gpu, start_up](int /*device*/) {
    if (gpu == nullptr) throw GpuUnavailable("the test has none");
    if (start_up) start_up();
    return std::shared_ptr<Device>(gpu, [](Device*) {});
  };
  Environment repeatable = environment;
  repeatable.is_loaded = environment.is_loaded.value_or(false);
  return {.selection = selection,
          .environment = repeatable,
          .measures_ceilings = false,
          .threads = environment.threads,
          .max_memory = environment.max_memory,
          .open_gpu = open};
}

Results run_sweep(const std::vector<Workload>& workloads, const Selection& selection,
                  const Environment& environment, const Schedule& schedule,
                  const OnOutput& on_output) {
  Config config = config_for(selection, environment);
  config.schedule = schedule;
  config.refining = Refining::none;
  return run(workloads, config, {.on_output = on_output});
}

Environment quick_environment(Device* gpu) {
  return {
      .gpu = gpu, .threads = 3, .max_time = 1e4, .sampling = {.warm_up = 0, .exact_samples = 1}};
}

const Row& row_named(const Results& results, const std::string& name) {
  for (const Row& row : results.rows) {
    if (name_of(row.id) == name) return row;
  }
  throw std::out_of_range("no row " + name);
}

Measurement measured(const Results& results, const std::string& name) {
  return row_named(results, name).repetitions.at(0);
}

std::vector<std::string> skips_in(const Results& results, Status status) {
  std::vector<std::string> skips;
  for (const Skipped& skip : results.skipped) {
    if (skip.status == status) skips.push_back(name_of(skip.point) + ": " + skip.reason);
  }
  return skips;
}

Device* real_gpu() {
  // Never destroyed, as CUDA may shut down first.
  static Device* const gpu = []() -> Device* {
    try {
      return open_gpu(0).release();
    } catch (const GpuUnavailable&) {
      return nullptr;
    }
  }();
  return gpu;
}

}  // namespace gpubench::testing
