"""Mistakes in GPU code. Some show only as a race, which needs the GPU to itself."""

import pytest

STRAY = "queues work on another stream"


@pytest.mark.parametrize(
    ("mistake", "size", "message"),
    [
        ("wrong", 1000, "in 'y', element 17 is 19, expected 18"),
        ("unwritten", 1000, "232 of the 1000 elements of 'y' were never written, from element 768"),
        ("overrun", 1000, "wrote past the end of 'y': to element 1000"),
        ("launch", 1000, "launching a kernel; it needs at least one block"),
        ("default-stream", 1000, STRAY),
        ("default-stream-then-wait", 10**7, STRAY),
        ("own-stream", 1000, STRAY),
        ("unjoined", 1000, "never joins it"),
    ],
)
def test_a_mistake_gets_its_message(on_gpu, mistake, size, message):
    selection = [f"--filter=^{mistake}$", f"--sizes={size}", "--quick"]
    run = on_gpu("mistakes").json(*selection, status=1)
    (failure,) = run["gpubench"]["failed"]
    assert message in failure["reason"]
    assert [row["variant"] for row in run["benchmarks"]] == ["serial"]


def test_a_bad_address_costs_only_its_own_point(on_gpu):
    run = on_gpu("mistakes").json("--filter=illegal", "--sizes=10..1e4", "--quick", status=1)
    assert {row["size"] for row in run["benchmarks"] if row["variant"] == "cuda"} == {
        10,
        1000,
        10**4,
    }
    assert sum(row["variant"] == "serial" for row in run["benchmarks"]) == 4
    (failure,) = run["gpubench"]["failed"]
    assert "bad address" in failure["reason"]
    assert not run["gpubench"]["interrupted"]


def test_joining_and_waiting_are_no_mistakes(on_gpu):
    rows = on_gpu("mistakes").rows("--filter=^(joined|waiting)$", "--variants=cuda")
    assert {row["workload"] for row in rows} == {"joined", "waiting"}
