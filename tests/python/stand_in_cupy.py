"""Stands in for CuPy, over NumPy and the stand-in driver. It refuses what CuPy refuses."""

import ctypes
import operator
import sys
import time
from contextlib import nullcontext
from importlib import import_module
from types import ModuleType, SimpleNamespace

import numpy as np
import scipy.sparse

from conftest import BUILD

__name__ = "cupy._core"  # or its lines would count as the user's own
FAKE = BUILD / "tests" / "fake_cuda" / "libcuda.so.1"
cuda = ctypes.CDLL(FAKE)  # which is then what the package finds under that name
UPLOAD, DOWNLOAD = 1, 2
MAKE_ARRAYS = {"zeros", "ones", "empty", "full", "arange", "linspace", "eye", "fftfreq", "rfftfreq"}
LACKS = {"errstate", "scipy.linalg.solve"}
MODULES = {"cupy": "numpy", "cupy.linalg": "numpy.linalg", "cupy.fft": "numpy.fft"}
MODULES |= {"cupy.random": "numpy.random"}
MODULES |= {f"cupyx.scipy.{name}": f"scipy.{name}" for name in ("ndimage", "special", "linalg")}

gpu = SimpleNamespace()


def reset():
    """`launch` is the host's seconds for each, and `rate` the GPU's bytes in a second."""
    vars(gpu).update(launch=0, rate=1e12, link=1e12, stream=1, capture=None, refuses_capture=False)


def spend(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def unwrapped(value):
    if isinstance(value, ndarray | Sparse):
        return value.host
    if isinstance(value, np.ndarray) and value.ndim:
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    return type(value)(map(unwrapped, value)) if type(value) in (list, tuple) else value


def wrapped(value):
    if isinstance(value, tuple | list):
        return tuple(map(wrapped, value))
    if scipy.sparse.issparse(value):
        return Sparse(value, is_made_there=True)
    return ndarray(np.asarray(value)) if isinstance(value, np.ndarray | np.generic) else value


def launched(function, *arguments, **keywords):
    arguments, keywords = unwrapped(arguments), {k: unwrapped(v) for k, v in keywords.items()}
    result = wrapped(function(*arguments, **keywords))
    spend(gpu.launch)
    if gpu.capture is None:
        cuda.fake_launch(ctypes.c_uint64(1000 + int(1e9 * getattr(result, "nbytes", 0) / gpu.rate)))
    elif gpu.refuses_capture:
        raise NotImplementedError("calling cuBLAS API during stream capture is unsupported")
    else:
        gpu.capture.append(lambda: np.copyto(result.host, function(*arguments, **keywords)))
    return result


class Base:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return launched(getattr(ufunc, method), *inputs, **keywords)


class ndarray(Base):
    __array_priority__ = 100
    __hash__ = None

    def __init__(self, host):
        self.host = host

    def __getattr__(self, name):
        if name in ("shape", "dtype", "size", "ndim", "nbytes"):
            return getattr(self.host, name)
        if name in ("T", "real", "imag"):
            return ndarray(getattr(self.host, name))
        if name.startswith("_") or not callable(getattr(np.ndarray, name)):
            raise AttributeError(name)
        return lambda *more, **keywords: launched(
            getattr(np.ndarray, name), self, *more, **keywords
        )

    @property
    def __cuda_array_interface__(self):
        return self.host.__array_interface__ | {"stream": gpu.stream}

    def __dlpack__(self):
        raise NotImplementedError

    def __dlpack_device__(self):
        return 2, 0

    def __array__(self, *arguments, **keywords):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __len__(self):
        return len(self.host)

    def __getitem__(self, key):
        return launched(operator.getitem, self, key)

    def __setitem__(self, key, value):
        launched(operator.setitem, self, key, value)

    def get(self):
        assert gpu.capture is None
        cuda.fake_copy(DOWNLOAD, self.nbytes)
        cuda.fake_wait()
        spend(self.nbytes / gpu.link)
        return self.host.copy()

    def set(self, array):
        self.host[...] = array

    def item(self):
        return self.get().item()


def add_operator(name):
    function = getattr(np.ndarray, name)
    setattr(ndarray, name, lambda *arguments: launched(function, *arguments))


for word in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"):
    for side in ("", "r", "i"):
        add_operator(f"__{side}{word}__")
for word in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "invert", "matmul"):
    add_operator(f"__{word}__")
for kind in (float, int, bool):
    setattr(ndarray, f"__{kind.__name__}__", lambda self, kind=kind: kind(self.item()))


class Sparse:
    def __init__(self, matrix, is_made_there=False):
        self.host = matrix if is_made_there else matrix.copy()
        self.shape, self.dtype, self.nnz = matrix.shape, matrix.dtype, matrix.nnz

    def __matmul__(self, other):
        return launched(operator.matmul, self, other)

    def get(self):
        return self.host.copy()

    def tocoo(self):
        return Sparse(self.host.tocoo())


def asarray(values, dtype=None):
    if isinstance(values, ndarray):
        return values if dtype is None else values.astype(dtype)
    array = np.array(unwrapped(values) if isinstance(values, list) else values, dtype)
    cuda.fake_copy(UPLOAD, array.nbytes)
    spend(array.nbytes / gpu.link)
    return ndarray(array)


def kernel_for(function, takes_no_array):
    def kernel(*arguments, **keywords):
        if not takes_no_array and arguments and isinstance(arguments[0], tuple):
            if not any(isinstance(one, ndarray) for one in arguments[0]):
                raise AttributeError("'tuple' object has no attribute 'dtype'")
        elif not takes_no_array and any(type(one) is list for one in arguments[1:]):
            raise TypeError("Unsupported type <class 'list'>")
        if (function is np.concatenate and list in map(type, arguments[0])) or (
            function is np.diag and type(arguments[0]) is list
        ):
            raise TypeError("Unsupported type <class 'list'>")
        if "where" in keywords and isinstance(function, np.ufunc):
            raise TypeError("Wrong arguments")
        return launched(function, *arguments, **keywords)

    return kernel


def module_like(name, original):
    def attribute(key):
        if key.startswith("_") or key in LACKS or f"{original}.{key}" in LACKS:
            raise AttributeError(key)
        found = getattr(import_module(original), key)
        is_function = callable(found) and not isinstance(found, type)
        return kernel_for(found, key in MAKE_ARRAYS or "random" in name) if is_function else found

    module = ModuleType(name)
    module.__getattr__ = attribute
    module.__path__ = []
    return module


def default_rng(seed=None):
    source = np.random.Generator(np.random.Philox(seed))  # other numbers than NumPy's default
    return SimpleNamespace(random=kernel_for(source.random, True))


class Stream(nullcontext):
    def __enter__(self):
        return self

    def begin_capture(self):
        gpu.capture = []

    def end_capture(self):
        steps, gpu.capture = gpu.capture, None

        def launch():
            for step in steps:
                step()
            cuda.fake_graph(len(steps), 1000)

        return SimpleNamespace(launch=launch)


def install(monkeypatch):
    from gpubench import tracing

    reset()
    modules = {name: module_like(name, original) for name, original in MODULES.items()}
    for name in ("cupyx", "cupyx.scipy", "cupyx.scipy.sparse"):
        modules[name] = ModuleType(name)
        modules[name].__path__ = []
    vars(modules["cupyx.scipy.sparse"]).update(csr_matrix=Sparse, coo_matrix=Sparse)
    modules["cupy.random"].default_rng = default_rng
    vars(modules["cupy"]).update(
        __version__="0",
        ndarray=ndarray,
        asarray=asarray,
        array=lambda *arguments, **keywords: asarray(*arguments, **keywords).copy(),
        empty=lambda shape, dtype=float: ndarray(np.empty(shape, dtype)),
        cuda=SimpleNamespace(
            runtime=SimpleNamespace(deviceSynchronize=cuda.fake_wait),
            Stream=Stream,
            MemoryPool=lambda: SimpleNamespace(malloc=None),
            using_allocator=nullcontext,
        ),
    )
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(tracing, "cupti_file", lambda: str(FAKE))
