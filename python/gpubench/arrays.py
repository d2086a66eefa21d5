"""Moving arrays to and from the GPU, as each library's users do."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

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
    copy_into: Callable[[Any, Array], object] | None = None


def numpy_library() -> Library:
    return Library(lambda array: array.copy(order="K"), _core.wait_for_gpu, np.copyto)


def torch_library(device: str = "cuda") -> Library:
    torch = import_module("torch")
    if not getattr(torch, device).is_available():
        raise UnavailableError("PyTorch sees no GPU; install a build for this driver's CUDA")
    return Library(
        lambda array: torch.from_numpy(array).to(device, copy=True),
        getattr(torch, device).synchronize,
        lambda tensor, array: tensor.detach().copy_(torch.from_numpy(array)),
    )


def cupy_library() -> Library:
    cupy = import_module("cupy")
    return Library(
        cupy.asarray, cupy.cuda.runtime.deviceSynchronize, lambda into, array: into.set(array)
    )


def numba_library() -> Library:
    cuda = import_module("numba.cuda")
    if not cuda.is_available():
        raise UnavailableError("Numba sees no GPU; install numba-cuda for this driver's CUDA")
    return Library(cuda.to_device, cuda.synchronize, lambda into, array: into.copy_to_device(array))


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


def download(value: Any) -> Any:
    """Whichever library's it is, since a function need not return the kind that it takes."""
    if hasattr(value, "detach"):  # PyTorch, whose bfloat16 NumPy lacks
        return (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy(force=True)
    if hasattr(value, "copy_to_host"):  # Numba
        return value.copy_to_host()
    if is_pending(value):
        return np.asarray(value)
    return value.get() if hasattr(value, "__cuda_array_interface__") else value
