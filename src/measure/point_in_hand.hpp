#pragma once

#include <optional>

#include "src/results/ids.hpp"

namespace gpubench {

/// Names the point whose code runs while this lives, so that a crash can be laid to it. They nest.
class PointInHand {
 public:
  explicit PointInHand(PointId point);
  PointInHand(const PointInHand&) = delete;
  PointInHand& operator=(const PointInHand&) = delete;
  ~PointInHand();

  /// Any thread may ask.
  static std::optional<PointId> innermost();

 private:
  PointId point_;
  const PointId* outer_;
};

}  // namespace gpubench
