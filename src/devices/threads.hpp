// Keeping thread pools out of each other's way. Idle threads spin for a while before they sleep,
// and a pool that spins beside another can slow it tenfold.
#pragma once

#include <omp.h>

#include <vector>

namespace gpubench {

/// Sets OpenMP's default team size while it lives. Libraries built on OpenMP read it on each call.
class TeamSize {
 public:
  explicit TeamSize(int threads) { omp_set_num_threads(threads); }
  TeamSize(const TeamSize&) = delete;
  TeamSize& operator=(const TeamSize&) = delete;
  ~TeamSize() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// Moves apart any threads of a team this large that share a CPU, and leaves all free to move
/// again. Linux may wake two on one CPU, where each spins through the other's time slices, for
/// seconds.
void spread_threads(int threads);

/// For the threads on `cpus`: the same, but with one of `allowed` that is free for each repeat.
std::vector<int> without_sharing(std::vector<int> cpus, std::vector<int> allowed);

/// The next parallel region starts them again.
void stop_openmp_threads();

/// Returns once no other thread of this process is running, or after half a second.
void wait_for_threads_to_sleep();

}  // namespace gpubench
