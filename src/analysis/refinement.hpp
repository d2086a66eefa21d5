// Where to measure next, and for how long, to narrow a crossover.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>

#include "src/analysis/standings.hpp"

namespace gpubench {

/// The positions that may be measured besides the sweep's own.
enum class Between : std::uint8_t { any, powers_of_two, none };

/// Empty once every crossing is known within 10%, or noise forbids more. None of `barred` is
/// offered.
std::optional<std::size_t> next_rematch(const Standings& standings, Between between,
                                        const std::set<std::size_t>& barred);

constexpr std::size_t fewest_rounds = 3;

/// A wide gap takes few rounds to see, and a tie takes the most.
bool needs_another_round(const Rematch::Rounds& rounds);

}  // namespace gpubench
