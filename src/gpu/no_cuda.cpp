#include "src/gpu/device.hpp"

namespace gpubench {

bool has_cuda() { return false; }

std::unique_ptr<Device> open_gpu(int /*index*/) {
  throw GpuUnavailable(
      "this build has no CUDA; on a machine with an NVIDIA card, scripts/run.sh builds with it or "
      "says why not");
}

}  // namespace gpubench
