#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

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

/// One part of the reference's result.
class ExpectedArray {
 public:
  ExpectedArray(const ReturnedArray& array, const Case& subject)
      : layout_{array.dtype, array.shape, array.is_complex},
        bytes_(array.bytes.begin(), array.bytes.end()),
        functions_(functions_of(subject)),
        input_type_(subject.series.dtype) {
    const std::size_t count = bytes_.size() / size_of(layout_.dtype);
    for (std::size_t k = 0; k < count; ++k) {
      if (std::isfinite(at<double>(k))) continue;
      throw std::runtime_error(fmt::format(
          "element {} of its result is {}, which cannot be verified; make inputs that avoid it", k,
          at<double>(k)));
    }
    typical_ = typical_magnitude(count, [this](std::size_t k) { return at<double>(k); });
  }

  [[nodiscard]] Mismatch mismatch_in(const ReturnedArray& got) const {
    if (squeezed(got.shape) != squeezed(layout_.shape) || got.is_complex != layout_.is_complex)
      return fmt::format("it is {}, expected {}", kind_text(got), kind_text(layout_));
    const bool are_whole = !is_float(got.dtype) && !is_float(layout_.dtype);
    if (are_whole && !functions_->rtol && !functions_->atol)
      return first_in(got, [this](std::size_t k) { return at<std::int64_t>(k); });
    const double rtol = functions_->rtol.value_or(usual_rtol(got.dtype));
    Mismatch mismatch = beyond(got, rtol);
    if (mismatch && !beyond(got, 0.01))
      *mismatch += "; rtol=0.01 would pass, so if it is rounding, set rtol";
    return mismatch;
  }

 private:
  template <class Value>
  [[nodiscard]] Value at(std::size_t index) const {
    return visit_dtype(layout_.dtype, [&]<class T>(T) {
      return static_cast<Value>(reinterpret_cast<const T*>(bytes_.data())[index]);
    });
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
    if (run.returned.size() != parts.size()) {
      return fmt::format("it has {}, expected {}; a function that returns None gives its inputs",
                         counted(run.returned.size(), "part"), parts.size());
    }
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (const Mismatch mismatch = parts[index].mismatch_in(run.returned[index]))
        return parts.size() == 1 ? *mismatch : fmt::format("in part {}, {}", index, *mismatch);
    }
    return std::nullopt;
  };
}

}  // namespace gpubench
