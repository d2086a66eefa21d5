#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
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

// On a host with several NUMA nodes, copies from a node far from the GPU are slower.

/// Of a PCI device. Empty unless the host has several. `root` stands for "/", and differs in tests.
std::optional<int> numa_node_of_device(std::string bus_address,
                                       const std::filesystem::path& root = "/");

/// Empty if the system will not say.
std::optional<int> numa_node_of_page(void* address);

/// While this lives, the thread's new pages come from `node` as far as it has room. A policy that
/// the user set, as with numactl, is left alone.
class PreferredNode {
 public:
  explicit PreferredNode(std::optional<int> node);
  PreferredNode(const PreferredNode&) = delete;
  PreferredNode& operator=(const PreferredNode&) = delete;
  ~PreferredNode();

 private:
  bool is_set_ = false;
};

}  // namespace gpubench
