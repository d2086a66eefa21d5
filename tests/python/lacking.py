"""Functions of 100 values that use what CuPy lacks."""

import numpy as np
from scipy import linalg, ndimage, stats
from scipy.spatial.distance import cdist, pdist, squareform


def positive(x):
    return np.eye(len(x)) + np.outer(x, x) / 1e4


LACKING = [
    lambda x: np.diag([1.0, 2.0, x.sum()]),
    lambda x: np.concatenate([[0.0], np.cumsum(x), [1, 2]]),
    lambda x: np.outer(x, [1, 2]) + np.cumsum([1.0, 2]),
    lambda x: ndimage.binary_opening(x > 10, iterations=2),
    lambda x: np.maximum.accumulate(x),
    lambda x: np.minimum.accumulate(x.reshape(4, 25), axis=1),
    lambda x: linalg.solve(positive(x), x, assume_a="pos", check_finite=False),
    lambda x: linalg.cho_solve(linalg.cho_factor(positive(x)), x),
    lambda x: linalg.cho_solve((linalg.cholesky(positive(x), lower=True), True), x),
    lambda x: cdist(x.reshape(25, 4), x[:40].reshape(10, 4)),
    lambda x: cdist(x[:60].reshape(15, 4), x[60:].reshape(10, 4), "cosine"),
    lambda x: squareform(pdist(x.reshape(20, 5), metric="cityblock")),
    lambda x: squareform(cdist(x.reshape(20, 5), x.reshape(20, 5), "chebyshev")),
    lambda x: stats.norm.cdf(x, 50, 20) + 2 * stats.norm.sf(x / 50) + stats.norm.ppf(x / 101, 3),
    lambda x: (stats.norm.pdf(x, loc=50, scale=20), stats.norm.logpdf(x, scale=x + 1)),
]
