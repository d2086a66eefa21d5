#include "reference/rounding.hpp"

#include <fmt/format.h>

#include "gpubench/dtype.hpp"
#include "gpubench/errors.hpp"

namespace gpubench::reference {

template <class T>
Wide<T> largest_magnitude(std::span<const T> values, std::string_view which) {
  Wide<T> largest = values.empty() ? 1 : 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!std::isfinite(values[k])) {
      throw InputError(fmt::format("element {} of {} is {}; only finite values can be verified", k,
                                   which, values[k]));
    }
    largest = std::max<Wide<T>>(largest, std::abs(values[k]));
  }
  return largest;
}

template <class T>
void require_no_overflow(Wide<T> largest) {
  if (largest <= std::numeric_limits<T>::max()) return;
  throw InputError(
      fmt::format("the results could overflow {}; scale the data down", name_of(dtype_of<T>())));
}

template double largest_magnitude(std::span<const float>, std::string_view);
template long double largest_magnitude(std::span<const double>, std::string_view);
template void require_no_overflow<float>(double);
template void require_no_overflow<double>(long double);

}  // namespace gpubench::reference
