"""Linear systems, whose gradients come from the adjoint system."""

from __future__ import annotations

from typing import Any

import torch

import sparsum as sps
from sparsum.torch._library import Tensor, define
from sparsum.torch._matrix import Matrix
from sparsum.torch._operands import node_axis
from sparsum.torch._products import sddmm
from sparsum.torch._tables import indices_in


def _is_exact(result: sps.SolveResult, a: sps.SparseMatrix, b: Tensor, x: Tensor) -> bool:
    """Whether only rounding keeps the residual above the tolerance. On a singular system a huge x
    has a small backward error too, so each column's residual must still be small."""
    if result.reason != "stagnation" or result.backward_error > 4 * torch.finfo(b.dtype).eps:
        return False
    residual = b - sps.matmul(a, x, out=torch.empty_like(x))
    return bool((residual.norm(dim=0) <= 1e-6 * b.norm(dim=0)).all())


def _run(
    table: Tensor, flipped: bool, values: Tensor, b: Tensor, rtol: float | None, *methods: str
) -> Tensor:
    x = b.new_empty(b.shape)
    if x.numel() == 0:
        return x
    order = len(b)
    rows, columns = indices_in(table, flipped, order, order)
    a = sps.SparseMatrix.from_coo(rows, columns, values.detach(), shape=(order, order))
    method, preconditioner = methods
    options: dict[str, Any] = {"method": method, "preconditioner": preconditioner, "out": x}
    result = sps.solve(a, b.detach(), rtol=rtol, **options)
    if not result.converged and not (rtol is None and _is_exact(result, a, b.detach(), x)):
        raise torch.linalg.LinAlgError(f"solve: {result.message}")
    if rtol is None and x.real.dtype == torch.float64:
        # Differences of solutions need more digits, where the condition number leaves any.
        sps.solve(
            a,
            b.detach(),
            rtol=1e-13,
            guess=x.clone(),
            max_iterations=2 * result.iterations + 10,
            **options,
        )
    return x


def _save(ctx: Any, inputs: Any, output: Tensor) -> None:
    table, ctx.flipped, values, _, *ctx.options = inputs
    ctx.save_for_backward(table, values, output)


def _backward(ctx: Any, g: Tensor) -> Any:
    table, values, x = ctx.saved_tensors
    of_b = _solve(table, not ctx.flipped, values.conj(), g, *ctx.options)
    of_values = None
    if ctx.needs_input_grad[2]:
        pattern = Matrix(table, (x.shape[0], x.shape[0]), ctx.flipped, None)
        with torch.autocast(x.device.type, enabled=False):
            of_values = sddmm(pattern, -of_b, x.conj()).values
    return None, None, of_values, of_b, None, None, None


_solve = define(
    "solve(Tensor table, bool flipped, Tensor values, Tensor b, float? rtol, str method,"
    " str preconditioner) -> Tensor",
    _run,
    lambda table, flipped, values, b, *_: b.new_empty(b.shape),
    _save,
    _backward,
    waits=True,
)


def solve(
    a: Matrix,
    b: Tensor,
    /,
    *,
    method: str = "auto",
    preconditioner: str = "auto",
    rtol: float | None = None,
    dim: int | None = None,
) -> Tensor:
    """Solves A x = b with `sparsum.solve`, and returns x. The gradient solves with the adjoint.

    A solve that does not converge raises `torch.linalg.LinAlgError`. The call waits for the device.

    - `b` is a vector, has a column for each right-hand side, or has a batch. `dim` is as in `spmm`.
    - `method` and `preconditioner` are names that `sparsum.solve` takes.
    - `rtol` is the relative residual to reach. By default it is 1e-5 in single precision. In double
      precision it is 1e-8, after which the solver goes on towards 1e-13 for a while. The default
      also accepts up to 1e-6 where rounding allows no smaller residual.
    """
    axis = node_axis("b", a, b, 0, dim)
    values = a._values_or_ones(b.dtype)
    if a.shape[0] != a.shape[1] or values.ndim > 1:
        raise ValueError(f"solve needs a square matrix whose values have no heads, not {a!r}")
    dtype = torch.promote_types(torch.promote_types(values.dtype, b.dtype), torch.float32)
    b = b.movedim(axis, 0)
    columns = b.flatten(1) if b.ndim > 2 else b
    x = _solve(
        a._table, a._flipped, values.to(dtype), columns.to(dtype), rtol, method, preconditioner
    )
    return x.view(b.shape).movedim(0, axis)
