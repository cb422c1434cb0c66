"""A few eigenvalues, with their vectors."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import dense_result
from sparsum._device import DeviceLike, device_handle
from sparsum._solve import Operands, stated_type
from sparsum._types import (
    choice,
    integer,
    number,
    optional_integer,
    optional_real,
    optional_type_name,
)


@dataclass(frozen=True, eq=False)
class EigenResult:
    """The result of `eigsh` or `eigs`. As a bool, the result is True if it has converged.

    - `values` is a NumPy array, with the most wanted value first. It is real for `eigsh`, and
      complex for `eigs`. A repeated value appears as often as it is repeated.
    - `vectors` has a column for each value, on the device of A. Each column has length one, or
      xᴴ M x = 1 with a mass matrix. Its largest element is real and positive.
    - `residuals` is a NumPy array of ‖A x − λ M x‖, computed from these vectors.
    - `converged` is True if every pair has met the tolerance.
    - `iterations` counts the products with a block of vectors.
    - `method` names the method that was chosen, such as "lanczos" or "lobpcg".
    - `preconditioner` is as in `SolveResult`.
    - `message` says after a failure what to try. Otherwise it is empty.
    """

    values: Any
    vectors: Any = field(repr=False)
    residuals: Any
    converged: bool
    iterations: int
    method: str
    preconditioner: str
    message: str

    def __bool__(self) -> bool:
        return self.converged


def converted(fields: tuple[Any, ...]) -> list[Any]:
    """Converts the arrays among the fields of a result of the C++ side."""
    return [dense_result(x) if isinstance(x, _core.Array) else x for x in fields]


def options_of(
    operands: Operands,
    k: int,
    which: str,
    near: complex | None,
    rtol: float | None,
    max_iterations: int | None,
    seed: int,
    dtype: DTypeLike | None,
    mass: Any = None,
    size: int | None = None,
    device: DeviceLike | None = None,
) -> _core.EigenOptions:
    a = operands.given
    stated = [kind for x in (a, mass) if (kind := stated_type(x)) is not None]
    if dtype is None and stated:
        own = [x.dtype for x in (a, mass) if getattr(x, "dtype", None) is not None]
        dtype = np.result_type(*stated, *own)
    if size is None and hasattr(a, "matvec") and hasattr(a, "shape"):
        size, columns = a.shape
        if size != columns:
            raise ValueError(f"A must be square, not {size} x {columns}")
    if device is None:
        is_cupy = any(base.__module__.startswith("cupyx.") for base in type(a).__mro__)
        device = "cuda" if is_cupy else "cpu"
    return _core.EigenOptions.make(
        integer("k", k),
        choice("which", which, _core.Which),
        number(near),
        None if mass is None else operands.handle("the mass matrix", mass),
        operands.preconditioner,
        optional_real("rtol", rtol),
        optional_integer("max_iterations", max_iterations),
        integer("seed", seed),
        optional_type_name(dtype),
        optional_integer("size", size),
        device_handle(device),
    )


def eigsh(
    a: Any,
    /,
    k: int = 6,
    *,
    which: str = "magnitude",
    near: float | None = None,
    mass: Any = None,
    preconditioner: Any = "auto",
    rtol: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
    dtype: DTypeLike | None = None,
    size: int | None = None,
    device: DeviceLike | None = None,
) -> EigenResult:
    """Finds `k` eigenpairs of a symmetric or Hermitian matrix, and returns an `EigenResult`.

    A matrix that is not symmetric is an error. A failure to converge is not, so check the result.

    - `a` is a sparse matrix, an `SpmvPlan`, a LinearOperator, or a function that returns A x.
    - `k` is the number of values, up to the order of A.
    - `which` is "magnitude" for the values of the largest magnitude, "largest" or "smallest".
    - `near` asks for the values nearest to this number instead. It may be an eigenvalue.
    - `mass` is the positive definite M of the problem A x = λ M x, in any form that A may have.
    - `preconditioner` is as in `solve`. For the smallest values it approximates the inverse of A,
      and must be positive definite. "auto" is then multigrid, or complete factors if those are
      cheap. With `near`, it serves the solves with the shifted matrix.
    - `rtol` is the tolerance. A pair has converged once ‖A x − λ M x‖ ≤ rtol ‖λ M x‖, or once
      that is at the level of rounding. The default is 1e-8, or 1e-5 in single precision.
    - `max_iterations` limits the iterations. The default is ten times the order of A, and at least
      20,000. A very low limit is exceeded until the method has k vectors.
    - `seed` picks the starting vectors.
    - `dtype` is the type to compute in. The default is that of A and M, or else float64.
    - `size` and `device` describe the vectors of a function. A LinearOperator needs neither.

    >>> e = sps.eigsh(sps.generate("poisson:10"), k=4, which="smallest")
    >>> e.converged, e.values.round(4), e.vectors.shape
    (True, array([0.243 , 0.4795, 0.4795, 0.4795]), (1000, 4))
    """
    operands = Operands(a, preconditioner, borrow=True)
    how = k, which, near, rtol, max_iterations, seed, dtype, mass, size, device
    return EigenResult(*converted(_core.eigenpairs(operands.a, options_of(operands, *how), True)))


def eigs(
    a: Any,
    /,
    k: int = 6,
    *,
    which: str = "magnitude",
    near: complex | None = None,
    preconditioner: Any = "auto",
    rtol: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
    dtype: DTypeLike | None = None,
    size: int | None = None,
    device: DeviceLike | None = None,
) -> EigenResult:
    """Finds `k` eigenpairs of any square matrix, and returns an `EigenResult` that is complex.

    The arguments are those of `eigsh`, with these differences:

    - `which` compares real parts if it is "largest" or "smallest".
    - `near` may be complex.
    - `preconditioner` is only for `near`.

    >>> sps.eigs(sps.SparseMatrix.from_dense([[0.0, -2.0], [2.0, 0.0]]), k=2).values.imag.round(12)
    array([ 2., -2.])
    """
    operands = Operands(a, preconditioner, borrow=True)
    how = k, which, near, rtol, max_iterations, seed, dtype, None, size, device
    return EigenResult(*converted(_core.eigenpairs(operands.a, options_of(operands, *how), False)))
