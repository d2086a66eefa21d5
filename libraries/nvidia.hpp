// What NVIDIA's maths libraries have in common.
#pragma once

#include <fmt/format.h>
#include <library_types.h>

#include <cstdlib>
#include <string>
#include <type_traits>

#include "gpubench/errors.hpp"

namespace gpubench::libraries {

/// Call it before loading one. The environment could otherwise turn TF32 on or off, or
/// emulate either precision in a narrower type.
inline void require_native_precision() {
  // NOLINTBEGIN(concurrency-mt-unsafe): only the measuring thread touches the environment
  unsetenv("NVIDIA_TF32_OVERRIDE");
  unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
  // NOLINTEND(concurrency-mt-unsafe)
}

/// Their status codes are 0 for success.
template <class Status>
void require_success(Status status, const char* function) {
  if (status == Status{}) return;
  throw DeviceError(fmt::format("{} returned error {}", function, static_cast<int>(status)));
}

template <class GetProperty>
std::string nvidia_version(const char* name, GetProperty get_property) {
  const auto number = [&](libraryPropertyType part) {
    int value = 0;
    require_success(get_property(part, &value), name);
    return value;
  };
  return fmt::format("{} {}.{}.{}", name, number(MAJOR_VERSION), number(MINOR_VERSION),
                     number(PATCH_LEVEL));
}

template <class T, class ForF32, class ForF64>
auto for_precision(ForF32 f32, ForF64 f64) {
  if constexpr (std::is_same_v<T, float>) {
    return f32;
  } else {
    return f64;
  }
}

}  // namespace gpubench::libraries
