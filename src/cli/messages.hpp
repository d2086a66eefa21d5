// What a worker tells its supervisor, and the bytes that carry it.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "src/cli/options.hpp"
#include "src/model/recorder.hpp"

namespace gpubench {

struct Notice {
  std::string text{};
  bool is_failed_write = false;
};

struct Progress {
  std::string text{};
};

/// The worker has recorded the failure that cost it its GPU, and ends.
struct GpuLost {};

/// A worker that ends with neither of the last two has died.
using Message = std::variant<Update, Notice, Progress, GpuLost, Ending>;

using Bytes = std::string;

Bytes encode(const Message& message);
Bytes encode(const PointId& point);

/// Each throws if the bytes are damaged.
Message decode_message(std::string_view bytes);
PointId decode_point(std::string_view bytes);

}  // namespace gpubench
