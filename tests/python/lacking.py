"""Functions of 100 values that use what CuPy lacks."""

import numpy as np
from scipy import cluster, fft, linalg, ndimage, spatial, stats
from scipy.spatial.distance import cdist, pdist, squareform


def positive(x):
    return np.eye(len(x)) + np.outer(x, x) / 1e4


def holed(x):
    return np.where(x > 80, np.nan, x).reshape(4, 25)


def unsigned(values, vectors):
    return values, abs(vectors)


LACKING = [
    lambda x: np.eye(x.argmax() + 1) * sum(x[k] for k in range(x.argmin() % 3)) + round(x.max(), 2),
    lambda x: np.array([[x[0], -x[1]], [x[1], 0]]),
    lambda x: (np.mean([x, x * x], axis=0), np.lexsort((x, x // 10))),
    lambda x: (np.maximum.reduce([x, 100 - x]), np.logical_or.accumulate(x > 90)),
    lambda x: np.divide(1, x, out=np.zeros_like(x), where=x > 50),
    lambda x: np.select([x < 30, x < 60], [1, 2 * x], default=x),
    lambda x: (np.argsort(x // 10, kind="mergesort"), np.interp(0.5, np.sort(x), x)),
    lambda x: [x * w(100) for w in (np.hanning, np.hamming, np.blackman, np.bartlett)],
    lambda x: np.fft.rfft(x, fft.next_fast_len(301)),
    lambda x: linalg.solve_toeplitz(np.append(1e4, x[1:]), x),
    lambda x: (pdist(x.reshape(10, 10), "correlation"), cluster.vq.vq(x[:, None], x[:4, None] + 1)),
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
    lambda x: (stats.t.sf(x / 20, 5), stats.t.cdf(-x, df=x + 1), stats.t.pdf(x, 3, 50, 20)),
    lambda x: (stats.chi2.sf(x - 9, 30), stats.chi2.cdf(x, df=40), stats.chi2.pdf(x - 9, 7)),
    lambda x: (stats.gamma.pdf(x, 2, scale=9), stats.gamma.cdf(x, a=3, loc=9, scale=9)),
    lambda x: (stats.poisson.pmf(x.astype(int) - 9, 40), stats.poisson.logpmf(3, x + 1)),
    lambda x: stats.multivariate_normal.logpdf(x.reshape(25, 4), x[:4], cov=positive(x[:4])),
    lambda x: x * np.geomspace(1e-3, 10, len(x)) + np.geomspace(x.min() + 1, x.max(), len(x)),
    lambda x: np.block([[positive(x), x[:, None]], [x[None], np.zeros((1, 1))]]),
    lambda x: (np.insert(x, 0, 0), np.insert(x, -1, x[:3]), np.insert(x.reshape(4, 25), 1, 7, 1)),
    lambda x: (np.nanpercentile(holed(x), [5, 50], axis=1), np.nanquantile(holed(x), 0.3)),
    lambda x: np.polyder(x[:6], 2) + np.polynomial.polynomial.polyfit(x / 50, x * x + x**3, 3),
    lambda x: linalg.eigh(positive(x[:9]), np.diag(x[:9] + 1), eigvals_only=True),
    lambda x: unsigned(*linalg.eigh(np.diag(x[:9]), positive(x[:9]), subset_by_index=[1, 3])),
    lambda x: linalg.eigh_tridiagonal(x, x[1:], select="i", select_range=(0, 4))[0],
    lambda x: abs(linalg.qr(x.reshape(25, 4), mode="economic")[1]),
    lambda x: linalg.svdvals(np.linalg.multi_dot([x.reshape(4, 25), x.reshape(25, 4)])),
    lambda x: linalg.orthogonal_procrustes(x[:48].reshape(16, 3), x[52:].reshape(16, 3)),
    lambda x: spatial.distance_matrix(x.reshape(25, 4), x[:40].reshape(10, 4)),
]
