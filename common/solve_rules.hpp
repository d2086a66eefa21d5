#pragma once

namespace gpubench::solve_rules {

constexpr int largest_order = 32;  // a warp has a thread for each row

}  // namespace gpubench::solve_rules
