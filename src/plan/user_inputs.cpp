#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"
#include "src/io/sorting.hpp"
#include "src/plan/settings.hpp"

namespace gpubench {
namespace {

/// Whether `to` holds every value that `from` can have.
bool always_holds(NpyType to, NpyType from) {
  if (from.kind == NumberKind::boolean) return true;
  if (from.kind == to.kind) return to.bytes >= from.bytes;
  return to.kind > from.kind && to.bytes > from.bytes;
}

/// Lower is better. Types that are always safe come first, so that the choice rarely depends on
/// the values. Integers prefer integers, and then f64, in which their arithmetic stays exact.
auto distance(NpyType to, NpyType from) {
  const bool to_float = to.kind == NumberKind::floating;
  const bool changes_kind = to_float != (from.kind == NumberKind::floating);
  const bool is_safe = always_holds(to, from);
  const auto bytes = static_cast<int>(to.bytes);
  return std::tuple(!is_safe, is_safe && changes_kind, is_safe && !changes_kind ? bytes : -bytes,
                    changes_kind);
}

/// The `first` file has set the shapes.
void require_fit(const NpyFile& file, const NpyFile& first, const BufferSpec& buffer) {
  const NpyHeader& header = file.header();
  const std::string path = file.path().string();
  if (buffer.dtype == DType::record)
    throw InputError(fmt::format(
        "'{}' holds structs, which no file can give; declare it after the inputs that have files",
        buffer.name));
  if (header.is_complex && !buffer.is_complex) {
    throw InputError(
        fmt::format("'{}' is complex, and '{}' needs real numbers", path, buffer.name));
  }
  const bool are_shaped = header.shape.size() > 1 && !buffer.shape.empty();
  if (are_shaped && header.shape != buffer.shape) {
    const std::string shape = format_shape(header.shape);
    if (&file == &first || header.shape.size() != buffer.shape.size()) {
      throw InputError(fmt::format("'{}' is {}, and '{}' needs a shape such as {}", path, shape,
                                   buffer.name, format_shape(buffer.shape)));
    }
    const auto needed = std::ranges::mismatch(header.shape, buffer.shape).in2;
    throw InputError(fmt::format("'{}' is {}, but its axis {} must be {} long, since '{}' is {}",
                                 path, shape, needed - buffer.shape.begin(), *needed,
                                 first.path().string(), format_shape(first.header().shape)));
  }
  if (header.size != buffer.size) {
    throw InputError(fmt::format(
        "'{}' has {} elements, and '{}' needs {}{}", path, header.size, buffer.name, buffer.size,
        buffer.shape.size() > 1
            ? fmt::format(", to be {}; for another shape, save it with all its axes",
                          format_shape(buffer.shape))
            : ""));
  }
}

Case declare_for(const std::vector<NpyFile>& files, const Workload& workload,
                 const Implementation& type, const Selection& setting) {
  std::vector<Shape> shapes;
  shapes.reserve(files.size());
  for (const NpyFile& file : files) shapes.push_back(file.header().shape);
  return declare_case(type, series_for(workload, type.dtype, setting, files),
                      files[0].header().size, setting.seed, shapes);
}

/// The first file's, and those of the others that would be read as `type`. An input with a type of
/// its own, as a sparse matrix's indices have, has no say in the choice.
std::vector<NpyType> types_to_hold(const std::vector<NpyFile>& files, const Workload& workload,
                                   const Implementation& type, const Selection& setting) {
  std::vector<BufferSpec> inputs;
  try {
    inputs = declare_for(files, workload, type, setting).declared.buffers;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): thrown again if it is chosen
  }
  std::erase_if(inputs, [](const BufferSpec& buffer) { return !is_read(buffer); });
  std::vector<NpyType> found;
  for (std::size_t k = 0; k < files.size(); ++k) {
    if (k == 0 || k >= inputs.size() || inputs[k].dtype == type.dtype)
      found.push_back(files[k].header().type);
  }
  return found;
}

std::string conversion_notice(const NpyFile& file, DType dtype, const Workload& workload) {
  const std::string from = name_of(file.header().type);
  const std::string what =
      fmt::format("'{}' from {} to {}", file.path().string(), from, name_of(dtype));
  if (is_half_type(dtype)) return fmt::format("{}: rounded {}", workload.name, what);
  const bool has_f16 = std::ranges::count(workload.types, DType::f16, &Implementation::dtype) > 0;
  return fmt::format("{}: converted {}, which loses nothing{}", workload.name, what,
                     has_f16 && from == "f16" ? "; --dtype=f16 times it as it is" : "");
}

/// A conversion would change a value; another type may still do.
class Lossy : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace

UserInputs::UserInputs(const Selection& selection, const Workload* workload, double memory_limit)
    : memory_limit_(memory_limit) {
  for (const std::string& file : selection.inputs) files_.push_back(open_input(file, workload));
}

std::shared_ptr<const UserArray> UserInputs::load(std::size_t file, const BufferSpec& buffer) {
  auto& kept = loaded_[{file, buffer.dtype, buffer.is_complex, buffer.is_column_major}];
  if (auto known = kept.lock()) return known;
  const NpyHeader& header = files_[file].header();
  const std::size_t bytes = bytes_of(buffer);
  auto needed = static_cast<double>(bytes);
  for (const auto& [key, array] : loaded_) {
    if (const auto held = array.lock()) needed += static_cast<double>(held->memory.bytes().size());
  }
  if (needed > memory_limit_) {
    throw InputError(fmt::format(
        "loading '{}' takes {} of host memory and {} is allowed; --max-memory lifts the limit",
        files_[file].path().string(), format_bytes(needed), format_bytes(memory_limit_)));
  }
  auto array = std::make_shared<const UserArray>(UserArray{allocate_host(bytes), header.shape});
  fill_host(array->memory.bytes(), std::byte{0});  // places the pages as generated data's are
  try {
    files_[file].read_as(buffer.dtype, array->memory.bytes(), buffer.is_complex,
                         buffer.is_column_major);
  } catch (const InputError& error) {
    throw Lossy(fmt::format("{}; {}", error.what(),
                            is_half_type(buffer.dtype)
                                ? "scale the values down"
                                : "convert it yourself to choose the rounding"));
  }
  kept = array;
  return array;
}

Case UserInputs::case_in(const Workload& workload, const Implementation& type,
                         const Selection& setting, std::vector<std::string>& notices) {
  Case made = declare_for(files_, workload, type, setting);
  const auto& buffers = made.declared.buffers;
  if (const auto inputs = std::ranges::count_if(buffers, is_read); inputs < std::ssize(files_)) {
    throw InputError(
        fmt::format("{} --input files were given, and it takes {}", files_.size(), inputs));
  }
  std::vector<std::span<std::byte>> arrays(buffers.size());
  std::vector<std::string> conversions;
  for (std::size_t index = 0, file = 0; file < files_.size(); ++index) {
    if (!is_read(buffers[index])) continue;
    const NpyFile& given = files_[file];
    require_fit(given, files_[0], buffers[index]);
    made.user_arrays[index] = load(file++, buffers[index]);
    arrays[index] = made.user_arrays[index]->memory.bytes();
    if (name_of(given.header().type) != name_of(buffers[index].dtype))
      conversions.push_back(conversion_notice(given, buffers[index].dtype, workload));
  }
  try {
    if (made.declared.validate) made.declared.validate(Arrays(arrays));
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("cannot use '{}': {}", fmt::join(setting.inputs, "' with '"), error.what()));
  }
  notices.insert(notices.end(), conversions.begin(), conversions.end());
  for (const std::string& text : made.declared.notices)
    notices.push_back(workload.name + ": " + text);
  for (const NpyFile& file : files_) {
    if (file.has_more_arrays())
      notices.push_back(
          fmt::format("'{}' holds several arrays; the first is used", file.path().string()));
  }
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (!is_read(buffers[index]) || made.user_arrays[index]) continue;
    notices.push_back(fmt::format(
        "{}: '{}' is generated; another --input would replace it, and --save-input keeps it",
        workload.name, buffers[index].name));
  }
  return made;
}

Case UserInputs::case_in_best_type(const Workload& workload, const Selection& setting,
                                   std::vector<std::string>& notices) {
  const auto worst_distance = [&](const Implementation* type) {
    const NpyType own = npy_type_of(type->dtype);
    auto worst = distance(own, files_[0].header().type);
    for (const NpyType from : types_to_hold(files_, workload, *type, setting))
      worst = std::max(worst, distance(own, from));
    return std::pair(is_half_type(type->dtype), worst);  // whose results lose digits
  };
  std::vector<const Implementation*> types;
  types.reserve(workload.types.size());
  for (const Implementation& type : workload.types) types.push_back(&type);
  sort_stably(types, std::less(), worst_distance);

  std::string first_refusal;
  for (const Implementation* type : types) {
    if (is_half_type(type->dtype) && !first_refusal.empty()) break;  // which would round
    try {
      return case_in(workload, *type, setting, notices);
    } catch (const Lossy& error) {
      if (first_refusal.empty()) first_refusal = error.what();
    }
  }
  throw InputError(first_refusal);
}

}  // namespace gpubench
