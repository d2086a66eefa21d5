#pragma once

#include <exception>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include "gpubench/errors.hpp"
#include "src/host/memory.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// Names the point whose code runs while this lives, so that an error or a crash can be reported
/// against it. They nest.
class CurrentPoint {
 public:
  explicit CurrentPoint(PointId point) : point_(std::move(point)), outer_(make_current(&point_)) {}
  CurrentPoint(const CurrentPoint&) = delete;
  CurrentPoint& operator=(const CurrentPoint&) = delete;
  ~CurrentPoint() { make_current(outer_); }

  /// Any thread may ask.
  static std::optional<PointId> innermost() {
    const std::scoped_lock lock(mutex);
    return current == nullptr ? std::nullopt : std::optional(*current);
  }

  /// Within a `catch`: whether that error skips the point or fails it, and why.
  [[nodiscard]] Skipped after_error() const {
    try {
      throw;
    } catch (const Unavailable& error) {
      return {point_, Status::skipped, error.what()};
    } catch (const OutOfMemory& error) {
      return {point_, Status::skipped, error.what()};
    } catch (const std::bad_alloc&) {
      return {point_, Status::skipped,
              "the system refused more host memory; choose smaller --sizes"};
    } catch (const std::exception& error) {
      return {point_, Status::failed, error.what()};
    }
  }

 private:
  static const PointId* make_current(const PointId* point) {
    const std::scoped_lock lock(mutex);
    return std::exchange(current, point);
  }

  static inline std::mutex mutex;
  static inline const PointId* current = nullptr;

  PointId point_;
  const PointId* outer_;
};

}  // namespace gpubench
