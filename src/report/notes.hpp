#pragma once

#include <string>

#include "src/analysis/series.hpp"

namespace gpubench {

/// An indented paragraph.
std::string note(const std::string& text);

/// What stands under a series' table: how it was checked and run, and what it left out.
std::string notes_on(const Series& series, const Results& results);

}  // namespace gpubench
