// One workload at one type, size and setting. A workload declares; the harness allocates, copies,
// checks and times. Declaring must be cheap: it also serves to list variants and to plan memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpubench/check.hpp"
#include "gpubench/context.hpp"
#include "gpubench/dtype.hpp"
#include "gpubench/errors.hpp"
#include "gpubench/library.hpp"
#include "gpubench/param.hpp"
#include "gpubench/random.hpp"
#include "gpubench/share.hpp"

namespace gpubench {

constexpr bool built_with_cuda = GPUBENCH_WITH_CUDA;

enum class Role : std::uint8_t { input, output, in_out };

using Shape = std::vector<std::size_t>;

struct BufferSpec {
  std::string name;
  DType dtype;
  std::size_t size;
  Role role;
  /// Fills an input. Every thread of an OpenMP team calls it.
  std::function<void(std::span<std::byte>, std::uint64_t seed)> generate;
  bool is_streamed = false;
  bool is_complex = false;
  Shape shape{};                               ///< empty for a flat array
  bool is_column_major = false;                ///< otherwise it is in C order
  std::size_t record_bytes = 1;                ///< of a struct
  std::optional<std::size_t> length_buffer{};  ///< of a BoundedBuffer
  /// Whether an element is right, given the reference variant's. Empty for the usual rule.
  std::function<bool(const std::byte* got, const std::byte* expected)> is_right{};
};

/// The least work that one call must do. Bytes are those read from memory plus those written.
struct Cost {
  double bytes = 0;
  double flops = 0;
  bool is_matrix_work = false;  ///< tensor cores could do the arithmetic, which raises its limit
  double dependent_loads = 0;   ///< the most loads of which each needs the one before
};

enum class Target : std::uint8_t { cpu, gpu };

/// Whether a GPU variant's Call may wait for the device. If it never does, the harness can hold
/// the stream while the Call queues its work, which keeps the host's launch cost out of `compute`.
enum class Waits : std::uint8_t { maybe, never };

/// What a variant stands for, as the usual names tell it. Any other is only `named`.
enum class VariantRole : std::uint8_t {
  one_thread,
  all_threads,
  tuned_threads,
  main_kernel,
  named
};

struct Reference {
  std::string method{};  ///< a sentence for the user: what is compared, and how closely
  /// Works out what to expect from the untouched inputs, which outlive the Check.
  std::function<Check(const Arrays& inputs)> prepare{};
  double memory_bytes = 0;
};

struct Variant {
  std::string name{};
  Target target = Target::cpu;
  /// Untimed. Empty for a CUDA variant in a build without CUDA.
  std::function<Call(Context&)> prepare{};
  Waits waits = Waits::maybe;
  /// For --transfer=overlap. Its result is called with consecutive ranges of the streamed buffers'
  /// indices, from 0 to the end of the longest.
  std::function<LaunchPieces(Context&)> prepare_chunks{};
  /// The host memory that `prepare` will ask for, if that is worth counting beforehand.
  std::function<std::size_t(int threads)> scratch_bytes{};
  const Library* library = nullptr;
  std::string skip_reason{};
  std::size_t launches = 1;  ///< that the host makes for one call, if they are many
  std::optional<Reference> tf32_reference{};  ///< of one that rounds its factors to TF32

  // The harness sets these.
  VariantRole role = VariantRole::named;
  bool tunes_threads = false;   ///< `openmp-tuned`, which it adds beside `openmp`
  bool may_compile = false;     ///< at each new size
  bool has_own_arrays = false;  ///< so that the harness holds none for it on the GPU
};

/// Another workload that gets the same result with far less work.
struct Alternative {
  std::string workload{};
  std::string how{};  ///< completes "It gets the same result ...", as "by FFT"
};

/// Everything that a workload has declared.
struct Declaration {
  std::vector<BufferSpec> buffers;
  Cost cost;
  Reference reference;
  std::optional<double> tolerance;
  std::vector<Variant> variants;
  std::function<void(const Arrays& inputs)> validate;
  std::string why_whole = "it declares no streamed buffers";
  Shape shape;
  bool consumes_input = false;
  bool is_jagged = false;
  double least_share_of_peak = 0;
  std::optional<Alternative> alternative;
  bool time_ignores_values = false;
  std::vector<std::string> notices;
};

class Problem {
 public:
  Problem(std::size_t size, Settings settings, bool has_user_input, std::uint64_t seed = 0,
          std::vector<Shape> input_shapes = {});

  /// The number of elements in the main input.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Whether `--input` replaces any generated data.
  [[nodiscard]] bool has_user_input() const { return has_user_input_; }

  /// Of the `--input` file at that place, from 0. Empty if that input is to be generated.
  [[nodiscard]] std::optional<Shape> input_shape(std::size_t place) const;

  /// That file's number of elements, or else `generated`.
  [[nodiscard]] std::size_t input_length(std::size_t place, std::size_t generated) const;

  /// `--seed`, for work that draws random numbers itself.
  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  /// T is std::int64_t, double or std::string, as the parameter's default is.
  template <class T>
  [[nodiscard]] const T& param(const std::string& name) const {
    return std::get<T>(settings_.at(name));
  }

  /// For a parameter that `is_optional`.
  template <class T>
  [[nodiscard]] T param_or(const std::string& name, T otherwise) const {
    return settings_.contains(name) ? param<T>(name) : otherwise;
  }

  /// `element(Random)` or `element(seed, index)` generates one value, which may be complex.
  /// `--input` files replace inputs in declared order.
  template <class T, class Element>
  Buffer<const T> input(std::string_view name, std::size_t size, Element element) {
    return {add<T>(name, size, Role::input, generator<T>(element))};
  }

  /// Restored before every verified call, and between timed ones if that changes their time.
  template <class T, class Element>
  Buffer<T> in_out(std::string_view name, std::size_t size, Element element) {
    return {add<T>(name, size, Role::in_out, generator<T>(element))};
  }

  template <class T>
  Buffer<T> output(std::string_view name, std::size_t size) {
    return {add<T>(name, size, Role::output, nullptr)};
  }

  /// Only as many elements as the call says it wrote are downloaded, verified and saved.
  template <class T>
  BoundedBuffer<T> output_up_to(const std::string& name, std::size_t most) {
    const BoundedBuffer<T> buffer{output<T>(name, most),
                                  output<std::uint64_t>(name + "-length", 1)};
    declared_.buffers[buffer.index].length_buffer = buffer.length.index;
    return buffer;
  }

  // These two spare the calls that would find out which holds.

  /// A call leaves the in-out buffers unfit for another, so each timed call gets them afresh.
  void consumes_input() { declared_.consumes_input = true; }
  /// A call takes as long on what earlier calls have left in them.
  void time_ignores_values() { declared_.time_ignores_values = true; }

  /// Time depends on the size's factors, so a crossover is sought only among powers of two.
  void is_jagged() { declared_.is_jagged = true; }

  /// The shape of these buffers in .npy files. Tables show the first shape declared.
  template <class... T>
  void shape(const Shape& shape, Buffer<T>... buffers) {
    ((declared_.buffers.at(buffers.index).shape = shape), ...);
    if (declared_.shape.empty()) declared_.shape = shape;
  }

  /// Its elements lie column by column, whichever way its file has them.
  template <class T>
  void column_major(Buffer<T> buffer) {
    declared_.buffers.at(buffer.index).is_column_major = true;
  }

  /// Tells the user how their files were taken.
  void notice(std::string text);

  /// A CPU library that stays under this share of the arithmetic peak here is called crippled.
  void expects_share_of_peak(double share) { declared_.least_share_of_peak = share; }

  /// The answer points to it. Declare it only at the sizes and settings where it does less work.
  void alternative(Alternative other);

  /// Without it, a call is taken to read each input once and write each output once.
  void cost(Cost cost) { declared_.cost = cost; }

  /// Without it, results are checked against those of the `serial` variant.
  void reference(Reference reference);

  /// How far a float may be from that variant's, as a share of its value or of the buffer's median
  /// magnitude, whichever is larger. The default is 1e-5 for f32, 1e-12 for f64, and two epsilons
  /// for f16 and bf16.
  void tolerance(double relative) { declared_.tolerance = relative; }

  /// `is_right(got, expected)` judges each element in place of that. A struct needs it, or `==`.
  template <class T, class IsRight>
  void compare(Buffer<T> buffer, IsRight is_right) {
    constexpr bool fits = std::is_invocable_r_v<bool, IsRight, const T&, const T&>;
    static_assert(fits,
                  "gpubench: compare() needs a function bool(const T& got, const T& expected)");
    if constexpr (fits) {
      declared_.buffers.at(buffer.index).is_right = [is_right](const std::byte* got,
                                                               const std::byte* expected) {
        return is_right(*reinterpret_cast<const T*>(got), *reinterpret_cast<const T*>(expected));
      };
    }
  }

  /// `validate` throws InputError for a user's data that the workload cannot take or check.
  /// Inputs that will be generated are empty.
  void validate(std::function<void(const Arrays& inputs)> validate);

  void variant(Variant variant);

  void cpu(std::string_view name, std::function<Call(Context&)> prepare);

  /// Both `serial` and `openmp`. OpenMP gets one thread for the first, and all for the second.
  void cpu(const std::function<Call(Context&)>& prepare);

  /// Write `prepare` as `[=](auto& context)`: a build without the library never compiles its body.
  template <const Library& Needed, class Prepare>
  void cpu(std::string_view name, Prepare prepare) {
    add_variant(name, Target::cpu, Waits::maybe, &Needed,
                if_built<Needed.is_built>(std::move(prepare)));
  }

  template <const Library& Needed, class Prepare>
  void cpu(const Prepare& prepare) {
    add_serial_and_openmp(&Needed, if_built<Needed.is_built>(prepare));
  }

  /// Tells the memory plan what the variants of the last cpu() will take: from Context::scratch,
  /// and for any plan of a library.
  void with_scratch(const std::function<std::size_t(int threads)>& bytes);

  /// Write `prepare` with calling(), or as `[=](auto& context)`: a build without CUDA then never
  /// compiles its body.
  template <class Prepare>
  void cuda(std::string_view name, Waits waits, Prepare prepare) {
    add_variant(name, Target::gpu, waits, nullptr, if_built<built_with_cuda>(std::move(prepare)));
  }

  /// The variant `cuda`, for a Call that only queues work.
  template <class Prepare>
  void cuda(Prepare prepare) {
    cuda("cuda", Waits::never, std::move(prepare));
  }

  template <const Library& Needed, class Prepare>
  void cuda(std::string_view name, Waits waits, Prepare prepare) {
    add_variant(name, Target::gpu, waits, &Needed, if_built<Needed.is_built>(std::move(prepare)));
  }

  /// The variant declared last launches this many kernels, which may be what binds it.
  void with_launches(std::size_t count);

  /// The variant declared last multiplies in TF32 on the tensor cores, and so has its own
  /// reference.
  void in_tf32(const Reference& reference);

  /// Skips the variants of the last cpu() or cuda(), unless `reason` is empty.
  void skip_because(const std::string& reason);

  /// Allows --transfer=mapped and overlap. The work goes through these buffers in order: it needs
  /// no element of a streamed input beyond k to finish element k of a streamed output.
  template <class... T>
  void streams(Buffer<T>... buffers) {
    ((declared_.buffers.at(buffers.index).is_streamed = true), ...);
    declared_.why_whole = "this variant does not work in chunks";
  }

  /// Gives the variant declared last a form that works in chunks. Write `prepare` as for cuda().
  template <class Prepare>
  void in_chunks([[maybe_unused]] Prepare prepare) {
    if constexpr (built_with_cuda) latest().back().prepare_chunks = std::move(prepare);
  }

  /// What to tell a user who asks for a transfer mode that these settings rule out.
  void cannot_split(std::string reason);

  [[nodiscard]] const Declaration& declared() const { return declared_; }

 private:
  using Generate = decltype(BufferSpec::generate);
  using PrepareCall = decltype(Variant::prepare);

  std::span<Variant> latest();
  void add_variant(std::string_view name, Target target, Waits waits, const Library* library,
                   PrepareCall prepare);
  void add_serial_and_openmp(const Library* library, const PrepareCall& prepare);
  /// Cold, so that the compiler spends little time on the functions that declare.
  [[gnu::cold]] BufferSpec& add_buffer(std::string_view name, DType dtype, std::size_t size,
                                       Role role, Generate generate);

  template <bool IsBuilt, class Prepare>
  static PrepareCall if_built([[maybe_unused]] Prepare prepare) {
    if constexpr (IsBuilt) {
      return prepare;
    } else {
      return nullptr;
    }
  }

  template <class T, class Element>
  static Generate generator(Element element) {
    constexpr bool takes_random = std::is_invocable_v<Element, Random>;
    static_assert(takes_random || std::is_invocable_v<Element, std::uint64_t, std::size_t>,
                  "gpubench: an input is generated by a function of (Random), or of (seed, index)");
    return [element](std::span<std::byte> bytes, [[maybe_unused]] std::uint64_t seed) {
      const std::span<T> all = view_as<T>(bytes);
      for (T& value : my_share(all)) {
        [[maybe_unused]] const auto index = static_cast<std::size_t>(&value - all.data());
        if constexpr (takes_random) {
          value = static_cast<T>(element(Random(seed, index)));
        } else if constexpr (std::is_invocable_v<Element, std::uint64_t, std::size_t>) {
          value = static_cast<T>(element(seed, index));
        }
      }
    };
  }

  template <class T>
  std::size_t add(std::string_view name, std::size_t size, Role role, Generate generate) {
    BufferSpec& buffer =
        add_buffer(name, dtype_of<typename PartsOf<T>::Real>(), size, role, std::move(generate));
    buffer.is_complex = PartsOf<T>::is_complex;
    const std::size_t index = declared_.buffers.size() - 1;
    if constexpr (dtype_of<typename PartsOf<T>::Real>() == DType::record) {
      buffer.record_bytes = sizeof(T);
      if constexpr (std::equality_comparable<T>) compare(Buffer<T>{index}, std::equal_to<T>());
    }
    return index;
  }

  std::size_t size_;
  Settings settings_;
  bool has_user_input_;
  std::uint64_t seed_;
  std::vector<Shape> input_shapes_;
  Declaration declared_;
  std::size_t latest_count_ = 0;  ///< of the variants that the last call declared
};

}  // namespace gpubench
