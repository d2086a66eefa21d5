#include "libraries/curand.hpp"

#include <curand.h>
#include <fmt/format.h>

namespace gpubench::libraries {

LibraryReport load_curand() {
  return {.version =
              fmt::format("cuRAND {}.{}.{}", CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH),
          .kernel = "Philox4x32-10"};
}

}  // namespace gpubench::libraries
