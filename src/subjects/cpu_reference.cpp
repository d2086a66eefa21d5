#include "src/subjects/declared.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "src/model/statistics.hpp"
#include "src/subjects/case.hpp"

namespace gpubench {
namespace {

constexpr std::size_t most_sampled = 1000;

/// A value near zero is as a rule a difference of typical ones, and carries their rounding errors.
template <class T>
double typical_magnitude(const std::vector<T>& values) {
  const std::size_t count = values.size();
  std::vector<double> magnitudes;
  for (std::size_t k = 0; k < std::min(count, most_sampled); ++k) {
    const double value = values[count > most_sampled ? Random(0, k).bits() % count : k];
    if (value != 0) magnitudes.push_back(std::abs(value));
  }
  return magnitudes.empty() ? 0 : median_of(magnitudes);
}

template <class T>
Check check_for(Buffer<T> buffer, const Arrays& arrays, const BufferSpec& spec, double tolerance) {
  std::vector<std::conditional_t<is_half<T>, float, T>> expected(arrays[buffer].begin(),
                                                                 arrays[buffer].end());
  if constexpr (std::is_integral_v<T>) {
    return matches(buffer, std::move(expected));
  } else {
    const auto odd =
        std::ranges::find_if(expected, [](auto value) { return !std::isfinite(value); });
    if (odd != expected.end()) {
      throw std::runtime_error(fmt::format("element {} of '{}' is {}, which cannot be verified",
                                           odd - expected.begin(), spec.name, *odd));
    }
    const double typical = typical_magnitude(expected);
    return [=, expected = std::move(expected)](const Arrays& results) {
      const auto beyond = [&](double share) {
        return first_mismatch(results[buffer], [&](std::size_t k) {
          return Approximately{expected[k],
                               share * std::max<double>(std::abs(expected[k]), typical)};
        });
      };
      Mismatch mismatch = beyond(tolerance);
      if (mismatch && !beyond(0.01))
        *mismatch +=
            "; a tolerance of 0.01 would pass, so if it is rounding, set problem.tolerance()";
      return mismatch;
    };
  }
}

Check own_check_for(std::size_t index, const Arrays& arrays, const BufferSpec& spec) {
  const auto bytes = arrays.bytes(index);
  auto expected =
      std::make_shared<Memory>(allocate_host(bytes.size() + 1));  // aligned, unlike a vector
  copy_host(expected->bytes().first(bytes.size()), bytes);
  return [=, element = element_bytes(spec),
          is_right = spec.is_right](const Arrays& results) -> Mismatch {
    const auto got = results.bytes(index);
    for (std::size_t at = 0; at < got.size(); at += element) {
      if (!is_right(&got[at], &expected->bytes()[at]))
        return fmt::format("element {} does not match the reference's", at / element);
    }
    return std::nullopt;
  };
}

}  // namespace

Check close_to(const Arrays& expected, const Declaration& declared) {
  std::vector<std::pair<std::string, Check>> checks;
  for (std::size_t index = 0; index < declared.buffers.size(); ++index) {
    const BufferSpec& spec = declared.buffers[index];
    if (!is_written(spec)) continue;
    if (spec.length_buffer) {
      const std::size_t length = expected.bytes(index).size() / element_bytes(spec);
      checks.emplace_back(
          spec.name, [index, length, element = element_bytes(spec)](const Arrays& results) {
            return mismatch_of_length(results.bytes(index).size() / element, length);
          });
    }
    if (spec.is_right) {
      checks.emplace_back(spec.name, own_check_for(index, expected, spec));
      continue;
    }
    visit_dtype(spec.dtype, [&]<class T>(T) {
      checks.emplace_back(spec.name, check_for(Buffer<T>{index}, expected, spec,
                                               tolerance_for(spec.dtype, declared)));
    });
  }
  return [checks = std::move(checks)](const Arrays& results) -> Mismatch {
    for (const auto& [name, check] : checks) {
      if (const Mismatch mismatch = check(results))
        return fmt::format("in '{}', {}", name, *mismatch);
    }
    return std::nullopt;
  };
}

}  // namespace gpubench
