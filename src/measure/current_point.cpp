#include "src/measure/current_point.hpp"

#include <mutex>
#include <utility>

namespace gpubench {
namespace {

std::mutex mutex;
const PointId* current = nullptr;

const PointId* make_current(const PointId* point) {
  const std::scoped_lock lock(mutex);
  return std::exchange(current, point);
}

}  // namespace

CurrentPoint::CurrentPoint(PointId point)
    : point_(std::move(point)), outer_(make_current(&point_)) {}

CurrentPoint::~CurrentPoint() { make_current(outer_); }

std::optional<PointId> CurrentPoint::innermost() {
  const std::scoped_lock lock(mutex);
  return current == nullptr ? std::nullopt : std::optional(*current);
}

}  // namespace gpubench
