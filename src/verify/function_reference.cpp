#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/verify/verifier.hpp"

namespace gpubench {
namespace {

bool is_float(DType dtype) { return dtype == DType::f32 || dtype == DType::f64; }

/// Libraries differ on whether a sum keeps its axis.
Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

std::string kind_text(const ReturnedArray& array) {
  const char* const kind = array.is_complex ? "complex " : "";
  return array.shape.empty()
             ? fmt::format("a {}number", kind)
             : fmt::format("an array of {} {}values", format_shape(array.shape), kind);
}

template <class Value>
Value element(const std::vector<std::byte>& bytes, std::size_t index, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(T) {
    return static_cast<Value>(reinterpret_cast<const T*>(bytes.data())[index]);
  });
}

void clear(std::vector<std::byte>& bytes, std::size_t index, DType dtype) {
  std::fill_n(&bytes[index * size_of(dtype)], size_of(dtype), std::byte{0});
}

/// One part of the reference's result.
class ExpectedArray {
 public:
  ExpectedArray(const ReturnedArray& array, const Case& subject)
      : layout_{array.dtype, array.shape, array.is_complex, {}, array.is_unchanged_input},
        bytes_(array.bytes.begin(), array.bytes.end()),
        functions_(functions_of(subject)),
        input_type_(subject.series.dtype) {
    const std::size_t count = bytes_.size() / size_of(layout_.dtype);
    for (std::size_t k = 0; k < count; ++k) {
      if (std::isfinite(at<double>(k))) continue;
      not_finite_.emplace_back(k, at<double>(k));
      clear(bytes_, k, layout_.dtype);
    }
    if (count > 0 && not_finite_.size() == count) {
      throw std::runtime_error(fmt::format(
          "its result is {}, which cannot be verified; make inputs that give a finite value",
          not_finite_[0].second));
    }
    typical_ = typical_magnitude(count, [this](std::size_t k) { return at<double>(k); });
  }

  [[nodiscard]] Mismatch mismatch_in(const ReturnedArray& got) const {
    if (squeezed(got.shape) != squeezed(layout_.shape) || got.is_complex != layout_.is_complex)
      return fmt::format("it is {}, expected {}", kind_text(got), kind_text(layout_));
    if (not_finite_.empty()) return mismatch_in_values(got);
    std::vector<std::byte> finite(got.bytes.begin(), got.bytes.end());
    for (const auto& [index, expected] : not_finite_) {
      const auto value = element<double>(finite, index, got.dtype);
      if (value != expected && !(std::isnan(value) && std::isnan(expected)))
        return fmt::format("element {} is {}, expected {}", index, value, expected);
      clear(finite, index, got.dtype);
    }
    return mismatch_in_values({got.dtype, got.shape, got.is_complex, finite});
  }

  [[nodiscard]] bool is_unchanged_input() const { return layout_.is_unchanged_input; }

 private:
  [[nodiscard]] Mismatch mismatch_in_values(const ReturnedArray& got) const {
    const bool are_whole = !is_float(got.dtype) && !is_float(layout_.dtype);
    if (are_whole && !functions_->rtol && !functions_->atol)
      return first_in(got, [this](std::size_t k) { return at<std::int64_t>(k); });
    const Mismatch mismatch = beyond(got, functions_->rtol.value_or(usual_rtol(got.dtype)));
    if (!mismatch) return std::nullopt;
    if (!beyond(got, 0.01))
      return *mismatch + "; rtol=0.01 would pass, so if it is rounding, set rtol";
    const bool is_one_float = !are_whole && squeezed(got.shape).empty();
    return *mismatch + (is_one_float ? "; if it is a sum that cancels, set atol" : "");
  }

  template <class Value>
  [[nodiscard]] Value at(std::size_t index) const {
    return element<Value>(bytes_, index, layout_.dtype);
  }

  template <class Expected>
  static Mismatch first_in(const ReturnedArray& got, const Expected& expected) {
    return visit_dtype(got.dtype,
                       [&]<class T>(T) { return first_mismatch(view_as<T>(got.bytes), expected); });
  }

  /// A function may choose f32 for whole numbers, but may not round f64 inputs to it.
  [[nodiscard]] double usual_rtol(DType got) const {
    if (!is_float(got) && !is_float(layout_.dtype)) return 0;
    const bool is_single = input_type_ == DType::f32 || layout_.dtype == DType::f32 ||
                           (got == DType::f32 && !is_float(input_type_));
    return tolerance_for(is_single ? DType::f32 : DType::f64, {});
  }

  [[nodiscard]] Mismatch beyond(const ReturnedArray& got, double rtol) const {
    return first_in(got, [&](std::size_t k) {
      const auto value = at<double>(k);
      const auto& atol = functions_->atol;
      return Approximately{value, atol ? *atol + (rtol * std::abs(value))
                                       : rtol * std::max(std::abs(value), typical_)};
    });
  }

  ReturnedArray layout_;
  std::vector<std::byte> bytes_;
  std::vector<std::pair<std::size_t, double>> not_finite_;  ///< which are 0 in `bytes_`
  const Functions* functions_;
  DType input_type_;
  double typical_ = 0;
};

}  // namespace

RunCheck close_to(const std::vector<ReturnedArray>& expected, const Case& subject) {
  std::vector<ExpectedArray> parts;
  parts.reserve(expected.size());
  for (const ReturnedArray& array : expected) parts.emplace_back(array, subject);
  return [parts = std::move(parts)](const Trial::Run& run) -> Mismatch {
    std::vector<std::reference_wrapper<const ExpectedArray>> wanted(parts.begin(), parts.end());
    std::vector<ReturnedArray> got = run.returned;
    if (got.size() != wanted.size()) {  // one may return what the other writes into an argument
      std::erase_if(wanted, std::mem_fn(&ExpectedArray::is_unchanged_input));
      std::erase_if(got, std::mem_fn(&ReturnedArray::is_unchanged_input));
    }
    if (got.size() != wanted.size())
      return fmt::format("it has {}, expected {}", counted(got.size(), "part"), wanted.size());
    for (std::size_t index = 0; index < got.size(); ++index) {
      if (const Mismatch mismatch = wanted[index].get().mismatch_in(got[index]))
        return got.size() == 1 ? *mismatch : fmt::format("in part {}, {}", index, *mismatch);
    }
    return std::nullopt;
  };
}

}  // namespace gpubench
