#pragma once

#include <string>
#include <vector>

#include "gpubench/workload.hpp"

namespace gpubench {

/// Throws Unavailable, naming what to install.
LibraryReport load(const Library& library);

struct UnavailableVariant {
  std::string variant;
  std::string reason;
};

/// Those whose library is missing. Loads the others' libraries.
std::vector<UnavailableVariant> unavailable_variants(const Workload& workload);

}  // namespace gpubench
