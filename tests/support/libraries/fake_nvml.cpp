// Stands in for NVIDIA's library. A device's "bus address" is its throttle reasons in hexadecimal.
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): NVML's names
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
  static unsigned long long reasons = 0;
  reasons = std::strtoull(address, nullptr, 16);
  *device = &reasons;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* device, unsigned long long* bits) {
  *bits = *static_cast<unsigned long long*>(device);
  return 0;
}

// The kind is 1 for the multiprocessors, and 2 for the memory.
int nvmlDeviceGetClockInfo(void* /*device*/, int kind, unsigned* megahertz) {
  *megahertz = kind == 1 ? 210 : 405;
  return 0;
}

int nvmlDeviceGetMaxClockInfo(void* /*device*/, int kind, unsigned* megahertz) {
  *megahertz = 2100;
  return kind == 1 ? 0 : 3;  // "not supported"
}
}
// NOLINTEND(readability-identifier-naming)
