#include "src/gpu/nvml.hpp"

#include <dlfcn.h>

namespace gpubench {
namespace {

constexpr int success = 0;
constexpr unsigned long long power_bits = 0x04 | 0x80;  // software cap, power brake
constexpr unsigned long long heat_bits = 0x20 | 0x40;   // software and hardware thermal slowdown

template <class Function>
Function* function_in(void* library, const char* name) {
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

Nvml::Nvml(const std::string& bus_address, const char* library) {
  void* const loaded = dlopen(library, RTLD_NOW);  // stays until the process ends
  auto* const start = function_in<int()>(loaded, "nvmlInit_v2");
  auto* const find =
      function_in<int(const char*, void**)>(loaded, "nvmlDeviceGetHandleByPciBusId_v2");
  if (start == nullptr || find == nullptr || start() != success ||
      find(bus_address.c_str(), &device_) != success) {
    return;
  }
  for (const char* name :
       {"nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons"}) {
    if (reasons_ == nullptr) reasons_ = function_in<int(void*, unsigned long long*)>(loaded, name);
  }
}

std::set<Disturbance> Nvml::throttling() const {
  std::set<Disturbance> found;
  unsigned long long bits = 0;
  if (reasons_ == nullptr || reasons_(device_, &bits) != success) return found;
  if ((bits & power_bits) != 0) found.insert(Disturbance::gpu_power_capped);
  if ((bits & heat_bits) != 0) found.insert(Disturbance::gpu_too_hot);
  return found;
}

}  // namespace gpubench
