#include "src/host/numa.hpp"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bitset>
#include <cctype>
#include <fstream>

namespace gpubench {

std::optional<int> numa_node_of_device(std::string bus_address, const std::filesystem::path& root) {
  for (char& letter : bus_address) letter = static_cast<char>(std::tolower(letter));
  std::string nodes;
  int node = -1;
  std::ifstream(root / "sys/devices/system/node/online") >> nodes;
  std::ifstream(root / "sys/bus/pci/devices" / bus_address / "numa_node") >> node;
  const bool has_several = nodes.find_first_of(",-") != std::string::npos;
  return has_several && node >= 0 ? std::optional(node) : std::nullopt;
}

std::optional<int> numa_node_of_page(void* address) {
  int node = 0;
  const auto failed =
      syscall(SYS_get_mempolicy, &node, nullptr, 0, address, MPOL_F_NODE | MPOL_F_ADDR);
  return failed != 0 ? std::nullopt : std::optional(node);
}

PreferredNode::PreferredNode(std::optional<int> node) {
  int policy = MPOL_DEFAULT;
  if (!node || syscall(SYS_get_mempolicy, &policy, nullptr, 0, nullptr, 0) != 0 ||
      policy != MPOL_DEFAULT)
    return;
  const auto nodes = std::bitset<1024>(1) << *node;
  is_set_ = syscall(SYS_set_mempolicy, MPOL_PREFERRED, &nodes, nodes.size()) == 0;
}

PreferredNode::~PreferredNode() {
  if (is_set_) syscall(SYS_set_mempolicy, MPOL_DEFAULT, nullptr, 0);
}

}  // namespace gpubench
