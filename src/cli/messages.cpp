// Both ends are the same program, so plain values travel as their own bytes.
#include "src/cli/messages.hpp"

#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "src/model/fields.hpp"

namespace gpubench {

// These have no fields of their own in a file. The binding does not compile if one is left out.
#define GPUBENCH_MEMBERS(Type, ...)             \
  void fields(auto& io, Is<Type> auto& whole) { \
    auto& [__VA_ARGS__] = whole;                \
    io.unsaved(__VA_ARGS__);                    \
  }

// NOLINTBEGIN(misc-use-internal-linkage): they overload those of fields.hpp
GPUBENCH_MEMBERS(LibraryReport, version, threading, kernel, doubt, has_own_threads, threads)
GPUBENCH_MEMBERS(Aggregate, name, value, is_ratio)
GPUBENCH_MEMBERS(CutShort, sweep, challenger)
GPUBENCH_MEMBERS(ReuseRun, sweep, position, transfer, repays_startup, calls, seconds)
GPUBENCH_MEMBERS(MeasuredRow, place, row, replaces)
GPUBENCH_MEMBERS(RowAggregate, place, aggregate)
GPUBENCH_MEMBERS(RefinedRow, id, time)
GPUBENCH_MEMBERS(LoadedLibrary, name, report)
GPUBENCH_MEMBERS(FatalFailure, failure)
GPUBENCH_MEMBERS(Notice, text, is_failed_write)
GPUBENCH_MEMBERS(Progress, text)
GPUBENCH_MEMBERS(Ending, status, message)
// NOLINTEND(misc-use-internal-linkage)
#undef GPUBENCH_MEMBERS

namespace {

/// A message has no keys, and holds every member, those that a file leaves out too.
template <class Self>
struct EveryMember {
  void operator()(const char* /*key*/, auto& member, Rules /*rules*/ = 0) { unsaved(member); }
  void flat_if(const char* /*key*/, auto& member) { unsaved(member); }
  void unsaved(auto&... members) { (static_cast<Self*>(this)->flat(members), ...); }

 private:
  EveryMember() = default;
  friend Self;
};

class Packer : public EveryMember<Packer> {
 public:
  template <class T>
  void flat(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      put(&value, sizeof(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      flat(value.size());
      put(value.data(), value.size());
    } else if constexpr (requires { value.has_value(); }) {
      flat(value.has_value());
      if (value) flat(*value);
    } else if constexpr (requires { value.index(); }) {
      flat(value.index());
      std::visit([this](const auto& held) { this->flat(held); }, value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      flat(value.size());
      for (const auto& [key, item] : value) unsaved(key, item);
    } else if constexpr (requires { value.begin(); }) {
      flat(value.size());
      for (const auto& item : value) flat(item);
    } else {
      fields(*this, value);
    }
  }

  Bytes bytes;

 private:
  void put(const void* from, std::size_t count) {
    bytes.append(static_cast<const char*>(from), count);
  }
};

class Unpacker : public EveryMember<Unpacker> {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T next() {
    T value{};
    flat(value);
    return value;
  }

  template <class... Kinds>
  void flat(std::variant<Kinds...>& value) {
    auto index = next<std::size_t>();
    ((index-- == 0 ? flat(value.template emplace<Kinds>()) : void()), ...);
  }

  template <class T>
  void flat(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memcpy(static_cast<void*>(&value), take(sizeof(value)).data(), sizeof(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(next<std::size_t>());
    } else if constexpr (requires { value.has_value(); }) {
      if (next<bool>()) flat(value.emplace());
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto left = next<std::size_t>(); left > 0; --left)
        flat(value[next<typename T::key_type>()]);
    } else if constexpr (requires { value.emplace_back(); }) {
      for (auto left = next<std::size_t>(); left > 0; --left) flat(value.emplace_back());
    } else if constexpr (requires { value.begin(); }) {
      for (auto left = next<std::size_t>(); left > 0; --left)
        value.insert(next<typename T::value_type>());
    } else {
      fields(*this, value);
    }
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("a message from the worker is damaged");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

Bytes packed(const auto& value) {
  Packer packer;
  packer.flat(value);
  return std::move(packer.bytes);
}

}  // namespace

Bytes encode(const Message& message) { return packed(message); }
Bytes encode(const PointId& point) { return packed(point); }

Message decode_message(std::string_view bytes) { return Unpacker(bytes).next<Message>(); }
PointId decode_point(std::string_view bytes) { return Unpacker(bytes).next<PointId>(); }

}  // namespace gpubench
