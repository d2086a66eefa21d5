#include "src/cli/array_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpubench/errors.hpp"
#include "src/cli/publisher.hpp"
#include "src/io/npy.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;

struct ArrayFile {
  fs::path path;
  std::size_t buffer;
  bool is_input;
};

/// A result's name holds its variant, and an input's its buffer. Further results add their buffer.
std::vector<ArrayFile> array_files(const Outputs& outputs, const Point& point) {
  std::vector<ArrayFile> files;
  const PointId& id = point.id;
  std::string swept;
  for (const std::string& key : point.instance->swept) {
    if (id.series.params.contains(key))
      swept += fmt::format("-{}={}", key, text_of(id.series.params.at(key)));
  }
  const auto name = [&](const std::string& middle, const std::string& ending) {
    return fmt::format("{}-{}-{}-{}{}{}.npy", id.series.workload, name_of(id.series.dtype), middle,
                       id.size, swept, ending);
  };
  const auto& buffers = point.instance->declared.buffers;
  const auto first_result = std::ranges::find_if(buffers, is_written);
  for (auto buffer = buffers.begin(); buffer != buffers.end(); ++buffer) {
    const auto index = static_cast<std::size_t>(buffer - buffers.begin());
    if (outputs.inputs_folder && is_read(*buffer)) {
      files.push_back({fs::path(*outputs.inputs_folder) / name(buffer->name, ""), index, true});
    }
    if (outputs.results_folder && is_written(*buffer)) {
      const std::string ending = buffer == first_result ? "" : "-" + buffer->name;
      files.push_back({fs::path(*outputs.results_folder) / name(id.variant, ending), index, false});
    }
  }
  return files;
}

void create_folder(const std::optional<std::string>& folder) {
  std::error_code error;
  if (folder && !fs::create_directories(*folder, error) && error) {
    throw InputError(fmt::format("cannot create the folder '{}': {}; give one you can write to",
                                 *folder, error.message()));
  }
}

}  // namespace

void ArrayFiles::expect(const Plan& plan) const {
  const Outputs& outputs = options_->outputs;
  create_folder(outputs.inputs_folder);
  create_folder(outputs.results_folder);
  for (const Point& point : plan.points) {
    for (const ArrayFile& file : array_files(outputs, point)) require_safe(file.path, *options_);
  }
}

std::vector<std::string> ArrayFiles::save(const Point& point, const Arrays& inputs,
                                          const Arrays& results) {
  std::vector<std::string> errors;
  for (const ArrayFile& file : array_files(options_->outputs, point)) {
    if (!saved_.insert(file.path).second) continue;
    const BufferSpec& buffer = point.instance->declared.buffers[file.buffer];
    const auto& given = point.instance->user_arrays[file.buffer];
    Shape shape = buffer.shape;
    std::span<const std::byte> bytes = (file.is_input ? inputs : results).bytes(file.buffer);
    const Shape flat{bytes.size() / element_bytes(buffer)};
    if (shape.empty()) shape = given ? given->shape : flat;
    if (buffer.length_buffer) shape = flat;
    if (buffer.dtype == DType::record) shape.push_back(buffer.record_bytes);
    std::vector<float> widened;
    if (buffer.dtype == DType::bf16) {
      const auto values = (file.is_input ? inputs : results)[Buffer<Bfloat16>{file.buffer}];
      widened.assign(values.begin(),
                     values.begin() + static_cast<std::ptrdiff_t>(bytes.size() / 2));
      bytes = std::as_bytes(std::span(widened));
    }
    try {
      write_npy(file.path,
                {.type = npy_type_of(buffer.dtype),
                 .is_complex = buffer.is_complex,
                 .is_fortran_order = buffer.is_column_major,
                 .shape = shape},
                bytes);
    } catch (const std::exception& error) {
      errors.emplace_back(error.what());
    }
  }
  return errors;
}

}  // namespace gpubench
