#include "src/gpu/device.hpp"

namespace gpubench {

bool has_cuda() { return false; }

std::unique_ptr<Device> open_gpu(int /*index*/) {
  throw GpuUnavailable(
      "this build has no CUDA; install the CUDA Toolkit 12 or later and build again");
}

}  // namespace gpubench
