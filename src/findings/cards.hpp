// GPUs that are known only by their published figures.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "src/model/ceilings.hpp"

namespace gpubench {

/// With no lanes, the GPU shares the host's memory.
struct PcieLink {
  int generation = 0;
  int lanes = 0;
};

/// A design's rates, as multiples of that of f32.
struct RateShares {
  double i32 = 0.5;  ///< as measured on an H100 and an H200
  double f16 = 1;    ///< on the tensor cores, dense and summed in f32
  double bf16 = 1;
};

/// Rates are for a second. A figure of 0 is not known.
struct Card {
  std::string key{};  ///< for --gpu
  std::string name{};
  double bandwidth = 0;
  double f32 = 0;
  double f64 = 0;
  std::optional<PcieLink> link{};
  double memory = 0;
  RateShares shares{};
  double f16 = 0;  ///< and bf16, in place of their shares
};

std::span<const Card> listed_cards();

/// Ignores case, spaces and hyphens. Null if it is not listed.
const Card* find_card(std::string_view key);

/// No maker publishes these two, so they are taken to be about those of an H100.
constexpr double assumed_launch = 10e-6;
constexpr double assumed_small_copies = 10e-6;

/// Of the i32 rate, as measured on both. A multiply-add in i64 is made of several in i32.
constexpr double i64_share = 0.246;

/// The part of a PCIe link's rate that its packets leave for data.
constexpr double link_efficiency = 0.8;

/// Of data, in bytes a second; 0 for an unknown generation.
double link_rate(PcieLink link);

/// The CPU's ceilings in `measured`, which must hold its bandwidths, and the card's for the GPU.
Ceilings with_card(Ceilings measured, const Card& card);

}  // namespace gpubench
