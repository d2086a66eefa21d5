// Other ways for the host to drive kernels than queueing them.
#pragma once

#include <functional>

#include "gpubench/stream.hpp"

namespace gpubench::kernels {

void wait_for(Stream stream);

/// Records what `queue` puts on `stream` as a CUDA graph, and returns a call that launches it.
std::function<void()> as_graph(const std::function<void()>& queue, Stream stream);

}  // namespace gpubench::kernels
