"""Python's arithmetic operators, which either give NumPy's and SciPy's result or raise an error.

The functions that the operators call follow Sparsum's own rules, which define every case.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sparsum import _arithmetic, _comparisons
from sparsum._array import Array, dense_handle
from sparsum._entries import apply
from sparsum._exchange import sparse_handle
from sparsum._matrix import SparseMatrix
from sparsum._operands import has_pattern
from sparsum._reductions import reduce
from sparsum._types import holding_type, is_number, number

_NUMPY = (np.generic, np.ndarray)
# NumPy computes these powers of reals without `pow`, and so do we.
_SHORTCUTS = {2: "square", 0.5: "sqrt", -1: "inverse"}


def _operand(x: Any) -> Any:
    """Returns `x` as a number, or as an object whose `dtype` is a NumPy type or None."""
    if is_number(x) or isinstance(getattr(x, "dtype", ""), np.dtype | None):
        return x
    return SparseMatrix(sparse_handle(x)) if has_pattern(x) else Array(dense_handle(x))


def _common_type(*operands: Any) -> np.dtype[Any]:
    """Returns the promoted type. Operands without values are ignored, and the fallback is int64."""
    typed = [x if is_number(x) else x.dtype for x in operands]
    counted = [x for x in typed if x is not None]
    has_array = any(isinstance(x, np.dtype) for x in counted)
    return np.result_type(*counted) if has_array else np.result_type(np.int64, *counted)


def widened(a: Any, b: Any) -> str | None:
    """Returns the type to compute in if an operand is a NumPy scalar, whose width affects it."""
    if (isinstance(a, _NUMPY) and a.ndim == 0) or (isinstance(b, _NUMPY) and b.ndim == 0):
        return holding_type(_common_type(a, b))
    return None


def _comparable(x: Any, other: Any) -> Any:
    """Replaces a Python integer that the other operand's type cannot hold with an infinity."""
    if type(x) is not int or 0 <= x < 2**31:
        return x
    if (dtype := _common_type(other)).kind not in "iu":
        return x
    limits = np.iinfo(dtype)
    return x if limits.min <= x <= limits.max else np.inf if x > 0 else -np.inf


def compare(a: Any, relation: str, b: Any) -> Any:
    a, b = _comparable(a, b), _comparable(b, a)
    if dtype := widened(a, b):
        a, b = (x if is_number(x) else _operand(x).astype(dtype, copy=False) for x in (a, b))
    return _comparisons.compare(a, relation, b)


def add(a: Any, b: Any) -> Any:
    return _arithmetic.add(a, b, dtype=widened(a, b))


def multiply(a: Any, b: Any) -> Any:
    return _arithmetic.multiply(a, b, dtype=widened(a, b))


def divide(a: Any, b: Any) -> Any:
    dtype = widened(a, b)
    return _arithmetic.divide(a, b, dtype=dtype if dtype and np.dtype(dtype).kind in "fc" else None)


def negative(x: Any) -> Any:
    if x.dtype == np.bool_:
        raise TypeError("bools have no negative; convert them with astype")
    return apply(x, "negate")


def subtract(a: Any, b: Any, out: Any = None) -> Any:
    a, b = _operand(a), _operand(b)
    common = _common_type(a, b)
    if common == np.bool_:
        raise TypeError('bools have no difference; use add with op="xor", or convert them')
    dtype = widened(a, b) if out is None else None
    if not has_pattern(a) and not has_pattern(b):
        return _arithmetic.add(a, b, op="minus", dtype=dtype, out=out)
    if common.kind == "c" and not is_number(b):
        # A factor of -1 would turn a complex infinity into NaN.
        return _arithmetic.add(a, apply(b, "negate", dtype=common), dtype=dtype, out=out)
    minus_one = 2**32 - 1 if common == np.uint32 else -1
    return _arithmetic.add(a, b, beta=minus_one, dtype=dtype, out=out)


def power(a: Any, exponent: Any) -> Any:
    if has_pattern(a) and not is_number(exponent):
        raise TypeError(f"power: the exponent must be a number, not {type(exponent).__name__}")
    if has_pattern(a) and exponent == 0:
        raise ValueError("power: an exponent of 0 would fill the sparse operand")
    if has_pattern(exponent):
        raise TypeError("power: the exponent is sparse; use its to_dense()")
    exponent = _operand(exponent)
    if _common_type(a, exponent).kind in "iu":
        least = number(exponent) if is_number(exponent) else reduce(exponent, op="min").item()
        if least < 0:
            raise ValueError("power: integers have no negative powers; convert them with astype")
    if type(exponent) in (int, float) and exponent in _SHORTCUTS and _common_type(a).kind == "f":
        return apply(a, _SHORTCUTS[exponent])
    return _arithmetic.multiply(a, exponent, op="pow", dtype=widened(a, exponent))
