"""Moving arrays to and from the GPU, as each library's users do."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpubench import _core
from gpubench.errors import PointError, UnavailableError

Array = NDArray[Any]
HOST = "numpy"
DLPACK_CUDA = 2


@dataclass(frozen=True)
class Library:
    """`wait` is for the whole device, and so for every stream."""

    upload: Callable[[Array], Any]
    wait: Callable[[], object]


def numpy_library() -> Library:
    return Library(lambda array: array.copy(order="K"), _core.wait_for_gpu)


def torch_library(device: str = "cuda") -> Library:
    torch = import_module("torch")
    if not getattr(torch, device).is_available():
        raise UnavailableError("PyTorch sees no GPU; install a build for this driver's CUDA")
    return Library(
        lambda array: torch.from_numpy(array).to(device, copy=True),
        getattr(torch, device).synchronize,
    )


def cupy_library() -> Library:
    cupy = import_module("cupy")
    return Library(cupy.asarray, cupy.cuda.runtime.deviceSynchronize)


def numba_library() -> Library:
    cuda = import_module("numba.cuda")
    if not cuda.is_available():
        raise UnavailableError("Numba sees no GPU; install numba-cuda for this driver's CUDA")
    return Library(cuda.to_device, cuda.synchronize)


def jax_library(platform: str = "gpu") -> Library:
    jax = import_module("jax")
    if jax.default_backend() != platform:
        raise UnavailableError("JAX is not using the GPU; install its CUDA plugin")

    def upload(array: Array) -> Any:
        uploaded = jax.device_put(array)
        if uploaded.dtype != array.dtype:
            raise PointError(
                f"JAX would narrow {array.dtype} to {uploaded.dtype}; make the inputs "
                f"{uploaded.dtype}, or set jax_enable_x64"
            )
        return uploaded

    return Library(upload, _core.wait_for_gpu)


LIBRARIES: dict[str, Callable[[], Library]] = {
    "torch": torch_library,
    "cupy": cupy_library,
    "jax": jax_library,
    "numba": numba_library,
    HOST: numpy_library,
}


def library_named(name: str) -> Library:
    try:
        return LIBRARIES[name]()
    except ModuleNotFoundError as error:
        raise UnavailableError(f"{error.name} is not installed") from error


def is_pending(value: Any) -> bool:
    """JAX returns before it has even queued its work, on the CPU too."""
    return hasattr(value, "block_until_ready")


def is_on_gpu(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return bool(value.__dlpack_device__()[0] == DLPACK_CUDA)
    return hasattr(value, "copy_to_host")


def parts_of(result: Any) -> tuple[Any, ...]:
    """A list of numbers is one array, and a list of arrays is as a tuple."""
    first = result[0] if isinstance(result, list) and result else None
    if first is not None and (is_pending(first) or getattr(first, "ndim", 0) > 0):
        return tuple(result)
    return result if isinstance(result, tuple) else (result,)


def download(value: Any) -> Any:
    """Whichever library's it is, since a function need not return the kind that it takes."""
    if hasattr(value, "detach"):  # PyTorch
        return value.numpy(force=True)
    if hasattr(value, "copy_to_host"):  # Numba
        return value.copy_to_host()
    if is_pending(value):
        return np.asarray(value)
    return value.get() if hasattr(value, "__cuda_array_interface__") else value


class Comparable(NamedTuple):
    """An array in a type that the compiled module compares."""

    dtype: str
    shape: tuple[int, ...]
    is_complex: bool
    bytes: NDArray[np.uint8]


TYPES: dict[str, type[np.generic]] = {
    "f32": np.float32,
    "f64": np.float64,
    "i32": np.int32,
    "i64": np.int64,
    "u8": np.uint8,
}


def nearest_type(dtype: np.dtype[Any]) -> str | None:
    """One of TYPES, for each part if it is complex. None if it holds no numbers."""
    if dtype.kind in "fc":
        return "f32" if np.finfo(dtype).bits <= 32 else "f64"
    if dtype.kind in "biu":
        return next((name for name in ("u8", "i32") if np.can_cast(dtype, TYPES[name])), "i64")
    return None


def comparable(value: Any) -> Comparable:
    try:
        array = np.asarray(value)
    except ValueError:  # its rows differ in length
        array = np.asarray(None)
    name = nearest_type(array.dtype)
    if name is None:
        kind = (
            f"an array of {value.dtype}"
            if isinstance(value, np.ndarray)
            else f"a {type(value).__name__}"
        )
        raise PointError(
            f"its result holds {kind}, which cannot be verified; return arrays or numbers"
        )
    is_complex = array.dtype.kind == "c"
    dtype = np.result_type(TYPES[name], np.complex64) if is_complex else TYPES[name]
    flat = np.require(array, dtype, ["C", "A"]).reshape(-1)
    return Comparable(name, array.shape, is_complex, flat.view(np.uint8))
