// What a variant or a check is given to work with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "gpubench/stream.hpp"

namespace gpubench {

/// Names one of a problem's arrays, wherever it lives. T is const for a pure input.
template <class T>
struct Buffer {
  std::size_t index = 0;
};

/// An output of which a call fills only the beginning, and says in `length[0]` how many elements.
template <class T>
struct BoundedBuffer : Buffer<T> {
  Buffer<std::uint64_t> length{};
};

template <class T>
std::span<T> view_as(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// A problem's arrays in one place, host or device, each beginning on a 64-byte boundary.
class Arrays {
 public:
  Arrays() = default;
  explicit Arrays(std::vector<std::span<std::byte>> arrays) : arrays_(std::move(arrays)) {}

  template <class T>
  std::span<T> operator[](Buffer<T> buffer) const {
    return view_as<T>(bytes(buffer.index));
  }

  [[nodiscard]] std::span<std::byte> bytes(std::size_t index) const { return arrays_.at(index); }
  [[nodiscard]] const std::vector<std::span<std::byte>>& all() const { return arrays_; }

 private:
  std::vector<std::span<std::byte>> arrays_;
};

/// The work that is timed. On the GPU it queues kernels on the context's stream and returns.
using Call = std::function<void()>;

/// Queues the part [begin, end) of a GPU job.
using LaunchPieces = std::function<void(std::size_t begin, std::size_t end)>;

/// What a variant prepares with. Arrays and scratch are in device memory for a GPU variant, and
/// outlive its Call.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  template <class T>
  std::span<T> operator[](Buffer<T> buffer) const {
    return arrays()[buffer];
  }

  /// Working memory with arbitrary contents.
  template <class T>
  std::span<T> scratch(std::size_t count) {
    return view_as<T>(allocate_scratch(count * sizeof(T)));
  }

  /// Returns `make(seconds)`, and reports the time that it took as planning. A planner that
  /// searches should stop after `seconds`.
  template <class Make>
  auto plan(const Make& make) {
    std::optional<decltype(make(0.0))> made;
    time_planning([&](double seconds) { made.emplace(make(seconds)); });
    return std::move(*made);  // NOLINT(bugprone-unchecked-optional-access): just made
  }

  /// The most threads that the variant may use: 1 for the one named `serial`.
  [[nodiscard]] virtual int threads() const = 0;

  /// Null for a CPU variant.
  [[nodiscard]] virtual Stream stream() const = 0;

  /// A Call that runs `pieces` pieces of equal cost, in order, in launches that each stay within
  /// `--max-launch-time`. To learn their speed, this runs some of the first pieces at once.
  virtual Call in_bounded_launches(std::size_t pieces, LaunchPieces launch) = 0;

 private:
  [[nodiscard]] virtual const Arrays& arrays() const = 0;
  virtual std::span<std::byte> allocate_scratch(std::size_t bytes) = 0;
  virtual void time_planning(const std::function<void(double seconds)>& plan) = 0;
};

}  // namespace gpubench
