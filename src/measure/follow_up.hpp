// What is measured after the sweep, in this order.
#pragma once

#include "src/measure/extra_cases.hpp"

namespace gpubench {

/// By rematches, until each is known within 10%, noise forbids more, or its time is spent. All of
/// them together get half of --max-time.
void narrow_crossovers(const Aftermath& aftermath);

/// Really runs the calls that should repay the copies, and start-up. These too get half of
/// --max-time.
void check_reuse(const Aftermath& aftermath);

}  // namespace gpubench
