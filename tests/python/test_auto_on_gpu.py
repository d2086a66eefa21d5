"""gpu="auto", the lines at fault, the fixes and the staged copies, on a real GPU."""

import inspect

import numpy as np
import pytest

import gpubench
from conftest import values
from gpu_races import verified_auto
from models import MODELS, labelled, model_and_maker, torch, training

pytestmark = pytest.mark.usefixtures("gpu")


def tried(result):
    """Those that were applied and verified, whatever they gained."""
    return [trial["fix"] for trial in result.to_dict()["gpubench"].get("fixes", [])]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("name", MODELS)
def test_a_model(name, dtype):
    model, make = model_and_maker(name, dtype)
    verified_auto(make, model, [1, 256])
    assert all(one.is_cpu for one in model.parameters())


def test_a_model_that_is_already_on_the_gpu():
    model, make = model_and_maker("mlp", torch.float32)
    verified_auto(lambda batch: make(batch).cuda(), model.cuda(), [16])
    assert all(one.is_cuda for one in model.parameters())


def test_a_training_step():
    verified_auto(labelled, training()[2], [2, 64])


def test_jax():
    jax = pytest.importorskip("jax")
    weights = jax.numpy.ones((64, 64))
    verified_auto(lambda n: jax.numpy.ones((n, 64)), jax.jit(lambda x: x @ weights), [16])


def test_the_line_of_a_wait():
    def polling(x):
        return sum(x[k].item() for k in range(50)) * x

    (wait,) = (
        one for one in verified_auto(torch.rand, polling, [100]).findings if one.kind == "waits"
    )
    assert (wait.line, wait.count) == (inspect.getsourcelines(polling)[1] + 1, 50)


@pytest.mark.parametrize("make", [torch.rand, values])
def test_a_graph_and_float32(make):
    def chain(x):
        for _ in range(10):
            x = x * 0.5 + 1
        return x

    result = verified_auto(make, chain, [1000], fixes=["graph", "float32"])
    assert tried(result) == ["graph", "float32"][: 1 + (make is values)]


def test_the_gpu_is_whole_after_a_capture_that_failed():
    def shy(x):
        if torch.cuda.is_current_stream_capturing():
            x.sum().item()
        return ((x + 1) * 2 + 3) * 4

    assert not tried(verified_auto(torch.rand, shy, [1000], fixes=["graph"]))
    assert torch.cuda.current_stream() == torch.cuda.default_stream()
    assert torch.rand(10, device="cuda").sum().item() > 0
    torch.cuda.empty_cache()
    assert tried(verified_auto(torch.rand, lambda x: (x + 1) * 2 + 3, [1000], fixes=["graph"])) == [
        "graph"
    ]


@pytest.mark.parametrize("library", ["torch", "cupy", "numba"])
def test_staged_copies_arrive_whole(library):
    pytest.importorskip(library)
    array = values(9_000_001)
    assert np.array_equal(gpubench.download(gpubench.upload(array, library)), array)


def test_staged_copies_keep_to_the_current_stream():
    tensor = torch.rand(20_000_000).bfloat16()
    with torch.cuda.stream(torch.cuda.Stream()):
        freed = torch.empty_like(tensor, device="cuda")
        torch.cuda._sleep(50_000_000)  # cycles
        freed.zero_()
        del freed  # whose memory the allocator now hands out, with that fill still to come
        on_gpu = gpubench.upload(tensor)
        torch.cuda._sleep(50_000_000)
        assert torch.equal(gpubench.download(on_gpu.mul_(2)), 2 * tensor)
