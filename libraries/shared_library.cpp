#include "libraries/shared_library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <utility>

#include "gpubench/errors.hpp"

namespace gpubench::libraries {

SharedLibrary::SharedLibrary(std::string_view soname)
    : soname_(soname), handle_(dlopen(soname_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ != nullptr) return;
  const std::string error = dlerror();  // NOLINT(concurrency-mt-unsafe): it is safe in glibc
  const bool lacks_memory = std::ranges::any_of(
      std::array{"failed to map", "cannot map", "Cannot allocate"},
      [&](const char* words) { return error.find(words) != std::string::npos; });
  throw Unavailable(error + (lacks_memory ? "; raise the limit on memory (ulimit -v)" : ""));
}

void SharedLibrary::unload() { dlclose(std::exchange(handle_, nullptr)); }

std::string SharedLibrary::file_with(const std::string& name) const {
  Dl_info found{};
  return dladdr(get<void>(name), &found) == 0 ? soname_ : found.dli_fname;
}

void* SharedLibrary::address_of(const std::string& name) const {
  return dlsym(handle_, name.c_str());
}

void SharedLibrary::refuse_missing(const std::string& name) const {
  throw Unavailable(soname_ + " has no " + name);
}

}  // namespace gpubench::libraries
