// The short way to make a variant of a plain function.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpubench/context.hpp"

namespace gpubench {

/// Arguments for calling() that stand for what the Context gives.
inline constexpr struct ThreadsArgument {
} the_threads;
inline constexpr struct StreamArgument {
} the_stream;
template <class T>
struct Scratch {
  std::size_t count = 0;
};

namespace detail {

template <class T>
T argument(Context& /*context*/, const T& value) {
  return value;
}
template <class T>
std::span<T> argument(Context& context, const Buffer<T>& buffer) {
  return context[buffer];
}
template <class T>
std::span<T> argument(Context& context, const BoundedBuffer<T>& buffer) {
  return context[buffer];
}
template <class T>
std::span<T> argument(Context& context, const Scratch<T>& scratch) {
  return context.scratch<T>(scratch.count);
}
inline int argument(Context& context, ThreadsArgument /*tag*/) { return context.threads(); }
inline Stream argument(Context& context, StreamArgument /*tag*/) { return context.stream(); }

template <class Argument>
using Passed = const decltype(argument(std::declval<Context&>(), std::declval<const Argument&>()))&;

/// `AnyContext` only delays the question until the variant is compiled, which it may never be.
template <class AnyContext, class Function, class... Arguments>
constexpr bool fits = std::is_invocable_v<const Function&, Passed<Arguments>...>;

}  // namespace detail

/// A variant's `prepare`, whose Call is `function(arguments...)`. Each Buffer and Scratch becomes a
/// span. Without CUDA, the function for a GPU variant may be a nullptr.
template <class Function, class... Arguments>
auto calling(Function function, Arguments... arguments) {
  return [=]([[maybe_unused]] auto& context) -> Call {
    constexpr bool fits = detail::fits<decltype(context), Function, Arguments...>;
    static_assert(
        fits,
        "gpubench: the function given to calling() does not take these arguments; it gets "
        "std::span<const T> for an input, std::span<T> for any other buffer or Scratch, "
        "an int for the_threads, and a cudaStream_t for the_stream");
    if constexpr (fits) {
      return [function, ready = std::make_tuple(detail::argument(context, arguments)...)] {
        std::apply(function, ready);
      };
    } else {
      return nullptr;
    }
  };
}

}  // namespace gpubench
