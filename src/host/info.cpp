#include "src/host/host.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/utsname.h>

#include <fstream>

#include "src/io/strings.hpp"

namespace gpubench {
namespace {

#ifdef __OPTIMIZE__
constexpr bool is_optimised = true;
#else
constexpr bool is_optimised = false;
#endif

std::string cpu_name() {
  std::ifstream in("/proc/cpuinfo");
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("model name"))
      return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  utsname system{};
  uname(&system);
  return fmt::format("{} CPU", static_cast<const char*>(system.machine));
}

}  // namespace

std::string name_of(Simd simd) {
  if (simd == Simd::avx512) return "avx512";
  return simd == Simd::avx2 ? "avx2" : "baseline";
}

Machine describe_host(int threads) {
  return {.cpu = cpu_name(),
          .instruction_set = name_of(active_simd()),
          .threads = threads,
          .cpus_allowed = omp_get_num_procs(),
          .cpu_quota = cpu_quota(),
          .is_optimised = is_optimised,
          .libraries = {{"compiler", GPUBENCH_COMPILER},
                        {"google_benchmark", GPUBENCH_BENCHMARK_VERSION},
                        {"openmp", fmt::to_string(_OPENMP)}}};
}

}  // namespace gpubench
