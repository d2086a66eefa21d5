"""gpu="auto" for NumPy and SciPy code, on a real GPU."""

import numpy as np
import pytest
import scipy.integrate
import scipy.interpolate
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.sparse
import scipy.spatial
import scipy.stats

from conftest import values
from gpu_races import verified_auto
from lacking import LACKING

pytest.importorskip("cupy")
pytestmark = pytest.mark.usefixtures("gpu")


def image(order):
    return values(order * order).reshape(order, order)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.exp(a - a.max(1, keepdims=True)) / np.prod(a.shape),
        lambda a: np.fft.irfft2(np.fft.rfft2(a) * np.ones(1)),
        lambda a: scipy.ndimage.gaussian_filter(a, 2),
        lambda a: scipy.signal.convolve2d(a, [[1.0, 2], [3, 4]]),
        lambda a: scipy.sparse.csr_matrix(a) @ a[0],
    ],
)
def test_numpy_and_scipy(function):
    verified_auto(image, function, [16, 512])


@pytest.mark.parametrize(
    "function",
    [
        *LACKING,
        lambda x: (x.reshape(50, 2) * [1, 2]) @ [0.3, 0.7],
        lambda x: x * np.kaiser(100, 8.6),
        lambda x: scipy.linalg.solve_banded((1, 2), np.stack([x, 1 - x, 400 + x, -x]), x),
        lambda x: scipy.spatial.KDTree(x.reshape(50, 2)).query(x[1:9].reshape(4, 2), workers=-1),
        lambda x: scipy.interpolate.CubicSpline(np.arange(25.0), x.reshape(4, 25), axis=1)(
            x[:9] / 5
        ),
        lambda x: scipy.interpolate.griddata(
            (x[:30], x[30:60]), x[60:90], (x[90:95], x[95:]), "nearest"
        ),
        lambda x: scipy.stats.skew(x),
        lambda x: scipy.stats.ttest_ind(x[:50], x[50:], equal_var=False).pvalue,
        lambda x: scipy.stats.pearsonr(x[:50], x[50:]).pvalue,
        lambda x: scipy.signal.find_peaks(x, height=0.5 * x.max())[0],
        lambda x: np.histogram2d(x, x, bins=[np.arange(0.0, 101, 10), [0, 50, 100]])[0],
        lambda x: scipy.integrate.cumulative_trapezoid(x),
    ],
)
def test_what_cupy_lacks(function):
    verified_auto(values, function, [100], fixes=False)
