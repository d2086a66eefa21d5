#include "src/gpu/device.hpp"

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

Nvml::Nvml(const std::string& bus_address, const char* library)
    : library_(dlopen(library, RTLD_NOW)) {  // which stays until the process ends
  auto* const start = function_in<int()>(library_, "nvmlInit_v2");
  auto* const find =
      function_in<int(const char*, void**)>(library_, "nvmlDeviceGetHandleByPciBusId_v2");
  if (start == nullptr || find == nullptr || start() != success ||
      find(bus_address.c_str(), &device_) != success)
    library_ = nullptr;
}

template <class Answer, class... Question>
Answer Nvml::ask(const char* function, Question... question) const {
  auto* const call = function_in<int(void*, Question..., Answer*)>(library_, function);
  Answer answer = 0;
  return call != nullptr && call(device_, question..., &answer) == success ? answer : 0;
}

std::set<Disturbance> Nvml::throttling() const {
  const auto bits = ask<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons") |
                    ask<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");
  std::set<Disturbance> found;
  if ((bits & power_bits) != 0) found.insert(Disturbance::gpu_power_capped);
  if ((bits & heat_bits) != 0) found.insert(Disturbance::gpu_too_hot);
  return found;
}

GpuState Nvml::state() const {
  constexpr int multiprocessors = 1;
  constexpr int memory = 2;
  return {.clock = ask<int>("nvmlDeviceGetClockInfo", multiprocessors),
          .max_clock = ask<int>("nvmlDeviceGetMaxClockInfo", multiprocessors),
          .memory_clock = ask<int>("nvmlDeviceGetClockInfo", memory),
          .max_memory_clock = ask<int>("nvmlDeviceGetMaxClockInfo", memory),
          .link_generation = ask<int>("nvmlDeviceGetCurrPcieLinkGeneration"),
          .max_link_generation = ask<int>("nvmlDeviceGetMaxPcieLinkGeneration"),
          .link_width = ask<int>("nvmlDeviceGetCurrPcieLinkWidth"),
          .max_link_width = ask<int>("nvmlDeviceGetMaxPcieLinkWidth")};
}

}  // namespace gpubench
