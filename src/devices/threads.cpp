#include "src/devices/threads.hpp"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace gpubench {
namespace {

bool another_thread_runs() {
  std::error_code absent;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", absent)) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    const bool is_running = status.compare(status.rfind(')') + 1, 2, " R") == 0;
    if (is_running && thread.path().filename() != std::to_string(gettid())) return true;
  }
  return false;
}

}  // namespace

void stop_openmp_threads() { omp_pause_resource_all(omp_pause_soft); }

void wait_for_threads_to_sleep() {
  using namespace std::chrono_literals;
  stop_openmp_threads();
  const auto deadline = std::chrono::steady_clock::now() + 500ms;
  while (another_thread_runs() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(2ms);
  }
}

}  // namespace gpubench
