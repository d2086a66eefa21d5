"""For tests on a real GPU."""

import numpy as np

from conftest import quick_race, reasons, rows_of


def uniform(*shape, dtype="f4"):
    return np.random.default_rng(0).random(shape).astype(dtype)


def raced(make, cpu, gpu, arrays, sizes, **keywords):
    return quick_race(
        make, {"cpu": cpu}, {"gpu": gpu}, arrays=arrays, sizes=sizes, max_time=30, **keywords
    )


def require_verified(result, sizes, variant="gpu"):
    assert not reasons(result), result.answer
    rows = rows_of(result, variant)
    assert sorted({row["size"] for row in rows if row["verified"]}) == sizes, result.answer


def verified_auto(make, function, sizes, **keywords):
    result = quick_race(make, function, "auto", sizes=sizes, max_time=30, **keywords)
    assert result.ok, result.answer
    require_verified(result, sizes, "auto")
    return result
