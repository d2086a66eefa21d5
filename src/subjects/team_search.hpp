// Finding the number of threads with which a CPU variant is fastest.
#pragma once

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "src/host/teams.hpp"
#include "src/model/results.hpp"

namespace gpubench {

/// Those within the range of counts that `to_try` spans, or all if it is empty. A search
/// always has the largest team too, or one that had drifted down could never return to it.
inline std::vector<Team> teams_among(std::vector<Team> teams, const std::vector<Tuning>& to_try) {
  if (to_try.empty()) return teams;
  const auto range = std::ranges::minmax(to_try, {}, &Tuning::threads);
  const int largest = std::ranges::max(teams, {}, &Team::threads).threads;
  std::erase_if(teams, [&](const Team& team) {
    if (team.threads == largest && to_try.size() > 1) return false;
    return team.threads < range.min.threads || team.threads > range.max.threads;
  });
  return teams;
}

/// Time rises on both sides of the best count. So on the way down from all threads, counts below
/// one that is far slower than the best are not tried, unless calls are so short that it is cheap.
class TeamSearch {
 public:
  [[nodiscard]] bool is_worth_trying(const Team& team) const {
    return team.threads >= fewest_ || best_seconds_ < short_call;
  }

  void learn(const Team& team, double seconds) {
    if (team.cores != Cores::any) return;
    if (seconds < best_seconds_) std::tie(best_seconds_, best_) = std::pair(seconds, team.threads);
    if (team.threads < best_ && seconds > far_slower * best_seconds_) fewest_ = team.threads;
  }

 private:
  static constexpr double far_slower = 1.7;
  static constexpr double short_call = 1e-4;

  double best_seconds_ = std::numeric_limits<double>::infinity();
  int best_ = 0;
  int fewest_ = 0;
};

}  // namespace gpubench
