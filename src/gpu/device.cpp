// What needs no CUDA Toolkit.
#include "src/gpu/device.hpp"

#include <cstdlib>
#include <fstream>

#include "src/io/strings.hpp"

namespace gpubench {

std::function<void()> Device::waking_work() {
  constexpr std::size_t bytes = 4 << 20;
  auto host = std::make_shared<Memory>();
  auto device = std::make_shared<Memory>();
  try {
    *host = allocate_host(bytes);
    *device = allocate(bytes);
  } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): arithmetic still wakes the clocks
  }
  return [this, host, device] {
    if (!device->bytes().empty()) download(host->bytes(), device->bytes(), Lane::main);
    saturate(Arithmetic::f32);
    synchronize();
  };
}

std::string driver_release() {
  std::string line;
  std::getline(std::ifstream("/proc/driver/nvidia/version"), line);
  for (const std::string& word : split(line, ' ')) {
    if (word.find('.') == 3 && word.find_first_not_of("0123456789.") == std::string::npos)
      return word;
  }
  return "unknown";
}

bool launches_block() {
  const char* const value = std::getenv("CUDA_LAUNCH_BLOCKING");  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace gpubench
