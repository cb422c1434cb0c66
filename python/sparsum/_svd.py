"""A few singular values with their vectors, and principal component analysis."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import Array, asarray
from sparsum._eigen import converted
from sparsum._exchange import sparse_handle
from sparsum._types import choice, integer, optional_integer, optional_real, optional_type_name


@dataclass(frozen=True, eq=False)
class SvdResult:
    """The result of `svds`. As a bool, the result is True if it has converged.

    u @ diag(values) @ vt approximates A, after any centring and scaling. The arrays with an element
    for each value are NumPy's. The others are on the device of A.

    - `u` has k orthonormal columns.
    - `values` has the singular values, from the largest down.
    - `vt` has k orthonormal rows. The largest element of each is real and positive.
    - `residuals` has the larger of ‖A v − σ u‖ and ‖Aᴴ u − σ v‖, computed from these vectors.
    - `converged` is True if every triplet has met the tolerance.
    - `iterations` counts the products of Aᴴ A with a block of vectors.
    - `method` names the method that was used, such as "lanczos".
    - `message` says after a failure what to try. Otherwise it is empty.
    - `mean` has the columns' means. `explained_variance` has σ² / (rows − 1) for each component,
      and `explained_variance_ratio` its share of the total variance. Without `center`, these three
      are None.
    - `scale` has the columns' divisors, or is None.
    """

    u: Any = field(repr=False)
    values: Any
    vt: Any = field(repr=False)
    residuals: Any
    converged: bool
    iterations: int
    method: str
    message: str
    mean: Any = field(repr=False)
    explained_variance: Any
    explained_variance_ratio: Any
    scale: Any = field(repr=False)

    def __bool__(self) -> bool:
        return self.converged

    @property
    def scores(self) -> Any:
        """The coordinates of each row of A along the components, which are u times the values."""
        is_ours = isinstance(self.u, Array)
        return self.u * (asarray(self.values, device=self.u.device) if is_ours else self.values)


def options_of(
    k: int,
    center: bool,
    scale: bool,
    method: str,
    rtol: float | None,
    max_iterations: int | None,
    seed: int,
    dtype: DTypeLike | None,
) -> _core.SvdOptions:
    for name, flag in ("center", center), ("scale", scale):
        if not isinstance(flag, int | np.bool_):
            raise TypeError(f"{name} must be True or False, not {type(flag).__name__}")
    return _core.SvdOptions.make(
        integer("k", k),
        bool(center),
        bool(scale),
        choice("method", method, _core.SvdMethod),
        optional_real("rtol", rtol),
        optional_integer("max_iterations", max_iterations),
        integer("seed", seed),
        optional_type_name(dtype),
    )


def svds(
    a: Any,
    /,
    k: int = 6,
    *,
    center: bool = False,
    scale: bool = False,
    method: str = "lanczos",
    rtol: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
    dtype: DTypeLike | None = None,
) -> SvdResult:
    """Finds the `k` largest singular values of a sparse matrix, and returns an `SvdResult`.

    A failure to converge raises no error, so check the result.

    - `a` has any shape, and `k` is at most its shorter side.
    - `center=True` subtracts each column's mean, without making A dense. The result is then a
      principal component analysis, with a sample in each row.
    - `scale=True` divides each column by its standard deviation, which has rows − 1 degrees of
      freedom. Without `center`, the mean counts as zero. A constant column is not divided.
    - `method` is "lanczos", which iterates until it meets the tolerance, or "randomized", which
      takes a fixed number of power steps. That is accurate only if the values fall quickly.
    - `rtol` is the tolerance. A triplet has converged once its residual is at most rtol · σ, or
      within 100 roundings of ‖A‖. The default is 1e-8, or 1e-5 in single precision.
    - `max_iterations` limits the iterations, as in `eigsh`. For "randomized" it is the number of
      power steps, by default 7.
    - `seed` picks the starting vectors.
    - `dtype` is the type to compute in. The default is that of A, or float64 for integers.

    >>> X = sps.SparseMatrix.from_dense([[1, 0], [3, 0], [5, 0], [3, 2]])
    >>> s = sps.svds(X, k=2, center=True)
    >>> s.explained_variance.round(4), s.mean
    (array([2.6667, 1.    ]), array([3. , 0.5]))
    """
    options = options_of(k, center, scale, method, rtol, max_iterations, seed, dtype)
    return SvdResult(*converted(_core.svds(sparse_handle(a), options)))
