#include "libraries/libmvec.hpp"

#include <unistd.h>

#include <array>

namespace gpubench::libraries {

LibraryReport load_libmvec() {
#if GPUBENCH_HAS_LIBMVEC
  std::array<char, 64> glibc{};
  confstr(_CS_GNU_LIBC_VERSION, glibc.data(), glibc.size());
  return {.version = std::string("libmvec of ") + glibc.data()};
#else
  return {.version = "scalar maths",
          .doubt =
              "exp, log, sin and cos are not vectorised, which flatters the GPU; they need "
              "x86-64 and glibc 2.22"};
#endif
}

}  // namespace gpubench::libraries
