"""Copies between ordinary memory and the GPU at close to the link's speed."""

import sys
from importlib import import_module
from typing import Any

import numpy as np

from gpubench import _core
from gpubench.arrays import is_numeric
from gpubench.tensors import as_tensor, is_tensor

# Four of the copier's slots. With fewer, filling one hardly overlaps with sending another.
LEAST_BYTES = 32 << 20
MODULES = {"cupy": "cupy", "torch": "torch", "numba": "numba.cuda"}


def library_for(array: Any) -> str:
    if hasattr(array, "detach"):
        return "torch"
    for name, module in MODULES.items():
        if module in sys.modules:
            return name
    raise ValueError("say whose array to make, as upload(array, 'cupy'), 'torch' or 'numba'")


def is_plain_tensor(tensor: Any) -> bool:
    """Its bytes are all there is to it."""
    return bool(
        is_tensor(tensor)
        and tensor.is_contiguous()
        and not (tensor.requires_grad or tensor.is_conj() or tensor.is_neg() or tensor.is_quantized)
    )


def is_large(array: Any) -> bool:
    return bool(getattr(array, "nbytes", 0) >= LEAST_BYTES)


def upload_tensor(tensor: Any) -> Any:
    if not (tensor.is_cpu and is_plain_tensor(tensor)) or tensor.is_pinned():
        return tensor.to("cuda")
    torch = sys.modules["torch"]
    new = torch.empty(tensor.shape, dtype=tensor.dtype, device="cuda")
    stream = torch.cuda.current_stream().cuda_stream
    _core.staged_upload(new.data_ptr(), tensor.data_ptr(), tensor.nbytes, stream)
    return new


def place_of(array: Any) -> tuple[int, int]:
    """Its address, and the stream in which its library orders the work on it."""
    interface = array.__cuda_array_interface__
    return interface["data"][0], interface.get("stream") or 0


def upload(array: Any, arrays: str | None = None) -> Any:
    """Copies a NumPy array or a tensor to the current GPU, with all of the CPU's threads.

    arrays: Whose array to make: `"cupy"`, `"torch"` or `"numba"`. By default PyTorch's for a
        tensor, and otherwise that of the first of these that the program has imported.

    That library allocates the array, and raises if there is no GPU. The copy follows the work in
    its current stream, and has ended on return. Any thread may call this. An array under 32 MiB, or
    one that is strided, pinned or needs gradients, is left to the library's own copy. The first
    large copy pins 64 MiB, which stay pinned.
    """
    arrays = arrays or library_for(array)
    if arrays not in MODULES:
        raise ValueError(f"arrays is {arrays!r}; choose 'cupy', 'torch' or 'numba'")
    library = sys.modules.get(MODULES[arrays]) or import_module(MODULES[arrays])
    is_small = not is_large(array)
    if arrays == "torch":
        if is_small:
            return library.as_tensor(array, device="cuda")
        return upload_tensor(array if is_tensor(array) else as_tensor(np.asarray(array)))
    if hasattr(array, "detach"):
        array = array.numpy(force=True)
    is_cupy = arrays == "cupy"
    if is_small or not (is_numeric(array) and array.flags.c_contiguous):
        return library.asarray(array) if is_cupy else library.to_device(array)
    array = np.asarray(array, array.dtype.newbyteorder("="))
    new = (library.empty if is_cupy else library.device_array)(array.shape, array.dtype)
    address, stream = place_of(new)
    _core.staged_upload(address, array.ctypes.data, array.nbytes, stream)
    return new


def download_tensor(tensor: Any) -> Any:
    if not (is_large(tensor) and tensor.is_cuda and is_plain_tensor(tensor)):
        return tensor.cpu()
    torch = sys.modules["torch"]
    new = torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")
    stream = torch.cuda.current_stream(tensor.device).cuda_stream
    _core.staged_download(new.data_ptr(), tensor.data_ptr(), tensor.nbytes, stream)
    return new


def download(array: Any) -> Any:
    """The reverse of `upload`. A CuPy or Numba array gives a NumPy array.

    A tensor gives a tensor on the CPU.
    """
    if hasattr(array, "detach"):
        return download_tensor(array)
    if not hasattr(type(array), "__cuda_array_interface__") or hasattr(array, "block_until_ready"):
        raise TypeError(
            f"download takes an array of CuPy, PyTorch or Numba, not a {type(array).__name__}"
        )
    if not is_large(array) or array.__cuda_array_interface__.get("strides"):
        return array.copy_to_host() if hasattr(array, "copy_to_host") else array.get()
    new = np.empty(array.shape, array.dtype)
    address, stream = place_of(array)
    _core.staged_download(new.ctypes.data, address, new.nbytes, stream)
    return new
