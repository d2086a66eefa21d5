#include <fmt/format.h>
#include <omp.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>

#include "src/host/host.hpp"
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

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The file's leading numbers. "max" and a missing file give none.
std::vector<double> numbers_in(const fs::path& file) {
  std::vector<double> numbers;
  std::ifstream in(file);
  for (double number = 0; in >> number;) numbers.push_back(number);
  return numbers;
}

std::optional<double> number_in(const fs::path& file) {
  const auto numbers = numbers_in(file);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

/// From a file of "key value" lines.
std::optional<double> number_after(const fs::path& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    std::istringstream words(line);
    std::string word;
    double number = 0;
    if (words >> word >> number && word == key) return number;
  }
  return std::nullopt;
}

/// The folders, version 1 and 2, of our cgroup and all above it. A container may see only the
/// top one, and the others then hold no files.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string line; std::getline(in, line);) {
    const auto first_colon = line.find(':');
    const auto second_colon = line.find(':', first_colon + 1);
    if (second_colon == std::string::npos) continue;
    const std::string names = line.substr(first_colon + 1, second_colon - first_colon - 1);
    if (!names.empty() && std::ranges::count(split(names, ','), controller) == 0) continue;
    folders.push_back(root / "sys/fs/cgroup" / (names.empty() ? "" : controller));
    for (const fs::path& step : fs::path(line.substr(second_colon + 1)).relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

double quota_of(const fs::path& folder) {
  if (const auto both = numbers_in(folder / "cpu.max"); both.size() == 2) return both[0] / both[1];
  const auto quota = number_in(folder / "cpu.cfs_quota_us");
  const auto period = number_in(folder / "cpu.cfs_period_us");
  return quota && period && *quota > 0 ? *quota / *period : unlimited;
}

double room_in(const fs::path& folder, const char* limit_file, const char* usage_file,
               const std::string& stat_prefix) {
  const auto stat = [&](const char* key) {
    return number_after(folder / "memory.stat", stat_prefix + key).value_or(0);
  };
  // Usage counts cached files, which the kernel drops before it kills anything.
  const double held =
      number_in(folder / usage_file).value_or(0) - stat("active_file") - stat("inactive_file");
  return number_in(folder / limit_file).value_or(unlimited) - std::max(held, 0.0);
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

std::optional<double> cpu_quota(const fs::path& root) {
  double quota = unlimited;
  for (const auto& folder : cgroup_folders(root, "cpu")) quota = std::min(quota, quota_of(folder));
  return quota == unlimited ? std::nullopt : std::optional(quota);
}

double available_memory(const fs::path& root) {
  double bytes = number_after(root / "proc/meminfo", "MemAvailable:").value_or(unlimited) * 1024;
  for (const auto& folder : cgroup_folders(root, "memory")) {
    bytes = std::min({bytes, room_in(folder, "memory.max", "memory.current", ""),
                      room_in(folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")});
  }
  return std::max(bytes, 0.0);
}

int default_threads() {
  const int threads = std::min(omp_get_max_threads(), omp_get_thread_limit());
  // Rounded down: a thread beyond the quota stalls the whole team for the rest of the period.
  return static_cast<int>(std::clamp<double>(cpu_quota().value_or(unlimited), 1, threads));
}

}  // namespace gpubench
