// The link from a worker to its supervisor. Messages go through a pipe. The running point changes
// between turns of a few microseconds, so it is kept in shared memory, where it wakes nobody.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "src/cli/messages.hpp"

namespace gpubench {

class Channel {
 public:
  Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // The worker's side.
  void send(const Message& message);
  void set_point(const PointId* point);

  /// In the supervisor's process, so that receive() returns as soon as the worker has ended.
  void close_sending_end();

  /// Those that have arrived, after waiting up to `seconds` for any.
  std::vector<Message> receive(double seconds);

  /// Rises whenever the worker sends a message, or turns to another point.
  [[nodiscard]] std::uint64_t steps() const;

  /// Of the point whose code is running; 0 between points.
  [[nodiscard]] std::size_t running_size() const;

  /// The point that ran last, unless Progress has named another task since. Ask once the worker has
  /// ended.
  [[nodiscard]] std::optional<PointId> last_point() const;

 private:
  struct Shared;

  int receiving_end_ = -1;
  int sending_end_ = -1;
  Shared* shared_ = nullptr;
  Bytes unread_;
};

}  // namespace gpubench
