#pragma once

#include <string>
#include <vector>

#include "src/report/grid.hpp"
#include "src/results/results.hpp"

namespace gpubench {

/// A line each for the CPU and, if there is one, the GPU.
std::vector<std::string> hardware_lines(const Results& results);

/// Those, and what starting CUDA took.
std::vector<std::string> machine_lines(const Results& results);

/// For the key of a table that holds the figures of --gpu-from.
std::string recorded_key(const Results& results);

Grid ceilings_grid(const Results& results);

/// "OpenBLAS 0.3.26 (pthread, SkylakeX)"
std::string library_text(const LibraryReport& library);

/// What `gpubench machine` shows: the hardware, its ceilings, and the libraries.
std::string machine_report(const Results& results);

}  // namespace gpubench
