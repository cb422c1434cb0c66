"""The functions of `scipy.sparse.linalg` whose answers do not depend on the method.

An argument that steers or limits ARPACK's iteration leaves the call to SciPy.
"""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
from scipy.sparse import issparse

import sparsum as sps
from sparsum.scipy._operands import Stored, is_finite, require

_ENDS = {"LM": "magnitude", "LA": "largest", "SA": "smallest"}


def _matrix(a: Any, dtype: Any) -> sps.SparseMatrix:
    stored = Stored(a if a.format in ("csr", "csc") else a.tocsr(), dtype)
    require(is_finite(stored.values), "values that are not finite")
    matrix = sps.SparseMatrix(stored.summed())
    return matrix.T if a.format == "csc" else matrix


def _require_free_start(v0: Any, length: int, rng: Any) -> None:
    """Sparsum has starting vectors of its own, and draws nothing from the program's generator."""
    is_seed = rng is None or (isinstance(rng, numbers.Integral) and int(rng) >= 0)
    if v0 is None:
        require(is_seed, "a generator")
        return
    require(is_seed or isinstance(rng, np.random.Generator | np.random.RandomState), "a generator")
    is_vector = isinstance(v0, np.ndarray) and v0.shape == (length,) and v0.dtype.kind == "f"
    require(is_vector and v0.any() and np.isfinite(v0).all(), "the starting vector")


def _is_count(k: Any) -> bool:
    return isinstance(k, numbers.Integral) and not isinstance(k, bool)


def _tolerance(tol: Any, dtype: Any) -> float:
    """SciPy's default of zero asks for the precision of the type."""
    require(isinstance(tol, numbers.Real) and 0 <= float(tol) < 1, "the tolerance")
    return max(float(tol), 16 * float(np.finfo(dtype).eps))


def eigsh(
    A: Any,
    k: Any = 6,
    M: Any = None,
    sigma: Any = None,
    which: Any = "LM",
    v0: Any = None,
    ncv: Any = None,
    maxiter: Any = None,
    tol: Any = 0,
    return_eigenvectors: Any = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: Any = "normal",
    rng: Any = None,
) -> Any:
    require(issparse(A) and (M is None or issparse(M)), "not a sparse matrix")
    require(A.dtype.kind == "f" and (M is None or M.dtype == A.dtype), "the type")
    steering = ncv, maxiter, Minv, OPinv
    require(all(each is None for each in steering) and mode == "normal", "options of ARPACK")
    require(_is_count(k) and 0 < k < A.shape[0], "k")
    _require_free_start(v0, A.shape[0], rng)
    a, mass = _matrix(A, A.dtype), None if M is None else _matrix(M, A.dtype)
    options: Any = {"k": int(k), "mass": mass, "rtol": _tolerance(tol, A.dtype)}

    if sigma is None and which != "SM":
        require(which in _ENDS, "which")
        found = sps.eigsh(a, which=_ENDS[which], **options)
        values = found.values
    else:
        # With a shift at or beyond one end of the spectrum, the nearest values are at that end.
        require(sigma is None or (which == "LM" and isinstance(sigma, numbers.Real)), "which")
        shift, diagonal = float(sigma or 0), np.asarray(a.diagonal())
        side = 1 if shift <= 0 <= diagonal.min() else -1
        require(side == 1 or diagonal.max() <= 0 <= shift, "a shift within the spectrum")
        found = sps.eigsh(a if side == 1 else -a, which="smallest", **options)
        beyond = found.values - side * shift
        require(-beyond[0] <= beyond[-1], "a shift within the spectrum")
        rounding = np.finfo(A.dtype).eps * np.abs(diagonal).max()
        require(sigma is None or beyond[0] > rounding, "a shift at an eigenvalue")
        values = side * found.values
    require(found.converged, "Sparsum did not converge")

    values = values.astype(A.dtype)
    if sigma is None and not return_eigenvectors:
        wanted_first = (
            values[np.argsort(np.abs(values), kind="stable")] if which == "SM" else values
        )
        return wanted_first[::-1].copy()  # ARPACK then gives the most wanted value last.
    order = np.argsort(values, kind="stable")
    if not return_eigenvectors:
        return values[order]
    return values[order], np.ascontiguousarray(np.asarray(found.vectors)[:, order])


def svds(
    A: Any,
    k: Any = 6,
    ncv: Any = None,
    tol: Any = 0,
    which: Any = "LM",
    v0: Any = None,
    maxiter: Any = None,
    return_singular_vectors: Any = True,
    solver: Any = "arpack",
    rng: Any = None,
    options: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    require(issparse(A), "not a sparse matrix")
    require(A.dtype.kind in "fc", "the type")
    steering = ncv, maxiter, options
    require(all(each is None for each in steering) and solver == "arpack", "options of the solver")
    require(which == "LM", "which")
    require(_is_count(k) and 0 < k < min(A.shape) - 1, "k")
    require(return_singular_vectors in (True, False, "u", "vh"), "return_singular_vectors")
    require(rng is None or random_state is None, "a generator")
    _require_free_start(v0, min(A.shape), random_state if rng is None else rng)
    _tolerance(tol, A.dtype)
    found = sps.svds(_matrix(A, A.dtype), int(k), rtol=_tolerance(tol**2, A.dtype))
    require(found.converged, "Sparsum did not converge")
    accuracy = max(tol, np.finfo(A.dtype).eps ** 0.5)
    require((found.residuals <= accuracy * found.values).all(), "values near the rounding")
    values = found.values[::-1].astype(np.finfo(A.dtype).dtype)
    if not return_singular_vectors:
        return values
    u = None if return_singular_vectors == "vh" else np.asarray(found.u)[:, ::-1].copy()
    vh = None if return_singular_vectors == "u" else np.asarray(found.vt)[::-1].copy()
    return u, values, vh


def solve_triangular(
    A: Any,
    b: Any,
    lower: Any = True,
    overwrite_A: Any = False,
    overwrite_b: Any = False,
    unit_diagonal: Any = False,
) -> Any:
    require(issparse(A) and A.format in ("csr", "csc"), "the format")
    require(type(b) is np.ndarray and b.ndim in (1, 2) and b.size > 0, "the right-hand side")
    require(A.dtype.kind in "fc" and b.dtype.kind in "fci", "the type")
    dtype = np.promote_types(A.dtype, b.dtype)
    a = _matrix(A, dtype)
    # What SciPy makes of entries in the other triangle is not defined.
    other = sps.triu(a, offset=1) if lower else sps.tril(a, offset=-1)
    require(other.nnz == 0, "entries in both triangles")
    x = sps.solve_triangular(
        a, b.astype(dtype, copy=False), lower=bool(lower), unit_diagonal=bool(unit_diagonal)
    )
    require(np.isfinite(x).all(), "values that are not finite")  # NumPy may warn of them.
    return np.asfortranarray(x)
