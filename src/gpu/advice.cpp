// What would make a GPU usable that this build cannot use.
#include <fmt/format.h>

#include "src/gpu/device.hpp"

namespace gpubench {
namespace {

constexpr int cuda_12 = 12000;
constexpr int cuda_13 = 13000;
constexpr int oldest_capability = 60;
constexpr int oldest_for_cuda_13 = 75;
constexpr const char* build_again =
    "delete the build folder, and run scripts/run.sh on this machine";

}  // namespace

std::string cuda_version(int code) { return fmt::format("{}.{}", code / 1000, code % 1000 / 10); }

std::string advice_for_old_driver(int driver, int runtime) {
  return fmt::format(
      "the NVIDIA driver is too old: it supports CUDA {} and this build needs {}; {}",
      cuda_version(driver), cuda_version(runtime),
      driver >= cuda_12 ? fmt::format("update it, or build with CUDA 12: {}", build_again)
                        : "update it to release 525 or later, if the card has one");
}

std::string advice_for_missing_kernels(const std::string& name, int capability, int runtime) {
  const std::string card =
      fmt::format("the {} has compute capability {}.{}", name, capability / 10, capability % 10);
  if (capability < oldest_capability)
    return card +
           ", and gpubench needs 6.0; 'gpubench predict' estimates what a newer card would do";
  if (capability < oldest_for_cuda_13 && runtime >= cuda_13)
    return fmt::format("{}, which needs a build with CUDA 12; {}", card, build_again);
  return fmt::format("{}, and this build has no kernels that it and its driver can run; {}", card,
                     build_again);
}

}  // namespace gpubench
