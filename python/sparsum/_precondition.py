"""Preconditioners. Each class is a description, from which a solver builds the preconditioner."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._adapters import adapter_of
from sparsum._array import asarray, dense_handle, dense_out, dense_result
from sparsum._device import Device
from sparsum._exchange import on_own_pattern, sparse_handle
from sparsum._matrix import Shape
from sparsum._types import DTYPES, integer, optional_type_name, real, text


class BuiltPreconditioner:
    """An approximate inverse of the matrix `a`, which `M @ r` applies.

    The solvers of Sparsum, SciPy and CuPy all take it as their preconditioner. It stands for the
    values that it was built from, until `update`.

    - `description` is a description such as `IncompleteLu()`, or its specification as text.
    - `dtype` is the type to compute in. The default is the matrix's type, or float64 for integers.

    >>> M = sps.IncompleteCholesky().build(4 * sps.identity(2))
    >>> M @ np.array([1.0, 2.0])
    array([0.25, 0.5 ])
    """

    __slots__ = ("__weakref__", "_handle")
    __array_ufunc__ = None

    def __init__(self, description: Any, a: Any, /, *, dtype: DTypeLike | None = None) -> None:
        if isinstance(description, Description) and description.matrix is not None:
            a = description.matrix
        self._handle = _core.BuiltPreconditioner.make(
            named_handle(description),
            on_own_pattern(sparse_handle(a)),
            optional_type_name(dtype),
        )

    def __call__(self, r: Any, /, *, out: Any = None) -> Any:
        """Applies the inverse to a vector, or to each column of an array. `out` may be `r`."""
        return dense_result(self._handle.run(dense_handle(r), dense_out(out)), out)

    def __matmul__(self, r: Any) -> Any:
        return self(r)

    def matvec(self, r: Any, /) -> Any:
        """Returns M @ r as an array of the library that `r` is from. SciPy and CuPy call this."""
        given = asarray(r, device=self.device)
        if given.dtype.kind == "c" and self.dtype.kind != "c":
            return self.matvec(r.real) + 1j * self.matvec(r.imag)
        kind: type = type(r)
        return adapter_of(kind).own_array(asarray(self(given)))

    def update(self, a: Any, /) -> None:
        """Builds again from `a`, which has new values on the same pattern.

        Multigrid keeps its interpolation for as long as that suits the values.
        """
        self._handle.update(on_own_pattern(sparse_handle(a)))

    @property
    def device(self) -> Device:
        """The device that holds the preconditioner."""
        return Device(self._handle.device().name())

    @property
    def shape(self) -> Shape:
        """The numbers of rows and columns."""
        return self._handle.shape()

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type in which the preconditioner computes."""
        return DTYPES[self._handle.dtype()]

    @property
    def specification(self) -> str:
        """The name and the parameters of what was built, with the shift if it needed one."""
        return self._handle.specification()

    @property
    def shift(self) -> float:
        """The α for which A + α · diag(A) was factorised in place of A."""
        return self._handle.shift()

    @property
    def replaced_pivots(self) -> int:
        """The number of pivots that were too small, and were replaced."""
        return self._handle.replaced_pivots()

    @property
    def nnz(self) -> int:
        """The number of values that the factors hold, or the levels of multigrid."""
        return self._handle.nnz()

    @property
    def levels(self) -> list[tuple[int, int]]:
        """The rows and the entries of each level of multigrid. Other preconditioners have none."""
        return self._handle.levels()

    @property
    def hierarchy(self) -> str:
        """A table of the levels with their complexities, which `print` shows too."""
        return self._handle.hierarchy()

    def __str__(self) -> str:
        return self.hierarchy or repr(self)

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<{self.specification} of {rows}x{cols} {self.dtype} on {self.device}>"


class Description:
    """The base of the descriptions, which are dataclasses whose fields are their parameters."""

    _name: ClassVar[str]
    matrix: Any

    def _specification(self) -> str:
        checks: dict[Any, Any] = {"int": integer, "float": real, "str": text}
        settings = [
            f"{field.name}={checks[field.type](field.name, getattr(self, field.name))}"
            for field in dataclasses.fields(self)  # type: ignore[arg-type]
            if field.type in checks
        ]
        return f"{self._name}:{','.join(settings)}"

    def build(self, a: Any, /, *, dtype: DTypeLike | None = None) -> BuiltPreconditioner:
        """Builds the preconditioner of `a`, for your own use or for another library's solver."""
        return BuiltPreconditioner(self, a, dtype=dtype)


def named_handle(description: Any, matrix: _core.Matrix | None = None) -> _core.NamedPreconditioner:
    """Returns the C++ side's form of a description, or of a specification."""
    if not isinstance(description, Description):
        return _core.NamedPreconditioner.make(text("description", description), matrix, None, None)
    arrays = [getattr(description, name, None) for name in ("near_null", "coordinates")]
    return _core.NamedPreconditioner.make(
        description._specification(),
        matrix,
        *(None if array is None else dense_handle(array) for array in arrays),
    )


@dataclass(frozen=True)
class Jacobi(Description):
    """A preconditioner that inverts the diagonal, or the square blocks along the diagonal.

    - `block_size` is the number of rows in each block.
    - `matrix` supplies the diagonal. The default is the solver's operator, which must then be a
      matrix or a plan.
    """

    _name = "jacobi"
    block_size: int = 1
    matrix: Any = None


@dataclass(frozen=True, kw_only=True)
class IncompleteLu(Description):
    """An incomplete LU factorisation, for any square matrix.

    By default it is ILU(0), which keeps the pattern of A and is computed on the device. A
    `drop_tolerance` or a `fill` selects the threshold form, which is stronger and is computed on
    the host.

    - `drop_tolerance` is the size below which the factors drop entries, in a matrix whose largest
      entries are scaled to one. Beside a `fill`, zero stands for 1e-4.
    - `fill` limits the factors to so many times the entries of A. Beside a `drop_tolerance`, zero
      stands for 10.
    - `ordering` is "natural", "rcm", "amd" or "color". "auto" is the natural order for ILU(0), and
      AMD otherwise.
    - `matching` says whether to apply `match_diagonal` first: "yes" or "no". With "auto", the
      threshold form always does, and ILU(0) does if the diagonal has a zero.
    - `matrix` is the matrix to factorise. The default is the solver's operator.

    >>> A = sps.generate("poisson:4")
    >>> sps.solve(A, np.ones(64), preconditioner=sps.IncompleteLu(fill=5)).preconditioner
    'incomplete_lu:fill=5'
    """

    _name = "incomplete_lu"
    drop_tolerance: float = 0
    fill: float = 0
    ordering: str = "auto"
    matching: str = "auto"
    matrix: Any = None


@dataclass(frozen=True, kw_only=True)
class IncompleteCholesky(Description):
    """IC(0), for a Hermitian definite matrix of either sign.

    If the factorisation breaks down, it is repeated on A + α · diag(A), where α doubles from 0.001.
    The result of a solve names that shift in its `preconditioner`.

    - `shift` is the first α to try.
    - `ordering` is "natural", "rcm", "amd" or "color".
    - `matrix` is the matrix to factorise. The default is the solver's operator.
    """

    _name = "incomplete_cholesky"
    shift: float = 0
    ordering: str = "natural"
    matrix: Any = None


@dataclass(frozen=True, kw_only=True)
class Fsai(Description):
    """The factorised sparse approximate inverse, for a Hermitian definite matrix of either sign.

    It is applied by two products, so it suits a GPU, and it cannot break down.

    - `power` selects the pattern. The factor has the lower pattern of this power of A, cut to the
      32 largest entries of each row.
    - `matrix` is the matrix to invert. The default is the solver's operator.
    """

    _name = "fsai"
    power: int = 1
    matrix: Any = None


@dataclass(frozen=True, kw_only=True)
class Chebyshev(Description):
    """A Chebyshev polynomial in D⁻¹ A, for a Hermitian definite matrix of either sign.

    It does not save products, but it saves the inner products and waits between them.

    - `degree` is one more than the number of products in an application.
    - `matrix` is the matrix to invert. The default is the solver's operator.
    """

    _name = "chebyshev"
    degree: int = 4
    matrix: Any = None


@dataclass(frozen=True, kw_only=True)
class Multigrid(Description):
    """One V-cycle of algebraic multigrid, for diffusion, elasticity and graph Laplacians.

    Its number of iterations hardly grows with the size of the mesh. Every "auto" and every zero
    leaves a choice to the library.

    - `coarsening` is "aggregation" for smoothed aggregation, or "classical". By default, a level on
      which convection dominates gets "classical", unless there are blocks or near-null vectors.
    - `block_size` is the number of consecutive unknowns of a node, which stay in one aggregate.
    - `near_null` has columns that A maps nearly to zero. The default is a constant in each unknown
      of a node.
    - `coordinates` has a row of 2 or 3 coordinates for each node, for elasticity. The motions of a
      rigid body then become the near-null vectors.
    - `strength` is the share of the largest entry in a row that an entry must exceed to count for
      coarsening.
    - `smoother` is "chebyshev" or "jacobi".
    - `sweeps` is the number of the smoother's sweeps before and after each coarse correction.
    - `max_coarse` is the most rows of the level that is solved exactly.
    - `precision` is "auto", which stores the levels in single precision if that is safe, or "full".
    - `matrix` is the matrix to coarsen. The default is the solver's operator.

    >>> M = sps.Multigrid().build(sps.generate("poisson:16"))
    >>> M.levels[0]
    (4096, 27136)
    >>> sps.solve(sps.generate("poisson:16"), np.ones(4096), preconditioner=M).iterations < 15
    True
    """

    _name = "multigrid"
    coarsening: str = "auto"
    block_size: int = 0
    near_null: Any = None
    coordinates: Any = None
    strength: float = 0
    smoother: str = "auto"
    sweeps: int = 0
    max_coarse: int = 0
    precision: str = "auto"
    matrix: Any = None


@dataclass(frozen=True, kw_only=True)
class CompleteLu(Description):
    """The complete factorisation of the direct solver, on the host.

    It is LDLᴴ where that is stable, and otherwise LU. A singular matrix gets a tiny shift.

    - `shift` is the first α for which A + α · diag(A) is tried.
    - `memory_limit` refuses factors that are estimated to need more bytes, before they are
      computed. Zero stands for half of the host's memory that Sparsum does not use yet.
    - `matrix` is the matrix to factorise. The default is the solver's operator.
    """

    _name = "complete_lu"
    shift: float = 0
    memory_limit: int = 0
    matrix: Any = None
