"""Linear algebra: CuPy has most of it, but under NumPy's names and with NumPy's arguments."""

import operator
from functools import partial, reduce
from importlib import import_module
from typing import Any

from gpubench.porting.converting import without_hints
from gpubench.porting.cupy_modules import cupy, cupy_scipy
from gpubench.porting.ports import Function


def of_cupy(name: str, *arguments: Any, **keywords: Any) -> Any:
    return getattr(import_module("cupy.linalg"), name)(*arguments, **without_hints(keywords))


def cholesky(a: Any, lower: bool = False, **hints: bool) -> Any:
    """SciPy's gives the upper factor by default, and CuPy's the lower."""
    factor = of_cupy("cholesky", a)
    return factor if lower else factor.T.conj()


def cho_factor(a: Any, lower: bool = False, **hints: bool) -> tuple[Any, bool]:
    return cholesky(a, lower), lower


def cho_solve(c_and_lower: tuple[Any, bool], b: Any, **hints: bool) -> Any:
    factor, lower = c_and_lower
    solve = partial(cupy_scipy("linalg").solve_triangular, factor, lower=lower)
    return solve(solve(b), trans="C") if lower else solve(solve(b, trans="C"))


def eigh(
    a: Any,
    b: Any = None,
    *,
    eigvals_only: bool = False,
    subset_by_index: Any = None,
    **keywords: Any,
) -> Any:
    """With b = L L', the problem a x = w b x is the plain one for inv(L) a inv(L')."""
    first, last = (0, a.shape[-1] - 1) if subset_by_index is None else subset_by_index
    kept = slice(first, last + 1)
    if b is not None:
        solve = partial(cupy_scipy("linalg").solve_triangular, cholesky(b, True), lower=True)
        a = solve(solve(a).T.conj())
    if eigvals_only:
        return of_cupy("eigvalsh", a, **keywords)[..., kept]
    values, vectors = (one[..., kept] for one in of_cupy("eigh", a, **keywords))
    return values, vectors if b is None else solve(vectors, trans="C")


def eigh_tridiagonal(d: Any, e: Any, eigvals_only: bool = False, **keywords: Any) -> Any:
    """CuPy has only the dense solver."""
    if keywords.get("select") == "i":
        del keywords["select"]
        keywords["subset_by_index"] = keywords.pop("select_range")
    dense = cupy().diag(d) + cupy().diag(e, 1) + cupy().diag(e, -1)
    return eigh(dense, eigvals_only=eigvals_only, **keywords)


def qr(a: Any, mode: str = "full", **keywords: Any) -> Any:
    return of_cupy("qr", a, {"full": "complete", "economic": "reduced"}[mode], **keywords)


def svdvals(a: Any, **hints: bool) -> Any:
    return of_cupy("svd", a, compute_uv=False)


def orthogonal_procrustes(a: Any, b: Any, **hints: bool) -> tuple[Any, Any]:
    left, values, right = of_cupy("svd", a.T.conj() @ b)
    return left @ right, values.sum()


def solve_toeplitz(c_or_cr: Any, b: Any, **hints: bool) -> Any:
    sides = c_or_cr if isinstance(c_or_cr, tuple) else (c_or_cr,)
    return of_cupy("solve", cupy_scipy("linalg").toeplitz(*sides), b)


def solve_banded(l_and_u: tuple[int, int], ab: Any, b: Any, **hints: bool) -> Any:
    """The rows of `ab` are laid out as a sparse matrix's diagonals are."""
    offsets = cupy().arange(l_and_u[1], -l_and_u[0] - 1, -1)
    matrix = cupy_scipy("sparse").dia_matrix((ab, offsets), shape=(len(b), len(b)))
    return cupy_scipy("sparse.linalg").spsolve(matrix.tocsr(), b)


GAPS: dict[str, Function] = {
    **{
        f"scipy.linalg.{name}": partial(of_cupy, name)
        for name in ("det", "eig", "eigvals", "inv", "lstsq", "norm", "pinv", "solve", "svd")
    },
    **{
        f"scipy.linalg.{one.__name__}": one
        for one in (
            *(cholesky, cho_factor, cho_solve, eigh, eigh_tridiagonal),
            *(qr, svdvals, orthogonal_procrustes, solve_toeplitz, solve_banded),
        )
    },
    "scipy.linalg.eigvalsh": partial(eigh, eigvals_only=True),
    "numpy.linalg.svdvals": svdvals,
    "numpy.linalg.multi_dot": partial(reduce, operator.matmul),
}
