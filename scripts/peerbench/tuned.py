"""fill, histc and conv. Each contest runs gpubench, then the peers on the inputs that it saved."""

from collections.abc import Iterator

import numpy as np

from peerbench.libraries import Libraries, optional, wall_time
from peerbench.pairs import Contest, Pair, short
from peerbench.program import Figures, Program

SWEEP = [10**power for power in range(1, 9)]


def fill(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    run = program.measure("--filter=^fill$", "--sizes=1e8", "--transfer=all")
    values = program.input("fill-f64-values-100000000")
    moved = 2 * values.nbytes
    serial, openmp = run.fastest(variant="serial"), run.fastest(variant="openmp")
    resident = run.fastest(timer="resident")

    yield Pair("fill 1e8 serial", serial, "Numba", peers.numba_fill(values, False))
    yield Pair("fill 1e8 serial", serial, "NumPy", wall_time(lambda: values.__iadd__(1)))
    yield Pair("fill 1e8 openmp", openmp, "Numba parallel", peers.numba_fill(values, True))
    yield Pair("fill 1e8 openmp", openmp, "torch CPU", peers.on_torch(lambda a: a.add_(1), values))
    yield Pair(
        "fill 1e8 compute",
        run.fastest(timer="compute"),
        "copy bandwidth",
        run.seconds_at("gpu_copy", moved),
    )
    yield Pair(
        "fill 1e8 resident", resident, "torch CUDA", peers.on_torch_gpu(lambda a: a.add_(1), values)
    )
    yield Pair(
        "fill 1e8 resident", resident, "CuPy", peers.on_cupy(lambda a: a.__iadd__(1), values)
    )
    yield Pair(
        "fill 1e8 total, best mode",
        run.fastest(target="gpu", timer="total"),
        "both-ways copy",
        run.seconds_at("both_ways", moved),
    )


def staged(program: Program, peers: Libraries, has_gpu: bool) -> Iterator[Pair]:
    """All of histc's staged call stands against the peers' upload alone."""
    if not has_gpu:
        return
    flags = ["--variants=cuda", "--benchmark_filter=total|resident", "--no-ceilings"]
    run = program.measure("--filter=^histc$", "--sizes=1e8", *flags)
    values = program.input("histc-f32-values-100000000")
    case, ours = "histc 1e8 staged", run.fastest(transfer="staged")
    yield Pair(case, ours, "pinned", run.fastest(transfer="pinned"))
    yield Pair(case, ours, "torch.Tensor.cuda", peers.torch_upload(values))
    yield Pair(case, ours, "cupy.asarray", peers.cupy_upload(values))

    run = program.call("--filter=^fill$", "--sizes=1e3,1e8", *flags)
    large, small = (run.fastest(transfer="staged", size=size) for size in (10**8, 1000))
    plain = run.fastest(transfer="pageable", size=10**8)
    yield Pair("fill 1e8 staged", large, "pageable", plain)
    resident = run.fastest(timer="resident", size=1000)
    yield Pair("fill 1e3 staged", small, "resident", resident)


def histc(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    run = program.measure("--filter=^histc$", "--benchmark_filter=serial|openmp|resident")
    for size in SWEEP:
        values = program.input(f"histc-f32-values-{size}")
        case = f"histc {short(size)}"
        cpu, gpu = run.fastest(target="cpu", size=size), run.fastest(target="gpu", size=size)
        yield Pair(f"{case} CPU", cpu, "torch CPU", peers.on_torch(lambda a: a.histc(256), values))
        yield Pair(
            f"{case} resident",
            gpu,
            "torch CUDA",
            peers.on_torch_gpu(lambda a: a.histc(256), values),
        )
        yield Pair(
            f"{case} resident",
            gpu,
            "CuPy",
            peers.on_cupy(lambda a: peers.cupy.histogram(a, 256), values),
        )


def histc_in_range(program: Program, peers: Libraries, has_gpu: bool) -> Iterator[Pair]:
    for dist in ("uniform", "normal", "constant") if has_gpu else ():
        # CUB leaves out the upper end, so only with max beyond the data is the work the same.
        settings = [f"--param=dist={dist}", "--param=max=256"]
        run = program.measure(
            "--filter=^histc$", "--variants=cuda,cuda-cub", "--benchmark_filter=compute", *settings
        )
        for size in SWEEP:
            values = program.input(f"histc-f32-values-{size}")
            case = f"histc {short(size)} {dist}, range given, compute"
            ours = run.fastest(variant="cuda", size=size)
            yield Pair(case, ours, "CUB", peers.cub_histogram(values, 256, 256))
            if size == SWEEP[-1]:
                yield Pair(case, ours, "cuda-cub", run.fastest(variant="cuda-cub", size=size))
                yield Pair(case, ours, "read bandwidth", run.seconds_at("gpu_read", values.nbytes))


def conv_long(program: Program, _peers: Libraries, has_gpu: bool) -> Iterator[Pair]:
    if not has_gpu:
        return
    run = program.call(
        "--filter=^conv$",
        "--sizes=705830",
        "--param=taps=794029",
        "--variants=cuda,cuda-fma",
        "--benchmark_filter=compute",
    )
    flops = 2 * 705830 * 794029
    case = "conv 705830 x 794029"
    peak = run.seconds_at("gpu_f64_tensor", flops)
    yield Pair(f"{case} compute", run.fastest(variant="cuda"), "tensor-core peak", peak)
    yield Pair(
        f"{case} cuda-fma",
        run.fastest(variant="cuda-fma"),
        "FMA peak",
        run.seconds_at("gpu_f64", flops),
    )


def conv_short(program: Program, _peers: Libraries, has_gpu: bool) -> Iterator[Pair]:
    size = 10**7
    for taps in (2**power for power in range(3, 13) if has_gpu):
        run = program.call(
            "--filter=^conv$",
            f"--sizes={size}",
            f"--param=taps={taps}",
            "--dtype=all",
            "--benchmark_filter=compute",
        )
        for dtype, width in (("f32", 4), ("f64", 8)):
            limit = slower(run, {"gpu_copy": 2 * size * width, f"gpu_{dtype}": 2 * size * taps})
            yield Pair(
                f"conv 1e7 x {taps} {dtype} compute",
                run.fastest(dtype=dtype),
                "memory or FMA",
                limit,
            )


def conv_square(program: Program, peers: Libraries, _has_gpu: bool) -> Iterator[Pair]:
    run = program.measure(
        "--filter=^conv$", "--sizes=1e5", "--param=taps=1e5", "--benchmark_filter=openmp|resident"
    )
    a, b = program.input("conv-f64-signal-100000"), program.input("conv-f64-taps-100000")
    case, openmp = "conv 1e5 x 1e5 openmp", run.fastest(variant="openmp")
    yield Pair(case, openmp, "FMA peak", run.seconds_at("cpu_f64_all", 2 * a.size * b.size))
    yield Pair(case, openmp, "NumPy", wall_time(lambda: np.convolve(a, b)))
    if peers.signal:
        yield Pair(case, openmp, "SciPy by FFT", wall_time(lambda: peers.signal.fftconvolve(a, b)))
    direct = peers.on_cupy(
        lambda x, y: optional("cupyx.scipy.signal").convolve(x, y, method="direct"), a, b
    )
    yield Pair("conv 1e5 x 1e5 resident", run.fastest(timer="resident"), "CuPy direct", direct)


def slower(run: Figures, amounts: dict[str, float]) -> float | None:
    times = [run.seconds_at(ceiling, amount) for ceiling, amount in amounts.items()]
    return None if None in times else max(time or 0 for time in times)


CONTESTS: list[Contest] = [fill, staged, histc, histc_in_range, conv_long, conv_short, conv_square]
