#include "src/io/sorting.hpp"
#include "src/run/context.hpp"

#include <algorithm>

namespace gpubench {
namespace {

constexpr double shortest_turn = 150e-6;
constexpr double longest_turn = 2e-3;
constexpr double sample_seconds = 100e-6;  // of a batch of short calls
constexpr double warm_up_calls = 3;
constexpr double longest_warm_up = 2e-3;
constexpr double warm_up_of_smaller_team = 5e-4;

/// `before` is the last turn of this side in this round, if there was one.
Sampling sampling_for(const Turns& turns, double seconds, const Turns* before) {
  double warm_up = before == nullptr ? longest_warm_up : warm_up_calls * turns.call_seconds;
  if (before != nullptr && before->threads != turns.threads) warm_up += warm_up_of_smaller_team;
  const double samples = seconds / std::max(turns.call_seconds, sample_seconds);
  return {.warm_up = std::min(warm_up, longest_warm_up),
          .exact_samples = std::max<std::size_t>(samples, 1)};
}

}  // namespace

std::optional<Skipped> take_turns(std::vector<Turns>& all, double seconds, std::size_t most_rounds,
                                  std::size_t pass, RunContext& context) {
  // A side takes its turns at all sizes in a row, since changing sides stops and starts threads.
  // Being first after the data are made can help or harm, so every other pass reverses their order.
  const auto is_earlier = [pass](const RowKind& one, const RowKind& other) {
    return pass % 2 == 1 ? one < other : other < one;
  };
  std::map<RowKind, std::vector<Turns*>, decltype(is_earlier)> sides(is_earlier);
  std::map<const PreparedCase*, double> spent;
  for (Turns& turns : all) {
    sides[kind_of(turns.row)].push_back(&turns);
    spent[turns.prepared] = 0;
  }
  const double turn_seconds =
      std::clamp(seconds / 2 / most_rounds / all.size(), shortest_turn, longest_turn);
  const Clock& clock = context.environment().clock;
  const double end = clock() + seconds;

  for (std::size_t round = 0; round < most_rounds && !context.is_stopping(); ++round) {
    if (round >= fewest_rounds && clock() > end) break;
    const auto spent_before = spent;
    for (auto& [side, members] : sides) {
      wait_for_threads_to_sleep();  // or the last side's would spin through this one's turns
      sort_stably(members, std::greater(), &Turns::threads);  // a team only shrinks
      const Turns* before = nullptr;
      for (Turns* turns : members) {
        if (round >= fewest_rounds && spent_before.at(turns->prepared) > 2 * seconds / spent.size())
          continue;
        const Sampling sampling = sampling_for(*turns, turn_seconds, std::exchange(before, turns));
        const double start = clock();
        auto error = context.attempt(turns->row.point, [&] {
          turns->call_seconds = turns->prepared->measure(turns->row, sampling).time.median;
        });
        if (error) return error;
        turns->times.push_back(turns->call_seconds);
        spent[turns->prepared] += clock() - start;
      }
      std::ranges::rotate(members, members.begin() + 1);  // so that no size is always first
    }
  }
  return std::nullopt;
}

}  // namespace gpubench
