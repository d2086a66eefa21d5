// Files that gpubench does not decode, and the line of Python that does.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "src/io/strings.hpp"
#include "src/plan/settings.hpp"

namespace gpubench {
namespace {

struct OtherFormat {
  const char* endings;
  const char* kind;
  const char* modules;
  const char* inputs;  ///< {} is the file
};

constexpr std::array<OtherFormat, 4> other_formats{{
    {".png .jpg .jpeg .bmp .gif .tif .tiff .webp .pgm .ppm", "an image", "numpy, PIL.Image",
     "[numpy.asarray(PIL.Image.open({}).convert('F'))]"},
    {".wav", "a WAV file", "scipy.io.wavfile", "[scipy.io.wavfile.read({})[1]]"},
    {".csv", "a CSV file", "numpy",
     "[numpy.loadtxt({}, delimiter=',', skiprows=0, encoding='utf-8-sig')]"},
    {".npz", "a .npz archive", "numpy", "list(numpy.load({}).values())"},
}};

std::string python_string(const std::string& text) {
  std::string literal = "'";
  for (const char letter : text) {
    if (letter == '\\' || letter == '\'') literal += '\\';
    literal += letter;
  }
  return literal + '\'';
}

}  // namespace

NpyFile open_input(const std::string& file, const std::string& workload) try {
  return NpyFile(file);
} catch (const InputError&) {
  std::string ending = std::filesystem::path(file).extension().string();
  for (char& letter : ending)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  std::error_code absent;
  for (const OtherFormat& format : other_formats) {
    if (std::ranges::count(split(format.endings, ' '), ending) == 0 ||
        !std::filesystem::is_regular_file(file, absent))
      continue;
    throw InputError(fmt::format(
        "'{}' is {}, and --input takes .npy; in Python: import gpubench, {}; "
        "print(gpubench.run({}inputs={}))",
        file, format.kind, format.modules, workload.empty() ? "" : python_string(workload) + ", ",
        fmt::format(fmt::runtime(format.inputs), python_string(file))));
  }
  throw;
}

}  // namespace gpubench
