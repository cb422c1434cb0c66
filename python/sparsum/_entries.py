"""An operator on each entry, and updates in place."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._algebra import Operator, operator_handle, optional_mask, optional_operator
from sparsum._exchange import is_sparse
from sparsum._operands import handle_of, handle_or_number, result_of, writable
from sparsum._types import is_number, optional_type_name
from sparsum._vector import SparseVector


def apply(
    x: Any,
    /,
    op: Operator | str,
    *,
    mask: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    """An operator on each entry `x`, at row `i` and column `j`. A vector is a column.

    >>> sps.apply(sps.identity(2), "x + 10 * i").toarray()
    array([[ 1.,  0.],
           [ 0., 11.]])
    """
    options = optional_mask(mask), optional_type_name(dtype), writable(out)
    mapped = _core.apply(handle_of(x), operator_handle(op), *options)
    return result_of(mapped, x, mask=mask, out=out)


def select(x: Any, /, predicate: Operator | str, *, mask: Any = None, out: Any = None) -> Any:
    """The entries for which the predicate holds. A dense vector gives a `SparseVector`.

    >>> sps.select([5, -2, 0, 9], "x >= 0 and i < 3").indices
    array([0, 2], dtype=int32)
    """
    kept = _core.select(
        handle_of(x), operator_handle(predicate), optional_mask(mask), writable(out)
    )
    return result_of(kept, x, mask=mask, out=out)


def assign(
    target: Any, source: Any, /, *, op: Operator | str | None = None, mask: Any = None
) -> None:
    """Writes a number, or the entries of something of the same shape, into `target`.

    With `op`, `x` is the old value and `y` the new. Where a sparse source has no entry the target
    stays, except that without `op` a `SparseVector` loses its own. A matrix cannot gain entries.

    >>> levels = np.full(3, -1)
    >>> sps.assign(levels, 4, mask=sps.SparseVector.from_coo([1], size=3))
    >>> levels
    array([-1,  4, -1])
    """
    options = optional_operator(op), optional_mask(mask)
    _core.assign(_target(target), handle_or_number(source), *options)


def accumulate(
    target: Any, source: Any, /, *, op: Operator | str = "plus", mask: Any = None
) -> SparseVector:
    """As `assign` on vectors, and returns the entries that are new or changed, as they now are.

    >>> distances = np.array([0.0, 5.0, 2.0])
    >>> fallen = sps.accumulate(distances, [1.0, 3.0, 2.0], op="min")
    >>> distances, fallen.indices
    (array([0., 3., 2.]), array([1], dtype=int32))
    """
    if is_sparse(target) or is_sparse(source) or is_number(source):
        raise TypeError("accumulate: it takes two vectors; assign takes matrices and numbers too")
    options = operator_handle(op), optional_mask(mask)
    return SparseVector(_core.accumulate(_target(target), handle_or_number(source), *options))


def _target(x: Any) -> Any:
    if x is None:
        raise TypeError("the target is an array, a sparse vector or a matrix, not None")
    return writable(x, "the target")
