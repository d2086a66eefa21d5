#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace gpubench {

/// The indices from 0 to `count`, in the order that `is_before` gives. Ties keep their order.
std::vector<std::size_t> sorted_indices(
    std::size_t count, const std::function<bool(std::size_t, std::size_t)>& is_before);

/// As std::ranges::stable_sort, which takes half a second to compile for each type and key.
template <class Item, class Order, class Key = std::identity>
void sort_stably(std::vector<Item>& items, Order order, Key key = {}) {
  if (items.size() < 2) return;
  const auto is_before = [&](std::size_t one, std::size_t other) {
    return order(std::invoke(key, items[one]), std::invoke(key, items[other]));
  };
  std::vector<Item> sorted;
  for (const std::size_t index : sorted_indices(items.size(), is_before))
    sorted.push_back(std::move(items[index]));
  items.swap(sorted);
}

}  // namespace gpubench
