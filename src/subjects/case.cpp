#include "src/subjects/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"
#include "src/subjects/current_point.hpp"
#include "src/subjects/subject.hpp"

namespace gpubench {

Case declare_case(const Implementation& implementation, SeriesId series, std::size_t size,
                  std::uint64_t seed, const std::vector<Shape>& input_shapes) {
  const Subject& subject =
      implementation.subject != nullptr ? *implementation.subject : declared_workloads();
  Case made{std::move(series), size, &implementation, &subject};
  Problem problem(size, made.series.params, !input_shapes.empty(), seed, input_shapes);
  made.declared = subject.declare(implementation, problem);
  made.seed = seed;
  made.user_arrays.resize(made.declared.buffers.size());
  return made;
}

std::vector<std::string> dtype_names(const Workload& workload) {
  return names_of(workload.types, [](const Implementation& type) { return name_of(type.dtype); });
}

std::vector<Variant> variants_of(const Workload& workload) {
  SeriesId usual;
  for (const Param& param : workload.params) {
    if (!param.is_optional) usual.params[param.name] = param.default_value;
  }
  // Not at size 1, which a workload may refuse.
  const std::size_t size =
      parse_sizes(workload.default_sizes, workload.name + ": default_sizes").front();
  std::vector<Variant> all;
  for (const Implementation& type : workload.types) {
    try {
      const Case instance = naming(workload, [&] { return declare_case(type, usual, size); });
      std::ranges::copy_if(instance.declared.variants, std::back_inserter(all), [&](auto& variant) {
        return std::ranges::count(all, variant.name, &Variant::name) == 0;
      });
    } catch (const InputError&) {
      if (all.empty()) throw;  // a later type may need other settings
    }
  }
  return all;
}

std::vector<std::string> variant_names(const Workload& workload) {
  return names_of(variants_of(workload), &Variant::name);
}

const Variant& variant_of(const Case& instance, const std::string& name) {
  return *std::ranges::find(instance.declared.variants, name, &Variant::name);
}

std::runtime_error failure_of_reference(const std::string& variant, const std::string& reason) {
  return std::runtime_error(
      fmt::format("the {} variant, which is the reference, failed: {}", variant, reason));
}

void run_as_reference(const Case& instance, const Variant& verified, const Environment& environment,
                      const std::function<void(const Variant& reference)>& work) {
  const Variant& reference = reference_variant(instance.declared);
  if (!reference.skip_reason.empty()) {
    throw Unavailable(fmt::format("the {} variant, which is the reference, is skipped: {}",
                                  reference.name, reference.skip_reason));
  }
  const CurrentPoint running(point_of(instance, reference), environment);
  try {
    work(reference);
  } catch (const std::exception&) {
    const Skipped skip = running.after_error();
    if (skip.status == Status::skipped || &verified == &reference) throw;
    throw failure_of_reference(reference.name, skip.reason);
  }
}

LibraryReport load(const Library& library) {
  if (!library.is_built) {
    throw Unavailable(fmt::format("this build has no {}; install {}, and build again", library.name,
                                  library.install));
  }
  try {
    return library.load();
  } catch (const LibraryUnusable&) {
    throw;
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("{}; install {}", error.what(), library.install));
  }
}

std::vector<std::pair<std::string, std::string>> unavailable_variants(const Workload& workload) {
  std::vector<std::pair<std::string, std::string>> found;
  for (const Variant& variant : variants_of(workload)) {
    try {
      if (variant.library != nullptr) load(*variant.library);
    } catch (const Unavailable& error) {
      found.emplace_back(variant.name, error.what());
    }
  }
  return found;
}

}  // namespace gpubench
