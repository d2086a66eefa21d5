#pragma once

#include <exception>
#include <new>

#include "gpubench/errors.hpp"
#include "src/devices/memory.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// Within a `catch`: whether that error skips the point or fails it, and why.
inline Unmeasured gap_for_current_error(const PointId& point) {
  try {
    throw;
  } catch (const Unavailable& error) {
    return {point, Outcome::skipped, error.what()};
  } catch (const OutOfMemory& error) {
    return {point, Outcome::skipped, error.what()};
  } catch (const std::bad_alloc&) {
    return {point, Outcome::skipped, "the system refused more host memory; choose smaller --sizes"};
  } catch (const std::exception& error) {
    return {point, Outcome::failed, error.what()};
  }
}

}  // namespace gpubench
