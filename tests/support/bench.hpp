// Runs workloads through run(), as the command line does.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "gpubench/gpubench.hpp"
#include "src/run/run.hpp"

namespace gpubench::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using OnOutput = decltype(Sink::on_output);
using Declare = std::function<void(Problem&)>;

/// With the threads, memory and device of `environment`, and no ceilings. Starting the device
/// calls `start_up`.
Config config_for(const Selection& selection, const Environment& environment,
                  const std::function<void()>& start_up = nullptr);

/// Nothing but the sweep.
Results run_sweep(const std::vector<Workload>& workloads, const Selection& selection,
                  const Environment& environment, const Schedule& schedule = {},
                  const OnOutput& on_output = Sink{}.on_output);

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
