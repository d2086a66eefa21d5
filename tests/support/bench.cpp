#include "tests/support/bench.hpp"

#include <stdexcept>
#include <utility>

#include "src/measure/follow_up.hpp"

namespace gpubench::testing {

Results run(const std::vector<Workload>& workloads, const Selection& selection,
            const Environment& environment, const Schedule& schedule,
            const Runner::OnOutput& on_output) {
  const Plan plan = make_plan(workloads, selection, environment.max_memory);
  Recorder recorder({.skipped = plan.unsupported});
  run_points(plan.points, schedule, environment, recorder, on_output);
  return recorder.results();
}

Results run_in_full(const std::vector<Workload>& workloads, const Selection& selection,
                    const Environment& environment, Results start) {
  const Plan plan = make_plan(workloads, selection, environment.max_memory);
  Recorder recorder(std::move(start));
  run_points(plan.points, {}, environment, recorder, {});
  const Aftermath aftermath{&plan.points, &environment, &recorder, {}};
  narrow_crossovers(aftermath);
  check_reuse(aftermath);
  return recorder.results();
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
