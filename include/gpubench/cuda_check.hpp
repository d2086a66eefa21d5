// For code that is built only with the CUDA Toolkit.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "gpubench/errors.hpp"

namespace gpubench {

namespace detail {

inline const char* advice_for(cudaError_t status) {
  switch (status) {
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorLaunchFailure:
      return "; a kernel used a bad address, and compute-sanitizer finds the line";
    case cudaErrorNoKernelImageForDevice:
      return "; delete the build folder, and build again on this machine";
    case cudaErrorLaunchOutOfResources:
      return "; the kernel needs too many registers for a block of this size";
    default: return "";
  }
}

}  // namespace detail

/// Throws DeviceError unless `status` is success. `action` completes "CUDA error ... while".
inline void cuda_check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  throw DeviceError("CUDA error " + std::to_string(status) + " (" + cudaGetErrorString(status) +
                    ") while " + action + detail::advice_for(status));
}

/// Of the current GPU.
inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  cuda_check(cudaGetDevice(&device), "asking for the current GPU");
  cuda_check(cudaDeviceGetAttribute(&value, attribute, device), "reading the GPU's properties");
  return value;
}

}  // namespace gpubench
