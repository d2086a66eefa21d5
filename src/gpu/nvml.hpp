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

  [[nodiscard]] GpuState state() const;

 private:
  /// 0 if the library, the function or the answer is missing.
  template <class Answer, class... Question>
  Answer ask(const char* function, Question... question) const;

  void* library_;
  void* device_ = nullptr;
};

}  // namespace gpubench
