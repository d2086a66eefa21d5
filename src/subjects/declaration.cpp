#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <utility>

#include "src/io/strings.hpp"
#include "src/subjects/case.hpp"

namespace gpubench {
namespace {

std::string method_against_cpu(const Declaration& declared) {
  double widest = 0;
  for (const BufferSpec& buffer : declared.buffers) {
    if (is_written(buffer)) widest = std::max(widest, tolerance_for(buffer.dtype, declared));
  }
  const std::string& name = reference_variant(declared).name;
  if (std::ranges::any_of(declared.buffers,
                          [](auto& one) { return is_written(one) && one.is_right; }))
    return fmt::format("every element matches the {} variant's, by the workload's own comparison",
                       name);
  return widest == 0 ? fmt::format("every element equals the {} variant's, exactly", name)
                     : fmt::format("every element is within a relative {:g} of the {} variant's",
                                   widest, name);
}

void require_verifiable(const BufferSpec& buffer, const Declaration& declared) {
  if (buffer.dtype == DType::record && is_written(buffer) && !buffer.is_right &&
      !declared.reference.prepare) {
    throw InputError(fmt::format(
        "'{}' holds structs, which nothing compares; give them ==, or declare compare()",
        buffer.name));
  }
  if (buffer.length_buffer && buffer.is_streamed)
    throw InputError(
        fmt::format("'{}' has no fixed length; leave it out of streams()", buffer.name));
}

/// And adds `openmp-tuned` beside `openmp`.
void give_roles(std::vector<Variant>& variants) {
  for (Variant& variant : variants) variant.role = role_named(variant.name, variant.target);
  const auto all_threads = std::ranges::find(variants, VariantRole::all_threads, &Variant::role);
  if (all_threads == variants.end()) return;
  Variant tuned = *all_threads;
  tuned.role = VariantRole::tuned_threads;
  tuned.tunes_threads = true;
  tuned.name = name_of(tuned.role);
  if (std::ranges::count(variants, tuned.name, &Variant::name) == 0)
    variants.insert(all_threads + 1, std::move(tuned));
}

// A function's static, so that it exists before any other file's Registration.
std::vector<Workload>& registry() {
  static std::vector<Workload> workloads;
  return workloads;
}

}  // namespace

void require_names(const std::vector<std::string>& names, const char* what) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (name.empty() || !std::ranges::all_of(name, is_plain)) {
      throw InputError(
          fmt::format("'{}' will not do as the name of a {}; use letters, digits, '-', '_' and '.'",
                      name, what));
    }
    if (!seen.insert(name).second)
      throw InputError(fmt::format("there is more than one {} named '{}'; rename one", what, name));
  }
}

const Variant& reference_variant(const Declaration& declared) {
  const auto& variants = declared.variants;
  auto found = std::ranges::find(variants, VariantRole::one_thread, &Variant::role);
  if (found == variants.end()) found = std::ranges::find(variants, Target::cpu, &Variant::target);
  if (found == variants.end() || !(found->prepare || found->has_own_arrays))
    throw InputError("nothing can verify it; declare a cpu() variant or a reference()");
  return *found;
}

double tolerance_for(DType dtype, const Declaration& declared) {
  return visit_dtype(dtype, [&]<class T>(T) -> double {
    if constexpr (is_half<T>) return declared.tolerance.value_or(2 * T::epsilon);
    if (std::is_integral_v<T>) return 0;
    return declared.tolerance.value_or(dtype == DType::f32 ? 1e-5 : 1e-12);
  });
}

Declaration completed(Declaration declared) {
  require_names(names_of(declared.variants, &Variant::name), "variant");
  require_names(names_of(declared.buffers, &BufferSpec::name), "buffer");
  if (declared.variants.empty()) throw InputError("it has no variant; declare cpu() or cuda()");
  if (std::ranges::none_of(declared.buffers, is_written))
    throw InputError("it has no result to verify; declare an output() or an in_out()");
  const double tolerance = declared.tolerance.value_or(0);
  if (std::isnan(tolerance) || tolerance < 0 || tolerance >= 1)
    throw InputError(fmt::format("its tolerance is {}; it must be from 0 to under 1", tolerance));

  for (const BufferSpec& buffer : declared.buffers) require_verifiable(buffer, declared);

  give_roles(declared.variants);
  const Demand demand = demand_of(declared);
  if (declared.cost.bytes == 0) {
    declared.cost.bytes = demand.input_bytes + demand.output_bytes;
    for (const BufferSpec& buffer : declared.buffers) {  // of which a call may write nothing
      if (buffer.length_buffer)
        declared.cost.bytes -= static_cast<double>(buffer.size) * element_bytes(buffer);
    }
  }
  if (!declared.reference.prepare)
    declared.reference = {.method = method_against_cpu(declared),
                          .memory_bytes = demand.output_bytes};
  return declared;
}

void require_well_formed(const std::vector<Workload>& workloads) {
  require_names(names_of(workloads, &Workload::name), "workload");
  for (const Workload& workload : workloads) {
    if (workload.types.empty()) {
      throw InputError(fmt::format(
          "{}: it has no types; give .types = {{for_type<float>(declare)}}", workload.name));
    }
  }
}

Registration::Registration(Workload workload) {
  const auto later = std::ranges::upper_bound(registry(), workload.name, {}, &Workload::name);
  registry().insert(later, std::move(workload));
}

const std::vector<Workload>& registered_workloads() { return registry(); }

}  // namespace gpubench
