// Moving a case's buffers between host and device. Everything here only queues.
#pragma once

#include <cstddef>
#include <vector>

#include "gpubench/problem.hpp"
#include "src/gpu/device.hpp"

namespace gpubench {

class Transfers {
 public:
  /// A buffer that is the same memory on both sides is mapped, and never copied.
  Transfers(Device& gpu, const std::vector<BufferSpec>& buffers, Arrays host, Arrays device);

  [[nodiscard]] const Arrays& host() const { return host_; }
  [[nodiscard]] const Arrays& device() const { return device_; }

  void upload() const;
  void download() const;

  /// A whole call as a pipeline: while one chunk is computed, the next goes up and the last comes
  /// down. The main lane ends after all of it.
  void overlap(const LaunchPieces& compute, std::size_t fewest_chunks) const;

 private:
  enum class Way : std::uint8_t { up, down };

  /// Elements [begin, end), as far as the buffer has them.
  void move(Way way, std::size_t index, std::size_t begin, std::size_t end, Lane lane) const;
  void move_all(Way way, bool streamed, std::size_t begin, std::size_t end, Lane lane) const;
  void move_whole(Way way) const;

  Device* gpu_;
  const std::vector<BufferSpec>* buffers_;
  Arrays host_;
  Arrays device_;
};

}  // namespace gpubench
