"""One run of gpubench at a large size, against the same work in other libraries."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from peerbench.libraries import Libraries, wall_time
from peerbench.pairs import Pair, short
from peerbench.program import Program

Arrays = Sequence[NDArray[Any]]
Work = Callable[..., object]
FLOATS = {"f64": "float64", "f32": "float32"}


class Race:
    def __init__(
        self,
        program: Program,
        peers: Libraries,
        point: tuple[str, str, int],
        *settings: str,
        rows: str = "serial|openmp|resident",
    ) -> None:
        """`point` is the workload, type and size. `settings` are as for --param."""
        self.workload, self.dtype, self.size = point
        self.program = program
        self.peers = peers
        self.case = " ".join([self.workload, self.dtype, short(self.size), *settings])
        self.figures = program.measure(
            f"--filter=^{self.workload}$",
            f"--dtype={self.dtype}",
            f"--sizes={self.size}",
            "--variants=all",
            f"--benchmark_filter={rows}",
            "--max-time=1200",  # FFTW called directly plans for as long as it likes
            "--no-ceilings",
            *(f"--param={setting}" for setting in settings),
        )

    def inputs(self, *names: str) -> list[NDArray[Any]]:
        stem = f"{self.workload}-{self.dtype}"
        return [self.program.input(f"{stem}-{name}-{self.size}") for name in names]

    def pair(self, variant: str, rival: str, theirs: float | None) -> Pair:
        ours = self.figures.fastest(variant=variant)
        return Pair(f"{self.case} {variant}", ours, rival, theirs)

    def on_gpu(self, arrays: Arrays, torch: Work | None, cupy: Work | None) -> Iterator[Pair]:
        if torch:
            yield self.pair("cuda", "torch CUDA", self.peers.on_torch_gpu(torch, *arrays))
        if cupy:
            yield self.pair("cuda", "CuPy", self.peers.on_cupy(cupy, *arrays))

    def on_cpu(self, arrays: Arrays, torch: Work, numpy: Work) -> Iterator[Pair]:
        """NumPy uses one thread for such work, and PyTorch all."""
        yield self.pair("serial", "NumPy", wall_time(lambda: numpy(*arrays)))
        yield self.pair("openmp", "torch CPU", self.peers.on_torch(torch, *arrays))
