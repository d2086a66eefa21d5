#pragma once

namespace gpubench::smallgemm_rules {

/// Matrices are square, in C order, and lie end to end.
constexpr int order = 16;
constexpr int elements = order * order;

}  // namespace gpubench::smallgemm_rules
