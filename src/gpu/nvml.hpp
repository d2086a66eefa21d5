#pragma once

#include <set>
#include <string>

#include "src/results/results.hpp"

namespace gpubench {

/// NVIDIA's management library, loaded at run time: some installs have neither it nor its header.
class Nvml {
 public:
  /// `library` differs in tests.
  explicit Nvml(const std::string& bus_address, const char* library = "libnvidia-ml.so.1");

  /// Why the GPU's clocks are held down now. Empty without the library.
  [[nodiscard]] std::set<Disturbance> throttling() const;

 private:
  void* device_ = nullptr;
  int (*reasons_)(void* device, unsigned long long* bits) = nullptr;
};

}  // namespace gpubench
