"""Solvers for A x = b, and for least squares."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._adapters import operator_adapter
from sparsum._array import Array, asarray, dense_handle, dense_out, dense_result
from sparsum._entries import assign
from sparsum._exchange import is_sparse, sparse_handle
from sparsum._matrix import SparseMatrix
from sparsum._plans import SpmvPlan
from sparsum._precondition import BuiltPreconditioner, Description, named_handle
from sparsum._precondition import Jacobi as Jacobi  # Pickles of format 1 look for it here.
from sparsum._sources import Source
from sparsum._types import (
    choice,
    integer,
    optional_integer,
    optional_real,
    optional_type_name,
    real,
)

Callback = Callable[[int, float], bool | None]
_AS_BEFORE: Any = object()


@dataclass(frozen=True, eq=False)
class SolveResult:
    """The result of a solve. As a bool, the result is True if the solve converged.

    - `x` is the solution. If the solve did not converge, x is the best iterate that it found.
    - `converged` is True if the tolerance was met.
    - `reason` says why the solve ended: "converged", "iteration_limit", "stagnation", "breakdown",
      "indefinite", "not_finite", "callback" or "inconsistent".
    - `iterations` is the number of iterations that ran.
    - `residual` is ‖b − A x‖, computed from this x.
    - `backward_error` is ‖W (b − A x)‖ / (‖x‖ + ‖W b‖), where W divides each row by the sum of its
      magnitudes in A.
    - `method` is the method that gave x.
    - `preconditioner` is the specification of that method's preconditioner, with any shift that it
      needed. It is "none" if there was none, and "given" for an operator of yours.
    - `history` is a NumPy array. It has ‖b − A x‖ for the guess, and then the method's estimate of
      that after each iteration.
    - `message` says after a failure what was tried, and what to try. Otherwise it is empty.
    - `hierarchy` is the table of levels, if the preconditioner is multigrid. Otherwise it is empty.

    If b has several columns, the solve has converged once each of them has. `iterations` and
    `backward_error` are then the largest of any column, and residuals are Frobenius norms.
    """

    x: Any
    converged: bool
    reason: str
    iterations: int
    residual: float
    backward_error: float = 0.0
    method: str = "cg"
    preconditioner: str = "none"
    history: Any = field(default=(), repr=False)
    message: str = ""
    hierarchy: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return self.converged


class _Function:
    """Wraps a function on vectors, or a LinearOperator, in the form that the C++ side calls."""

    def __init__(self, role: str, function: Any) -> None:
        self._role = role
        self._function = getattr(function, "matvec", function)
        if not callable(self._function):
            raise TypeError(
                f"{role} must be a sparse matrix, a plan, a function or a LinearOperator, "
                f"not {type(function).__name__}"
            )
        self._adapter = operator_adapter(type(function))

    def __call__(self, x: _core.Array, y: _core.Array) -> None:
        target = Array(y)
        image = asarray(self._adapter.apply(self._function, Array(x)))
        if image.shape != target.shape or image.device != target.device:
            raise ValueError(f"{self._role} was given {target!r}, and returned {image!r}")
        if image.dtype.kind == "c" and target.dtype.kind != "c":
            raise TypeError(f"{self._role} returned {image.dtype}; give the solver a complex dtype")
        assign(target, image)


class Operands:
    """The C++ side's handles on an operator and a preconditioner.

    The C++ side gets only weak references to functions, because Python's garbage collector cannot
    see the references that C++ holds.
    """

    def __init__(self, a: Any, preconditioner: Any, *, borrow: bool) -> None:
        self._borrow = borrow
        self._functions: list[_Function] = []
        self._sources: list[Source] = []
        self._plans: list[SpmvPlan] = []
        self.given = a
        self.preconditioner: Any = None
        if isinstance(preconditioner, str) and preconditioner in ("auto", "none"):
            self.preconditioner = named_handle(preconditioner)
        elif isinstance(preconditioner, str):
            self.preconditioner = self._named(preconditioner, None)
        elif isinstance(preconditioner, Description):
            self.preconditioner = self._named(preconditioner, preconditioner.matrix)
        elif isinstance(preconditioner, BuiltPreconditioner):
            self.preconditioner = preconditioner._handle
        elif isinstance(preconditioner, type):
            raise TypeError(f"the preconditioner is a class; write {preconditioner.__name__}()")
        elif preconditioner is not None:
            self.preconditioner = self.handle("the preconditioner", preconditioner)

    @functools.cached_property
    def a(self) -> Any:
        return self.handle("the operator", self.given)

    def have_changed(self) -> bool:
        """Returns True if another library changed a matrix in a way that C++ cannot detect."""
        for plan in self._plans:
            plan._current()
        return any(source.has_changed() for source in self._sources)

    def _named(self, description: str | Description, source: Any) -> _core.NamedPreconditioner:
        if source is None and isinstance(self.given, SpmvPlan):
            source = self.given._source.matrix
        matrix = None if source is None else self._matrix(source)
        return named_handle(description, matrix)

    def _matrix(self, x: Any) -> _core.Matrix:
        if self._borrow:
            return sparse_handle(x)
        self._sources.append(Source(x, compares_indices=True))
        return self._sources[-1].handle

    def handle(self, role: str, x: Any) -> Any:
        if isinstance(x, SpmvPlan):
            self._plans.append(x)
            return x._current()
        if is_sparse(x):
            return self._matrix(x)
        self._functions.append(_Function(role, x))
        return weakref.proxy(self._functions[-1])

    def options(
        self, method: str, restart: int | None, dtype: DTypeLike | None
    ) -> _core.SolverOptions:
        return _core.SolverOptions.make(
            choice("method", method, _core.SolverMethod),
            self.preconditioner,
            optional_integer("restart", restart),
            optional_type_name(dtype),
        )


def stated_type(a: Any) -> Any:
    """Returns a LinearOperator's real or complex type. The C++ side sees only a bare function."""
    is_foreign = hasattr(a, "matvec") and not isinstance(a, SparseMatrix | SpmvPlan)
    dtype = getattr(a, "dtype", None) if is_foreign else None
    return dtype if dtype is not None and np.dtype(dtype).kind in "fc" else None


def options_of(
    rtol: float | None,
    atol: float,
    max_iterations: int | None,
    guess: Any,
    callback: Callback | None,
    callback_interval: int,
    out: Any,
) -> _core.SolveOptions:
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be a function, not {type(callback).__name__}")

    def goes_on(iterations: int, residual: float) -> bool:
        assert callback is not None
        answer = callback(iterations, residual)
        return not isinstance(answer, bool | np.bool_) or bool(answer)

    return _core.SolveOptions.make(
        optional_real("rtol", rtol),
        real("atol", atol),
        optional_integer("max_iterations", max_iterations),
        None if guess is None else dense_handle(guess),
        None if callback is None else goes_on,
        integer("callback_interval", callback_interval),
        dense_out(out),
    )


def solve(
    a: Any,
    b: Any,
    /,
    *,
    method: str = "auto",
    preconditioner: Any = "auto",
    restart: int | None = None,
    dtype: DTypeLike | None = None,
    rtol: float | None = None,
    atol: float = 0,
    max_iterations: int | None = None,
    guess: Any = None,
    callback: Callback | None = None,
    callback_interval: int = 1,
    out: Any = None,
) -> SolveResult:
    """Solves A x = b, and returns a `SolveResult`.

    By default the solver chooses the method and the preconditioner. It starts with what is likely
    to be quickest, and moves on to something stronger if progress is too slow.

    The solve converges once ‖b − A x‖ ≤ max(rtol · ‖b‖, atol). The test with `rtol` must also hold
    when each row is divided by the sum of its magnitudes, so that a few huge rows cannot hide the
    others. A failure to converge raises no error, so check the result.

    - `a` is a sparse matrix, an `SpmvPlan`, a LinearOperator, or a function that returns A x.
    - `b` is a vector, or has one column for each right-hand side.
    - `method` is "auto", "cg", "minres", "bicgstab", "gmres", "fgmres" or "direct". CG needs a
      Hermitian definite A, and MINRES a Hermitian one.
    - `preconditioner` is "auto", None, a description such as `IncompleteLu()`, a specification such
      as "jacobi:block_size=3", or any operator that approximates the inverse of A. "auto" stands
      for None if you name a method, or if A is not a matrix.
    - `restart` is the number of iterations after which GMRES restarts. The default is 30.
    - `dtype` is the type to compute in. By default, the types of A and b are promoted.
    - `rtol` is the relative tolerance. The default is 1e-8. In single precision, the default is
      1e-5, or as near to that as rounding allows.
    - `atol` is the absolute tolerance.
    - `max_iterations` limits the iterations. By default, each method that is tried may take ten
      times the number of rows.
    - `guess` is the starting vector, which is zero by default. It is not modified unless it is also
      `out`.
    - `callback(iterations, residual)` receives the method's estimate of the residual every
      `callback_interval` iterations. It can end the solve by returning False.
    - `out` is an existing array that receives x.

    >>> A = sps.generate("poisson:4")
    >>> result = sps.solve(A, A @ np.ones(64))
    >>> result.converged, result.reason, np.allclose(result.x, 1)
    (True, 'converged', True)
    """
    right = Array(dense_handle(b))
    if dtype is None and (stated := stated_type(a)) is not None:
        dtype = np.result_type(stated, right.dtype)
    operands = Operands(a, preconditioner, borrow=True)
    fields = _core.solve(
        operands.a,
        right._handle,
        operands.options(method, restart, dtype),
        options_of(rtol, atol, max_iterations, guess, callback, callback_interval, out),
    )
    return result_of(dense_result(fields[0], out), fields)


def result_of(x: Any, fields: tuple[Any, ...]) -> SolveResult:
    """Returns the result that has this x, and the C++ side's other fields."""
    *facts, history, message, hierarchy = fields[1:]
    facts += [dense_result(history), message, hierarchy]
    return SolveResult(x, *facts)


def lstsq(
    a: Any,
    b: Any,
    /,
    *,
    damp: float = 0.0,
    dtype: DTypeLike | None = None,
    rtol: float | None = None,
    atol: float = 0,
    max_iterations: int | None = None,
    guess: Any = None,
    callback: Callback | None = None,
    callback_interval: int = 1,
    out: Any = None,
) -> SolveResult:
    """Finds the x that minimises ‖b − A x‖² + damp² ‖x‖² by LSMR, and returns a `SolveResult`.

    `a` is a sparse matrix of any shape and rank. The other arguments are those of `solve`. The
    solve has also converged once the residual is orthogonal to the columns of A: the cosines of the
    angles between them must have a norm of at most `rtol`. The default `max_iterations` is ten
    times the shorter side of A, and at least 10,000.

    >>> A = sps.SparseMatrix.from_dense([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    >>> sps.lstsq(A, [1.0, 3.0, 2.0]).x.round(6)
    array([1.5, 0.5])
    """
    fields = _core.lstsq(
        sparse_handle(a),
        dense_handle(b),
        real("damp", damp),
        optional_type_name(dtype),
        options_of(rtol, atol, max_iterations, guess, callback, callback_interval, out),
    )
    return result_of(dense_result(fields[0], out), fields)


class Solver:
    """A solver for many systems A x = b with the same operator. Call it with each b.

    The solver keeps its work vectors, its preconditioner and its plan of the matrix between solves.
    An automatic choice begins with the method and the preconditioner that last converged.
    The arguments of the constructor and of each call are those of `solve`. The default `dtype` is
    the type of A, or of the first b if A is a function.

    The solver picks up changes that you or another library make to the matrix's values. After a
    Sparsum operation overwrites the values, the solver refuses to run until you call `update`.

    >>> solver = sps.Solver(2 * sps.identity(2), preconditioner="jacobi")
    >>> solver([2.0, 4.0]).x
    array([1., 2.])
    >>> solver.update(4 * sps.identity(2))
    >>> solver([2.0, 4.0]).x
    array([0.5, 1. ])
    """

    __slots__ = ("__weakref__", "_handle", "_operands", "_preconditioner")

    def __init__(
        self,
        a: Any,
        /,
        *,
        method: str = "auto",
        preconditioner: Any = "auto",
        restart: int | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self._preconditioner = preconditioner
        self._operands = Operands(a, preconditioner, borrow=False)
        how = self._operands.options(method, restart, stated_type(a) if dtype is None else dtype)
        self._handle = _core.Solver.make(self._operands.a, how)

    def __call__(
        self,
        b: Any,
        /,
        *,
        rtol: float | None = None,
        atol: float = 0,
        max_iterations: int | None = None,
        guess: Any = None,
        callback: Callback | None = None,
        callback_interval: int = 1,
        out: Any = None,
    ) -> SolveResult:
        """Solves A x = b, with the options of `solve`, and returns a `SolveResult`."""
        options = options_of(rtol, atol, max_iterations, guess, callback, callback_interval, out)
        if self._operands.have_changed():
            self.update(self._operands.given)
        fields = self._handle.run(dense_handle(b), options)
        if callback is not None and self._operands.have_changed():
            raise ValueError("Solver: the callback has changed the matrix during the solve")
        return result_of(dense_result(fields[0], out), fields)

    def update(self, a: Any, /, *, preconditioner: Any = _AS_BEFORE) -> None:
        """Replaces the operator with `a`, and rebuilds the preconditioner.

        If the old and the new operator are both matrices, they must have the same pattern.
        `preconditioner` replaces the current preconditioner if it is given.
        """
        if preconditioner is _AS_BEFORE:
            preconditioner = self._preconditioner
        operands = Operands(a, preconditioner, borrow=False)
        self._handle.update(operands.a, operands.preconditioner)
        self._operands, self._preconditioner = operands, preconditioner
