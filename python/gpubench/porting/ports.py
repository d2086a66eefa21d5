"""What takes the place of each array, device and library that a function refers to."""

import copy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from types import ModuleType
from typing import Any

import numpy as np

from gpubench.copying import Array, copy_array
from gpubench.sparse import is_scipy_sparse
from gpubench.tensors import as_tensor, is_module
from gpubench.verify.values import is_table

Function = Callable[..., Any]

OTHER_NUMBERS = "the GPU's random numbers are not the CPU's, even from one seed"
MAKE_TENSORS = (
    *("tensor", "as_tensor", "asarray", "scalar_tensor", "sparse_coo_tensor", "sparse_csr_tensor"),
    *("zeros", "ones", "empty", "full", "eye", "arange", "linspace", "logspace"),
    *("rand", "randn", "randint", "randperm", "tril_indices", "triu_indices"),
    *("hann_window", "hamming_window", "blackman_window", "bartlett_window", "kaiser_window"),
)


class Port:
    """This one only copies. `weights` has other values for some arrays, by their ids."""

    copies_classes = True

    def __init__(self, weights: Mapping[int, Array]) -> None:
        self.weights = weights
        self.why_it_may_differ = ""  # from the CPU's result, and still be right

    def change(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return copy_array(self.weights.get(id(value), value))
        is_random = isinstance(value, np.random.Generator | np.random.RandomState)
        if is_random or is_scipy_sparse(value) or is_table(value):
            return copy.deepcopy(value)
        return value

    def finish(self, function: Function, copies: Iterable[Any]) -> Function:
        return function


class TorchPort(Port):
    def __init__(self, weights: Mapping[int, Array], device: str | None) -> None:
        """With no `device`, each tensor stays where it is."""
        super().__init__(weights)
        self._device = device
        self._torch = sys.modules["torch"]
        self._on_host: set[int] = set()

    def change(self, value: Any) -> Any:
        torch, device = self._torch, self._device
        if isinstance(value, torch.Tensor):
            return self._tensor(value)
        if isinstance(value, torch.optim.Optimizer):
            self._on_host.update(map(id, steps_of(value)))
        scripted: Any = getattr(torch.jit, "ScriptModule", ())  # which holds its tensors in C++
        if isinstance(value, scripted):
            return self._scripted(value)
        if device and isinstance(value, torch.device):
            return torch.device(device)
        if device and isinstance(value, str) and value in ("cpu", "cuda", "cuda:0"):
            return device
        if device and isinstance(value, torch.Generator):
            self.why_it_may_differ = OTHER_NUMBERS if device != "cpu" else ""
            return torch.Generator(device).manual_seed(value.initial_seed())
        if device not in (None, "cpu") and id(value) in self._on_device:
            return self._on_device[id(value)]
        return super().change(value)

    def finish(self, function: Function, copies: Iterable[Any]) -> Function:
        for one in copies:
            if isinstance(one, self._torch.nn.RNNBase):
                one.flatten_parameters()
        return function

    def _scripted(self, model: Any) -> Any:
        with self._torch.no_grad():  # or the copy's weights would pass gradients to the user's
            new = copy.deepcopy(model).to(self._device)
        for copied, original in zip(new.parameters(), model.parameters(), strict=True):
            copied.requires_grad_(original.requires_grad)
        return new

    def _tensor(self, tensor: Any) -> Any:
        torch = self._torch
        device = "cpu" if id(tensor) in self._on_host else self._device or tensor.device
        if torch.nn.parameter.is_lazy(tensor):
            raise ValueError("the model has a lazy layer; call it once before the race")
        values = self.weights.get(id(tensor))
        new = (tensor.detach() if values is None else as_tensor(values)).to(device, copy=True)
        if isinstance(tensor, torch.nn.Parameter):
            new = torch.nn.Parameter(new, tensor.requires_grad)
        if tensor.is_leaf and tensor.grad is not None:
            new.grad = tensor.grad.to(device, new.dtype, copy=True)
        return new.requires_grad_(tensor.requires_grad)

    @cached_property
    def _on_device(self) -> dict[int, Any]:
        """PyTorch, with new tensors on the device. A default device would slow every operation."""
        torch = self._torch
        found: dict[int, Any] = {}

        def module_with(module: ModuleType, names: Iterable[str], **others: Any) -> ModuleType:
            new = found[id(module)] = ModuleType(module.__name__)
            made = {name: partial(getattr(module, name), device=self._device) for name in names}
            vars(new).update(vars(module) | made | others)
            found.update({id(vars(module)[name]): one for name, one in (made | others).items()})
            return new

        def manual_seed(seed: int) -> Any:
            self.why_it_may_differ = OTHER_NUMBERS
            return torch.manual_seed(seed)

        older = ("FloatTensor", "DoubleTensor", "LongTensor") if self._device == "cuda" else ()
        module_with(
            torch,
            MAKE_TENSORS,
            **{name: getattr(torch.cuda, name) for name in older if hasattr(torch.cuda, name)},
            fft=module_with(torch.fft, ("fftfreq", "rfftfreq")),
            from_numpy=partial(torch.as_tensor, device=self._device),
            manual_seed=manual_seed,
        )
        return found


def steps_of(optimizer: Any) -> Iterator[Any]:
    """Those that PyTorch counts on the host, as each would otherwise be a wait for the GPU."""
    for group in optimizer.param_groups:
        if not (group.get("capturable") or group.get("fused")):
            yield from (optimizer.state.get(one, {}).get("step") for one in group["params"])


class JaxPort(Port):
    copies_classes = False  # as JAX knows a tree by its class

    def __init__(self, weights: Mapping[int, Array], is_on_gpu: bool) -> None:
        super().__init__(weights)
        self._jax = sys.modules["jax"]
        self._device = self._jax.devices(None if is_on_gpu else "cpu")[0]

    def change(self, value: Any) -> Any:
        if isinstance(value, self._jax.Array):
            values = self.weights.get(id(value))
            return self._jax.device_put(value.copy() if values is None else values, self._device)
        return super().change(value)

    def finish(self, function: Function, copies: Iterable[Any]) -> Function:
        if self._device == self._jax.devices()[0]:
            return function

        def on_cpu(*arguments: Any) -> Any:
            with self._jax.default_device(self._device):
                return function(*arguments)

        return on_cpu


def for_inference(model: Any) -> Any:
    """Without gradients as under no_grad, which would cost microseconds in each call."""
    assert is_module(model)
    for parameter in model.parameters():
        parameter.requires_grad_(False)
    return model.eval()
