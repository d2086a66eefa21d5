// --gpu-from: a saved run's GPU stands in for a real one.
#pragma once

#include <string>

#include "src/plan/plan.hpp"

namespace gpubench {

/// Gives `results` the GPU of the run saved in `file`, and takes the GPU's points out of `plan`.
/// Each becomes that run's rows, or a skipped point. Throws InputError if none has any.
void borrow_gpu(const std::string& file, Plan& plan, Results& results);

}  // namespace gpubench
