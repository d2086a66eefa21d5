#include "reference/philox.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

namespace gpubench::reference {
namespace {

// Of the radius. cuRAND takes f32 sines from the GPU's approximating unit, and both sides round
// an angle of up to 2 pi.
constexpr double normal_epsilons = 24;

std::uint32_t high(std::uint64_t bits) { return static_cast<std::uint32_t>(bits >> 32); }
std::uint32_t low(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }

template <class T>
constexpr std::size_t in_a_counter = sizeof(PhiloxWords) / sizeof(T);

template <class T>
PhiloxWords words_for(std::uint64_t seed, std::size_t index) {
  const std::uint64_t counter = index / in_a_counter<T>;
  return philox({low(counter), high(counter), 0, 0}, seed);
}

template <class T>
T uniform_in(const PhiloxWords& words, std::size_t index) {
  const std::size_t place = index % in_a_counter<T>;
  if constexpr (std::is_same_v<T, float>) {
    return (static_cast<float>(words.at(place)) + 0.5F) * 0x1p-32F;
  } else {
    const std::uint64_t bits =
        words.at(2 * place) ^ (std::uint64_t{words.at((2 * place) + 1)} << 21);
    return (static_cast<double>(bits) + 0.5) * 0x1p-53;
  }
}

}  // namespace

PhiloxWords philox(PhiloxWords counter, std::uint64_t key) {
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {high(second) ^ counter[1] ^ (low(key) + (round * 0x9E3779B9)), low(second),
               high(first) ^ counter[3] ^ (high(key) + (round * 0xBB67AE85)), low(first)};
  }
  return counter;
}

template <class T>
T uniform_variate(std::uint64_t seed, std::size_t index) {
  return uniform_in<T>(words_for<T>(seed, index), index);
}

template <class T>
Approximately normal_variate(std::uint64_t seed, std::size_t index) {
  const PhiloxWords words = words_for<T>(seed, index);
  const std::size_t first = index - (index % 2);
  const double radius = std::sqrt(-2 * std::log(double{uniform_in<T>(words, first)}));
  const double angle = 2 * std::numbers::pi * uniform_in<T>(words, first + 1);
  return {radius * (index == first ? std::sin(angle) : std::cos(angle)),
          normal_epsilons * std::numeric_limits<T>::epsilon() * radius};
}

template float uniform_variate<float>(std::uint64_t, std::size_t);
template double uniform_variate<double>(std::uint64_t, std::size_t);
template Approximately normal_variate<float>(std::uint64_t, std::size_t);
template Approximately normal_variate<double>(std::uint64_t, std::size_t);

}  // namespace gpubench::reference
