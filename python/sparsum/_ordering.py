"""Orderings and scalings that make a matrix easier to factorise."""

from __future__ import annotations

from typing import Any, NamedTuple

from sparsum import _core
from sparsum._array import dense_result
from sparsum._exchange import sparse_handle
from sparsum._types import choice


class Equilibration(NamedTuple):
    """The scales of the rows and of the columns that `equilibrate` returns."""

    row_scales: Any
    column_scales: Any


class DiagonalMatching(NamedTuple):
    """The result of `match_diagonal`.

    - `row_order` lists the rows of A in their new order.
    - `row_scales` and `column_scales` belong to the rows and columns of A. They give the matched
      entries the magnitude 1, and no entry a larger one. If they would be too large for the type,
      they are those of `equilibrate`.
    """

    row_order: Any
    row_scales: Any
    column_scales: Any


def ordering(a: Any, method: str, /) -> Any:
    """Returns an order of the rows and columns of a square matrix, as `permute` takes it.

    Only the pattern of A + Aᵀ counts. `method` is one of these:

    - "rcm" is reverse Cuthill-McKee, which draws the entries close to the diagonal.
    - "amd" is approximate minimum degree, which keeps the fill of a factorisation low.
    - "color" lists the rows colour by colour. No entry joins two rows of one colour.

    >>> sps.ordering(sps.diags([1.0, 1.0], [-1, 1], shape=(4, 4)), "color")
    array([0, 2, 1, 3])
    """
    return dense_result(_core.ordering(sparse_handle(a), choice("method", method, _core.Ordering)))


def equilibrate(a: Any, /) -> Equilibration:
    """Returns powers of two that bring the largest magnitude in each row and column near to one.

    The two scales of a symmetric matrix are equal. A row or a column of zeros gets the scale 1.

    >>> sps.equilibrate(16 * sps.identity(2)).row_scales
    array([0.25, 0.25])
    """
    return Equilibration(*map(dense_result, _core.equilibrate(sparse_handle(a))))


def match_diagonal(a: Any, /) -> DiagonalMatching:
    """Finds the order of the rows that gives the diagonal the largest product of magnitudes.

    It raises a ValueError if every order leaves a zero on the diagonal.

    >>> sps.match_diagonal(sps.SparseMatrix.from_dense([[0.0, 2.0], [3.0, 1.0]])).row_order
    array([1, 0])
    """
    return DiagonalMatching(*map(dense_result, _core.match_diagonal(sparse_handle(a))))
