#pragma once

#include <string>

#include "src/results/results.hpp"

namespace gpubench {

/// A line each for the CPU and, if there is one, the GPU.
std::string machine_lines(const Results& results);

/// "OpenBLAS 0.3.26 (pthread, SkylakeX)"
std::string library_text(const LibraryReport& library);

/// What `gpubench machine` shows: the hardware, its ceilings, and the libraries.
std::string machine_report(const Results& results);

}  // namespace gpubench
