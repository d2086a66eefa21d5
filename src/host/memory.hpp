#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

namespace gpubench {

/// The point does not fit. It is skipped, with this message as the reason.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Owns host, pinned or device memory.
class Memory {
 public:
  Memory() = default;
  Memory(void* data, std::size_t size, std::function<void(void*)> release)
      : data_(data, std::move(release)), size_(size) {}

  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(data_.get()), size_};
  }

 private:
  std::unique_ptr<void, std::function<void(void*)>> data_;
  std::size_t size_ = 0;
};

/// Pageable and untouched, on huge pages where the system grants them, as NumPy's arrays are.
/// Large arrays begin at different offsets in their pages.
Memory allocate_host(std::size_t bytes);

/// These run on all threads, so that each is the first to touch its own share.
void copy_host(std::span<std::byte> to, std::span<const std::byte> from);
void fill_host(std::span<std::byte> bytes, std::byte value);

/// Drops these bytes from every CPU cache.
void evict_from_host_caches(std::span<const std::byte> bytes);

}  // namespace gpubench
