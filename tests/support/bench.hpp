// Runs workloads through the real planner, scheduler and runner.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "gpubench/gpubench.hpp"
#include "src/measure/run_points.hpp"

namespace gpubench::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Results run(const std::vector<Workload>& workloads, const Selection& selection,
            const Environment& environment, const Schedule& schedule = {},
            const Runner::OnOutput& on_output = {});

/// With all that follows the sweep. `start` holds what is known beforehand.
Results run_in_full(const std::vector<Workload>& workloads, const Selection& selection,
                    const Environment& environment, Results start = {});

/// Verifies, and spends next to nothing on timing.
Environment quick_environment(Device* gpu = nullptr);

/// Throws if there is no such row.
const Row& row_named(const Results& results, const std::string& name);
Measurement measured(const Results& results, const std::string& name);

/// "name: reason" for each.
std::vector<std::string> skips_in(const Results& results, Status status);

/// Null without a GPU; a test then skips.
Device* real_gpu();

template <class Action>
std::string input_error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace gpubench::testing
