#include "src/plan/libraries.hpp"

#include <fmt/format.h>

#include "gpubench/errors.hpp"
#include "src/plan/case.hpp"

namespace gpubench {

LibraryReport load(const Library& library) {
  if (!library.is_built) {
    throw Unavailable(fmt::format("this build has no {}; install {}, and build again", library.name,
                                  library.install));
  }
  try {
    return library.load();
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("{}; install {}", error.what(), library.install));
  }
}

std::vector<UnavailableVariant> unavailable_variants(const Workload& workload) {
  std::vector<UnavailableVariant> found;
  for (const Variant& variant : variants_of(workload)) {
    try {
      if (variant.library != nullptr) load(*variant.library);
    } catch (const Unavailable& error) {
      found.push_back({variant.name, error.what()});
    }
  }
  return found;
}

}  // namespace gpubench
