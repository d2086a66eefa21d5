#include "benchmarks/inputs.hpp"
#include "cpu/convert.hpp"
#include "cpu/gemm_bf16.hpp"
#include "libraries/blas.hpp"
#include "libraries/cublas.hpp"
#include "reference/products.hpp"
#include "reference/rounded_product.hpp"

namespace gpubench::THIS_FILE {
namespace {

constexpr std::size_t least_order_near_peak = 1000;

template <class T>
struct Product {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;
  Buffer<const T> a;
  Buffer<const T> b;
  Buffer<T> c;

  /// `make(a, b)` gives the function that judges C.
  template <class Make>
  [[nodiscard]] Reference checked(const std::string& within, Make make) const {
    return {.method = "C w equals A (B w) for random weights w, within " + within,
            .prepare = [*this, make](const Arrays& inputs) -> Check {
              return [check = make(inputs[a], inputs[b]), c = c](const Arrays& results) {
                return check(results[c]);
              };
            }};
  }

  [[nodiscard]] Reference rounded(reference::Errors errors, const std::string& type,
                                  double factor_epsilon) const {
    return checked(type + "'s rounding, in bands of columns", [=, k = inner](auto as, auto bs) {
      return reference::RoundedProductCheck<T>(errors, factor_epsilon, k, as, bs);
    });
  }
};

template <class T>
void declare_blas(Problem& problem, const Product<T>& p) {
  problem.cpu<libraries::blas>([p](auto& context) -> Call {
    return [inner = p.inner, blas = libraries::Blas<T>(context.threads()), as = context[p.a],
            bs = context[p.b], cs = context[p.c]] { blas.gemm(inner, as, bs, cs); };
  });
}

/// BLAS has only f32, so the timed call converts all three matrices.
template <class T>
void declare_widened_blas(Problem& problem, const Product<T>& p) {
  problem.cpu<libraries::blas>([p](Context& context) -> Call {
    const auto wide = [&](auto buffer) { return context.scratch<float>(context[buffer].size()); };
    return [inner = p.inner, blas = libraries::Blas<float>(context.threads()), as = context[p.a],
            bs = context[p.b], cs = context[p.c], a = wide(p.a), b = wide(p.b), c = wide(p.c)] {
      cpu::convert<T>(as, a);
      cpu::convert<T>(bs, b);
      blas.gemm(inner, a, b, c);
      cpu::convert<float>(c, cs);
    };
  });
  problem.with_scratch([p](int) {
    return (((p.rows + p.columns) * p.inner) + (p.rows * p.columns)) * sizeof(float);
  });
}

void declare_bf16_units(Problem& problem, const Product<Bfloat16>& p) {
  const std::size_t pairs = cpu::gemm_bf16_scratch_size(p.rows, p.inner, p.columns);
  problem.cpu<cpu::own_bf16>([=](Context& context) -> Call {
    return [inner = p.inner, as = context[p.a], bs = context[p.b], cs = context[p.c],
            packed = context.scratch<cpu::Bf16Pair>(pairs),
            threads = context.threads()] { cpu::gemm_bf16(inner, as, bs, cs, packed, threads); };
  });
  problem.with_scratch([=](int) { return pairs * sizeof(cpu::Bf16Pair); });
}

template <class T>
void declare_cpu(Problem& problem, const Product<T>& p) {
  if constexpr (std::is_same_v<T, Bfloat16>) {
    if (cpu::has_bf16_units()) return declare_bf16_units(problem, p);
  }
  if constexpr (is_half<T>) {
    declare_widened_blas(problem, p);
  } else {
    declare_blas(problem, p);
  }
  problem.skip_because(beyond_32_bits(p.rows, "BLAS"));
  if (std::min({p.rows, p.inner, p.columns}) >= least_order_near_peak)
    problem.expects_share_of_peak(1.0 / 3);
}

template <class T>
void declare(Problem& problem) {
  const std::size_t rows = matrix_for(problem).rows;
  const std::size_t inner = matrix_for(problem).columns;
  const auto columns = static_cast<std::size_t>(problem.param_or<std::int64_t>("b_columns", inner));
  const Product<T> p{rows,
                     inner,
                     columns,
                     problem.input<T>("a", rows * inner, within_one),
                     problem.input<T>("b", inner * columns, within_one),
                     problem.output<T>("c", rows * columns)};
  problem.shape({rows, inner}, p.a);
  problem.shape({inner, columns}, p.b);
  problem.shape({rows, columns}, p.c);
  const auto m = static_cast<double>(rows);
  const auto k = static_cast<double>(inner);
  const auto n = static_cast<double>(columns);
  problem.cost({.bytes = ((m * k) + (k * n) + (m * n)) * sizeof(T),
                .flops = 2 * m * k * n,
                .is_matrix_work = true});

  const auto errors = reference::errors_for(problem.has_user_input());
  if constexpr (is_half<T>) {
    problem.validate([=](const Arrays& inputs) {
      reference::require_finite_product(inner, inputs[p.a], inputs[p.b]);
    });
    problem.reference(p.rounded(errors, std::string(name_of(dtype_of<T>())), 0));
  } else {
    problem.validate([=](const Arrays& inputs) {
      reference::require_finite_sums(inputs[p.a], "a", inputs[p.b], "b", inner * columns);
    });
    problem.reference(p.checked(describe(errors), [=](auto as, auto bs) {
      return reference::ProductCheck<T>(errors, inner, as, bs);
    }));
  }

  declare_cpu(problem, p);
  const auto on_gpu = [p](libraries::Tf32 tf32) {
    return [=](auto& context) -> Call {
      return [inner = p.inner, cublas = libraries::Cublas<T>(context.stream(), tf32),
              as = context[p.a], bs = context[p.b],
              cs = context[p.c]] { cublas.gemm(inner, as, bs, cs); };
    };
  };
  problem.cuda<libraries::cublas>("cuda", Waits::never, on_gpu(libraries::Tf32::off));
  if constexpr (std::is_same_v<T, float>) {
    problem.cuda<libraries::cublas>("cuda-tf32", Waits::never, on_gpu(libraries::Tf32::on));
    problem.in_tf32(p.rounded(errors, "TF32", reference::tf32_epsilon));
  }
}

const Registration registration({
    .name = "gemm",
    .summary = "C = A B, from BLAS level 3",
    .size_means = "elements in A",
    .default_sizes = "1e1..4e6",
    .params = {columns_param(), columns_param("b_columns", "of B, or 0 for a square", 1)},
    .types = {for_type<double>(declare<double>), for_type<float>(declare<float>),
              for_type<Float16>(declare<Float16>), for_type<Bfloat16>(declare<Bfloat16>)},
});

}  // namespace
}  // namespace gpubench::THIS_FILE
