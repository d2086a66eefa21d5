// Every output of a convolution in higher precision, each with its own tolerance.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "gpubench/check.hpp"
#include "reference/rounding.hpp"

namespace gpubench::reference {

struct ConvPlan {
  std::size_t transform_size = 0;  ///< 0 for plain sums
  Errors errors = Errors::cancel;
  double memory_bytes = 0;
};

/// Plain sums while they are quick, and transforms beyond.
ConvPlan plan_conv(std::size_t a_size, std::size_t b_size, bool is_user_data);

std::string describe(const ConvPlan& plan);

template <class T>
std::vector<Approximately> conv(const ConvPlan& plan, std::span<const T> a, std::span<const T> b);

/// The same for a variant that uses transforms of `length`. These spread their rounding over a
/// whole window, so a small output beside large ones is no closer than they are.
template <class T>
std::vector<Approximately> conv_by_fft(const ConvPlan& plan, std::size_t length,
                                       std::span<const T> a, std::span<const T> b);

}  // namespace gpubench::reference
