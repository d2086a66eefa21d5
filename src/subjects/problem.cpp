// Out of line, as every workload would otherwise compile these again for each of its types.
#include "gpubench/problem.hpp"

namespace gpubench {

Problem::Problem(std::size_t size, Settings settings, bool has_user_input, std::uint64_t seed,
                 std::vector<Shape> input_shapes)
    : size_(size),
      settings_(std::move(settings)),
      has_user_input_(has_user_input),
      seed_(seed),
      input_shapes_(std::move(input_shapes)) {}

std::optional<Shape> Problem::input_shape(std::size_t place) const {
  return place < input_shapes_.size() ? std::optional(input_shapes_[place]) : std::nullopt;
}

std::size_t Problem::input_length(std::size_t place, std::size_t generated) const {
  if (place >= input_shapes_.size()) return generated;
  std::size_t length = 1;
  for (const std::size_t extent : input_shapes_[place]) length *= extent;
  return length;
}

void Problem::notice(std::string text) { declared_.notices.push_back(std::move(text)); }

void Problem::alternative(Alternative other) { declared_.alternative = std::move(other); }

void Problem::reference(Reference reference) { declared_.reference = std::move(reference); }

void Problem::validate(std::function<void(const Arrays& inputs)> validate) {
  declared_.validate = std::move(validate);
}

void Problem::variant(Variant variant) {
  declared_.variants.push_back(std::move(variant));
  latest_count_ = 1;
}

void Problem::cpu(std::string_view name, std::function<Call(Context&)> prepare) {
  add_variant(name, Target::cpu, Waits::maybe, nullptr, std::move(prepare));
}

void Problem::cpu(const std::function<Call(Context&)>& prepare) {
  add_serial_and_openmp(nullptr, prepare);
}

void Problem::with_scratch(const std::function<std::size_t(int threads)>& bytes) {
  for (Variant& one : latest()) one.scratch_bytes = bytes;
}

void Problem::with_launches(std::size_t count) {
  for (Variant& one : latest()) one.launches = count;
}

void Problem::in_tf32(const Reference& reference) {
  for (Variant& one : latest()) one.tf32_reference = reference;
}

void Problem::skip_because(const std::string& reason) {
  for (Variant& one : latest()) one.skip_reason = reason;
}

void Problem::cannot_split(std::string reason) { declared_.why_whole = std::move(reason); }

std::span<Variant> Problem::latest() {
  if (latest_count_ == 0) throw InputError("it describes a variant before any cpu() or cuda()");
  return std::span(declared_.variants).last(latest_count_);
}

void Problem::add_variant(std::string_view name, Target target, Waits waits, const Library* library,
                          PrepareCall prepare) {
  variant({.name = std::string(name),
           .target = target,
           .prepare = std::move(prepare),
           .waits = waits,
           .library = library});
}

void Problem::add_serial_and_openmp(const Library* library, const PrepareCall& prepare) {
  for (const char* name : {"serial", "openmp"})
    add_variant(name, Target::cpu, Waits::maybe, library, prepare);
  latest_count_ = 2;
}

BufferSpec& Problem::add_buffer(std::string_view name, DType dtype, std::size_t size, Role role,
                                Generate generate) {
  return declared_.buffers.emplace_back(
      BufferSpec{std::string(name), dtype, size, role, std::move(generate)});
}

}  // namespace gpubench
