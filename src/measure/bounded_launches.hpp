// A GPU that drives a display kills any kernel that runs for seconds (error 702).
#pragma once

#include <cstddef>

#include "gpubench/context.hpp"
#include "src/gpu/device.hpp"
#include "src/results/results.hpp"

namespace gpubench {

class BoundedLaunches {
 public:
  /// Times ever more of the first pieces, to learn how many fit in `limit` seconds.
  BoundedLaunches(Device& gpu, std::size_t pieces, LaunchPieces launch, double limit);

  [[nodiscard]] std::size_t count() const { return (pieces_ + step_ - 1) / step_; }

  /// Queues all the pieces.
  void run() const;

  /// Runs all the pieces, timing each launch.
  [[nodiscard]] Launches observe() const;

 private:
  [[nodiscard]] double time(std::size_t begin, std::size_t end) const;

  Device* gpu_;
  std::size_t pieces_;
  LaunchPieces launch_;
  std::size_t step_ = 1;
};

}  // namespace gpubench
