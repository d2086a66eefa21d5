#pragma once

#include <exception>
#include <new>

#include "gpubench/errors.hpp"
#include "src/host/memory.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// Within a `catch`: whether that error skips the point or fails it, and why.
inline Skipped skip_for_current_error(const PointId& point) {
  try {
    throw;
  } catch (const Unavailable& error) {
    return {point, Status::skipped, error.what()};
  } catch (const OutOfMemory& error) {
    return {point, Status::skipped, error.what()};
  } catch (const std::bad_alloc&) {
    return {point, Status::skipped, "the system refused more host memory; choose smaller --sizes"};
  } catch (const std::exception& error) {
    return {point, Status::failed, error.what()};
  }
}

}  // namespace gpubench
