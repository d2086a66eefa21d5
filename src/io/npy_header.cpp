#include "src/io/npy.hpp"

#include <fmt/format.h>

#include <bit>
#include <cctype>
#include <charconv>
#include <map>
#include <set>

#include "gpubench/errors.hpp"
#include "src/io/numbers.hpp"

namespace gpubench {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view kind_codes = "buif";  // in the order of NumberKind
constexpr std::size_t longest_header = 1 << 20;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

[[noreturn]] void refuse_type(std::string_view name) {
  throw InputError(fmt::format(
      "its type is {}; save numbers of at most 64 bits, as with astype(numpy.float64)", name));
}

[[noreturn]] void refuse_header(std::string_view cause) {
  throw InputError(fmt::format("its header {}; write it again with numpy.save", cause));
}

/// Reads the few Python literals that a header holds.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse();
  }

  std::string_view string() {
    const bool double_quoted = take("\"");
    if (!double_quoted) expect("'");
    const auto end = rest_.find(double_quoted ? '"' : '\'');
    if (end == std::string_view::npos) refuse();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    expect("False");
    return false;
  }

  std::size_t number() {
    skip_blanks();
    std::size_t value = 0;
    const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) refuse();
    rest_.remove_prefix(stop - rest_.data());
    take("L");  // as Python 2 wrote it
    return value;
  }

  template <class ReadItem>
  void items(std::string_view opening, std::string_view closing, const ReadItem& read_item) {
    expect(opening);
    while (!take(closing)) {
      read_item();
      if (!take(",")) return expect(closing);
    }
  }

  void expect_end() {
    skip_blanks();
    if (!rest_.empty()) refuse();
  }

 private:
  void skip_blanks() {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
      rest_.remove_prefix(1);
    }
  }

  [[noreturn]] static void refuse() { refuse_header("is malformed"); }

  std::string_view rest_;
};

void read_type(Literals& literals, NpyHeader& header) {
  if (literals.take("[")) refuse_type("structured");
  const std::string_view descr = literals.string();
  std::string_view code = descr;
  if (code.find_first_of("<>|=") == 0) {
    header.is_byte_swapped = (code[0] == '<' || code[0] == '>') && code[0] != native_order;
    code.remove_prefix(1);
  }
  if (code == "c8" || code == "c16") {
    header.is_complex = true;
    code = code == "c8" ? "f4" : "f8";
  }
  if (code == "V2") {
    throw InputError(
        "its type is two raw bytes, as NumPy saves bfloat16; save it with astype(numpy.float32), "
        "and pass --dtype=bf16");
  }
  static const std::set<std::string_view> readable{"b1", "u1", "u2", "u4", "u8", "i1",
                                                   "i2", "i4", "i8", "f2", "f4", "f8"};
  if (!readable.contains(code)) {
    static const std::map<std::string_view, std::string_view> names{{"c", "long double complex"},
                                                                    {"f", "long double"},
                                                                    {"O", "object"},
                                                                    {"U", "text"},
                                                                    {"S", "bytes"},
                                                                    {"V", "void"},
                                                                    {"M", "datetime64"},
                                                                    {"m", "timedelta64"}};
    const auto name = names.find(code.substr(0, 1));
    refuse_type(
        fmt::format("{} ('{:.20}')", name == names.end() ? "unknown" : name->second, descr));
  }
  header.type = {static_cast<NumberKind>(kind_codes.find(code[0])),
                 static_cast<std::size_t>(code[1] - '0')};
}

void read_shape(Literals& literals, NpyHeader& header) {
  literals.items("(", ")", [&] {
    header.shape.push_back(literals.number());
    if (__builtin_mul_overflow(header.size, header.shape.back(), &header.size) ||
        header.size > static_cast<std::size_t>(largest_count)) {
      refuse_header("claims more than 2^60 elements");
    }
  });
}

NpyHeader parse_dictionary(std::string_view text) {
  NpyHeader header;
  std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
  Literals literals(text);
  literals.items("{", "}", [&] {
    const std::string_view key = literals.string();
    if (missing.erase(key) == 0) refuse_header(fmt::format("has an unexpected '{:.20}'", key));
    literals.expect(":");
    if (key == "descr") read_type(literals, header);
    if (key == "shape") read_shape(literals, header);
    if (key == "fortran_order") header.is_fortran_order = literals.boolean();
  });
  literals.expect_end();
  if (!missing.empty()) refuse_header(fmt::format("lacks '{}'", *missing.begin()));
  return header;
}

std::string read_up_to(std::istream& in, std::size_t count) {
  std::string bytes(count, '\0');
  in.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(in.gcount());
  return bytes;
}

std::string read_exactly(std::istream& in, std::size_t count) {
  std::string bytes = read_up_to(in, count);
  if (bytes.size() != count) refuse_header("is cut short");
  return bytes;
}

}  // namespace

NpyType npy_type_of(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) {
    if (std::is_same_v<T, Bfloat16>) return NpyType{NumberKind::floating, 4};  // NumPy has none
    if (!std::is_integral_v<T>) return NpyType{NumberKind::floating, sizeof(T)};
    return NpyType{std::is_signed_v<T> ? NumberKind::signed_integer : NumberKind::unsigned_integer,
                   sizeof(T)};
  });
}

std::string name_of(NpyType type) {
  if (type.kind == NumberKind::boolean) return "bool";
  return fmt::format("{}{}", kind_codes[static_cast<std::size_t>(type.kind)], 8 * type.bytes);
}

NpyHeader read_npy_header(std::istream& in) {
  const std::string start = read_up_to(in, magic.size());
  if (start != magic) {
    std::string_view cause = start.empty() ? "empty" : "not a .npy file";
    if (start.starts_with("PK")) cause = "a .npz or other zip archive";
    throw InputError(fmt::format("it is {}; write one array with numpy.save", cause));
  }
  const std::string version = read_exactly(in, 2);
  const auto major = static_cast<unsigned char>(version[0]);
  if (major < 1 || major > 3 || version[1] != 0) {
    throw InputError(fmt::format("it has .npy version {}.{}; versions 1.0 to 3.0 can be read",
                                 major, static_cast<unsigned char>(version[1])));
  }
  const std::string length_bytes = read_exactly(in, major == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t k = 0; k < length_bytes.size(); ++k) {
    length |= std::size_t{static_cast<unsigned char>(length_bytes[k])} << (8 * k);
  }
  if (length > longest_header) refuse_header(fmt::format("claims to be {} bytes long", length));
  return parse_dictionary(read_exactly(in, length));
}

std::string format_npy_header(const NpyHeader& header) {
  const NpyType type = header.type;
  const bool is_complex = header.is_complex;
  std::string extents;
  for (const std::size_t extent : header.shape) extents += fmt::format("{}, ", extent);
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({})}}",
                                 type.bytes == 1 ? '|' : native_order,
                                 is_complex ? 'c' : kind_codes[static_cast<std::size_t>(type.kind)],
                                 type.bytes * (is_complex ? 2 : 1),
                                 header.is_fortran_order ? "True" : "False", extents);
  constexpr std::size_t preamble = magic.size() + 4;
  text.resize(((preamble + text.size() + 64) / 64 * 64) - preamble, ' ');
  text.back() = '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() & 0xff) +
         static_cast<char>(text.size() >> 8) + text;
}

}  // namespace gpubench
