#pragma once

#include <optional>

#include "src/results/ids.hpp"

namespace gpubench {

/// Names the point whose code runs while this lives, so that a crash can be laid to it. They nest.
class CurrentPoint {
 public:
  explicit CurrentPoint(PointId point);
  CurrentPoint(const CurrentPoint&) = delete;
  CurrentPoint& operator=(const CurrentPoint&) = delete;
  ~CurrentPoint();

  /// Any thread may ask.
  static std::optional<PointId> innermost();

 private:
  PointId point_;
  const PointId* outer_;
};

}  // namespace gpubench
