#include "src/plan/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/io/numbers.hpp"
#include "src/io/strings.hpp"

namespace gpubench {

Case declare_case(const Implementation& implementation, SeriesId series, std::size_t size,
                  std::uint64_t seed, const std::vector<Shape>& input_shapes) {
  Case made{
      .series = std::move(series), .size = size, .implementation = &implementation, .seed = seed};
  if (implementation.functions != nullptr) {
    made.declared = declaration_of(*implementation.functions);
    return made;
  }
  Problem problem(size, made.series.params, !input_shapes.empty(), seed, input_shapes);
  implementation.declare(problem);
  made.declared = completed(problem.declared());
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
  return naming(workload, [&] {
    return declare_case(workload.types.front(), usual, size).declared.variants;
  });
}

std::vector<std::string> variant_names(const Workload& workload) {
  return names_of(variants_of(workload), &Variant::name);
}

std::size_t used_length(const BufferSpec& buffer, const Arrays& arrays) {
  if (!buffer.length_buffer) return buffer.size;
  return std::min<std::size_t>(arrays[Buffer<std::uint64_t>{*buffer.length_buffer}][0],
                               buffer.size);
}

Demand demand_of(const Declaration& declared) {
  Demand demand{.cost = declared.cost,
                .least_share_of_peak = declared.least_share_of_peak,
                .consumes_input = declared.consumes_input};
  for (const BufferSpec& buffer : declared.buffers) {
    const auto bytes =
        static_cast<double>(buffer.size) * static_cast<double>(element_bytes(buffer));
    if (is_read(buffer)) demand.input_bytes += bytes;
    if (is_written(buffer)) demand.output_bytes += bytes;
    demand.footprint_bytes += bytes;
  }
  return demand;
}

const Variant& variant_of(const Case& subject, const std::string& name) {
  return *std::ranges::find(subject.declared.variants, name, &Variant::name);
}

LibraryReport load(const Library& library) {
  if (!library.is_built) {
    throw Unavailable(fmt::format("this build has no {}; install {}, and build again", library.name,
                                  library.install));
  }
  try {
    return library.load();
  } catch (const Unavailable& error) {
    const bool has_advice = std::string_view(error.what()).find("; ") != std::string_view::npos;
    if (has_advice) throw;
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
