// Keeping thread pools out of each other's way. Idle threads spin for a while before they sleep,
// and a pool that spins beside another can slow it tenfold.
#pragma once

#include <omp.h>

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

/// The next parallel region starts them again.
void stop_openmp_threads();

/// Returns once no other thread of this process is running, or after half a second.
void wait_for_threads_to_sleep();

}  // namespace gpubench
