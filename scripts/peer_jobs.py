"""Each workload's job, as users of NumPy, PyTorch and CuPy write it. `xp` is one of those."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

Work = Callable[..., Any]
VECTOR = 3 * 10**7


class Job(NamedTuple):
    workload: str
    dtype: str
    size: int
    inputs: tuple[str, ...]
    work: Callable[[Any], Work]
    params: Mapping[str, object] | None = None
    numpy_has_threads: bool = False
    on_gpu: str = "cuda"
    torch_dtype: str = ""  # of a job in which only PyTorch is a peer


def is_torch(xp: Any) -> bool:
    return bool(xp.__name__ == "torch")


def scipy_for(xp: Any, part: str) -> Any:
    return import_module(f"{'cupyx.' * (xp.__name__ == 'cupy')}scipy.{part}")


def with_kept(make: Work, work: Work) -> Work:
    """For what a program would make once, such as its output. `work` gets that first."""
    kept: list[Any] = []

    def call(*arrays: Any) -> Any:
        if not kept:
            kept.append(make(*arrays))
        return work(kept[0], *arrays)

    return call


def into_output(xp: Any, function: Work) -> Work:
    return with_kept(lambda *a: xp.empty_like(a[-1]), lambda out, *a: function(*a, out=out))


def histc(xp: Any) -> Work:
    return lambda x: x.histc(256) if is_torch(xp) else xp.histogram(x, 256)[0]


def entropy(xp: Any) -> Work:
    def work(image: Any) -> Any:
        shares = histc(xp)(image) / len(image)
        return -(shares * xp.log2(shares + (shares == 0))).sum()

    return work


def random(xp: Any) -> Work:
    if is_torch(xp):
        return with_kept(xp.empty_like, lambda out, _: out.uniform_())
    generator = xp.random.default_rng()
    return with_kept(xp.empty_like, lambda out, _: generator.random(out=out, dtype=out.dtype))


def axpy(xp: Any) -> Work:
    if is_torch(xp):
        return with_kept(lambda _, y: y.clone(), lambda y, x, _: y.add_(x, alpha=0.75))
    if xp.__name__ == "cupy":
        blas = import_module("cupy.cublas")
        return with_kept(lambda _, y: y.copy(), lambda y, x, _: (blas.axpy(0.75, x, y), y)[1])
    daxpy = scipy_for(xp, "linalg.blas").daxpy
    return with_kept(lambda _, y: y.copy(), lambda y, x, _: daxpy(x, y, a=0.75))


def lu(xp: Any) -> Work:
    """Column by column, as gpubench reads it."""
    if is_torch(xp):
        return lambda a: xp.linalg.lu_factor_ex(a.T)
    return lambda a: scipy_for(xp, "linalg").lu_factor(a.T, check_finite=False)


def conv(xp: Any) -> Work:
    if not is_torch(xp):
        return lambda a, b: scipy_for(xp, "signal").convolve(a, b, method="direct")
    return lambda a, b: xp.conv1d(a[None, None], b.flip(0)[None, None], padding=len(b) - 1)


def fftconv(xp: Any) -> Work:
    if not is_torch(xp):
        return lambda a, b: scipy_for(xp, "signal").fftconvolve(a, b)

    def work(a: Any, b: Any) -> Any:
        length = import_module("scipy.fft").next_fast_len(len(a) + len(b) - 1, real=True)
        return xp.fft.irfft(xp.fft.rfft(a, length) * xp.fft.rfft(b, length), length)

    return work


def spmv(xp: Any) -> Work:
    def matrix(data: Any, indices: Any, indptr: Any, x: Any) -> Any:
        shape = len(indptr) - 1, len(x)
        if is_torch(xp):
            return xp.sparse_csr_tensor(indptr, indices, data, shape, check_invariants=True)
        return scipy_for(xp, "sparse").csr_matrix((data, indices, indptr), shape)

    return with_kept(matrix, lambda made, *arrays: made @ arrays[-1])


def solve(xp: Any) -> Work:
    """PyTorch's solve_ex does not wait to look for singular ones."""
    return lambda a, b: (xp.linalg.solve_ex if is_torch(xp) else xp.linalg.solve)(a, b[..., None])


def fill(xp: Any) -> Work:
    return with_kept(lambda x: x + 0, lambda own, _: xp.add(own, 1, out=own))


def scan(xp: Any) -> Work:
    return into_output(xp, lambda x, out: xp.cumsum(x, 0, out=out))


def product(xp: Any) -> Work:
    return into_output(xp, xp.matmul)


JOBS = (
    Job("fill", "f64", VECTOR, ("values",), fill),
    Job("histc", "f32", VECTOR, ("values",), histc),
    Job("entropy", "f32", VECTOR, ("image",), entropy),
    Job("ufunc", "f64", VECTOR, ("a",), lambda xp: into_output(xp, xp.exp), {"op": "exp"}),
    Job("random", "f32", VECTOR, (), random, {"dist": "uniform"}),
    Job("scan", "f32", VECTOR, ("values",), scan),
    Job("sort", "f32", 10**7, ("keys",), lambda xp: xp.sort),
    Job("conv", "f64", 10**6, ("signal", "taps"), conv),
    Job("smallgemm", "f64", 2**24, ("a", "b"), product),
    Job("solve", "f64", 10**7, ("a", "b"), solve),
    Job("spmv", "f64", 10**7, ("data", "indices", "indptr", "x"), spmv),
    Job("axpy", "f64", VECTOR, ("x", "y"), axpy, numpy_has_threads=True),
    Job("dot", "f64", VECTOR, ("x", "y"), lambda xp: xp.dot, numpy_has_threads=True),
    Job("gemv", "f64", VECTOR, ("a", "x"), product, numpy_has_threads=True),
    Job("gemm", "f64", 4 * 10**6, ("a", "b"), product, numpy_has_threads=True),
    Job("gemm", "f32", 4 * 10**6, ("a", "b"), product, numpy_has_threads=True),
    Job("gemm", "f32", 2**22, ("a", "b"), product, on_gpu="cuda-tf32", torch_dtype="float32"),
    Job("gemm", "f16", 2**22, ("a", "b"), product, torch_dtype="float16"),
    Job("gemm", "bf16", 2**22, ("a", "b"), product, torch_dtype="bfloat16"),
    Job("lu", "f64", 9 * 10**6, ("a",), lu, numpy_has_threads=True),
    Job("fft", "f64", 2**18, ("signal",), lambda xp: xp.fft.fft),
    Job("fftconv", "f64", 2**17, ("signal", "taps"), fftconv, {"taps": 2**17}),
)
