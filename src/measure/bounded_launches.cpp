#include "src/measure/queueing.hpp"

#include <algorithm>
#include <utility>

namespace gpubench {
namespace {

constexpr std::size_t growth = 4;
constexpr double headroom = 0.85;  // for a last, partly filled wave of blocks, and clocks that sag

}  // namespace

BoundedLaunches::BoundedLaunches(Device& gpu, std::size_t pieces, LaunchPieces launch, double limit)
    : gpu_(&gpu), pieces_(pieces), launch_(std::move(launch)) {
  launch_(0, 1);  // loading the kernel says nothing of its speed
  gpu.synchronize();
  while (step_ < pieces) {
    // Scaling up errs on the safe side, since few pieces leave part of the GPU idle.
    const double fitting = static_cast<double>(step_) * headroom * limit / time(0, step_);
    if (fitting >= static_cast<double>(pieces)) {
      step_ = pieces;
    } else if (fitting >= 1.25 * static_cast<double>(step_) &&
               fitting >= static_cast<double>(step_ + 1)) {
      step_ = std::min(static_cast<std::size_t>(fitting), growth * step_);
    } else {
      step_ = std::max<std::size_t>(static_cast<std::size_t>(fitting), 1);
      break;
    }
  }
  // Launches of equal length leave no small one at the end to run on an idle GPU.
  step_ = (pieces + count() - 1) / count();
}

double BoundedLaunches::time(std::size_t begin, std::size_t end) const {
  return gpu_->time([&] { launch_(begin, end); }, Hold::no).value_or(0);
}

void BoundedLaunches::run() const {
  for (std::size_t begin = 0; begin < pieces_; begin += step_) {
    launch_(begin, std::min(begin + step_, pieces_));
  }
}

Launches BoundedLaunches::observe() const {
  Launches seen{.count = count()};
  for (std::size_t begin = 0; begin < pieces_; begin += step_) {
    seen.longest = std::max(seen.longest, time(begin, std::min(begin + step_, pieces_)));
  }
  return seen;
}

}  // namespace gpubench
