"""The eigenvalues and singular values of `sparsum.mpi`."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from sparsum import _eigen, _svd
from sparsum._distributed import DistributedMatrix, matrix_handle, ranks_in
from sparsum._eigen import EigenResult
from sparsum._ranks import together
from sparsum._solve import Operands
from sparsum._svd import SvdResult


def _eigenpairs(
    a: DistributedMatrix,
    mass: DistributedMatrix | None,
    preconditioner: Any,
    how: tuple[Any, ...],
    is_hermitian: bool,
) -> EigenResult:
    def work() -> Any:
        operands = Operands(None, preconditioner, borrow=True)
        other = None if mass is None else matrix_handle(mass)
        return matrix_handle(a).eigenpairs(other, _eigen.options_of(operands, *how), is_hermitian)

    return EigenResult(*_eigen.converted(together(ranks_in(a), work)))


def eigsh(
    a: DistributedMatrix,
    /,
    k: int = 6,
    *,
    which: str = "magnitude",
    near: float | None = None,
    mass: DistributedMatrix | None = None,
    preconditioner: Any = "auto",
    rtol: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
    dtype: DTypeLike | None = None,
) -> EigenResult:
    """Finds eigenpairs of a symmetric or Hermitian matrix, with the options of `sparsum.eigsh`.

    All ranks get the same values. Each gets its `local_rows` of the vectors. `preconditioner` is as
    in `mpi.solve`.
    """
    how = k, which, near, rtol, max_iterations, seed, dtype
    return _eigenpairs(a, mass, preconditioner, how, True)


def eigs(
    a: DistributedMatrix,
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
) -> EigenResult:
    """Finds eigenpairs of any square matrix, with the options of `sparsum.eigs`.

    All ranks get the same values. Each gets its `local_rows` of the vectors.
    """
    how = k, which, near, rtol, max_iterations, seed, dtype
    return _eigenpairs(a, None, preconditioner, how, False)


def svds(
    a: DistributedMatrix,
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
    """Finds the largest singular values, with the options of `sparsum.svds`.

    All ranks get the same values. Each gets its `local_rows` of u, and its `local_columns` of vt,
    of the means and of the scales.
    """
    how = k, center, scale, method, rtol, max_iterations, seed, dtype
    fields = together(ranks_in(a), lambda: matrix_handle(a).svds(_svd.options_of(*how)))
    return SvdResult(*_eigen.converted(fields))
