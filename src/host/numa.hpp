// On a host with several NUMA nodes, copies from a node far from the GPU are slower.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gpubench {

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
