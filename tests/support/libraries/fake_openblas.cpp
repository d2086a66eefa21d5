// Like an OpenBLAS that does not know the CPU: it chooses its kernels as it loads.
#include <cstdlib>
#include <cstring>

namespace {

const char* setting(const char* variable, const char* otherwise) {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): one thread
  return value == nullptr ? otherwise : strdup(value);
}

const char* const config = setting("FAKE_CONFIG", "OpenBLAS 0.3.21 DYNAMIC_ARCH");
const char* const core = setting("OPENBLAS_CORETYPE", setting("FAKE_CORE", "Prescott"));
const bool has_threads = setting("FAKE_NO_THREADS", nullptr) == nullptr;
int threads = 1;

}  // namespace

extern "C" {
const char* openblas_get_config() { return config; }
const char* openblas_get_corename() { return core; }
int openblas_get_parallel() { return has_threads ? 1 : 0; }
void openblas_set_num_threads(int wanted) { threads = wanted < 64 ? wanted : 64; }
int openblas_get_num_threads() { return threads; }
}
