"""Converts value types, scalars and options from Python and NumPy to the library's forms."""

from __future__ import annotations

import enum
import math
import operator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core

_NUMBERS = (int, float, complex, np.number, np.bool_)
Choice = TypeVar("Choice", bound=enum.Enum)

# NumPy has no bfloat16, so a record with one field of that name stands in for it.
DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype([(name, "u2")] if name == "bfloat16" else name) for name in _core.type_names()
}


def type_name(dtype: DTypeLike) -> str:
    if isinstance(dtype, str) and dtype in DTYPES:
        return dtype
    given = np.dtype(dtype)
    name = "bfloat16" if given.names == ("bfloat16",) else given.name
    if name not in DTYPES:
        raise TypeError(f"Sparsum has no type {name}; it has {', '.join(DTYPES)}")
    return name


def optional_type_name(dtype: DTypeLike | None) -> str | None:
    return None if dtype is None else type_name(dtype)


def holding_type(dtype: np.dtype[Any]) -> str:
    """Returns the type in which Sparsum holds such data: its own, or int32 for narrow integers."""
    return "int32" if dtype.kind in "iu" and dtype.itemsize < 4 else type_name(dtype)


def is_number(x: object) -> bool:
    return isinstance(x, _NUMBERS) or (isinstance(x, np.ndarray) and x.ndim == 0)


def number(x: Any) -> Any:
    """Converts `x` to a Python number that the library can hold. Returns None for None."""
    if x is None or type(x) is float:
        return x
    if not is_number(x):
        raise TypeError(f"a number is needed, not {type(x).__name__}")
    if isinstance(x, np.generic | np.ndarray):
        x = x.item()
    return float(x) if isinstance(x, int) and not -(2**63) <= x < 2**63 else x


def integer(option: str, x: Any, *, bits: int = 64) -> int:
    """Returns `x` as an int, and checks that it fits in a signed integer of `bits` bits."""
    try:
        whole = operator.index(x)
    except TypeError:
        raise TypeError(f"{option} must be an integer, not {type(x).__name__}") from None
    if not (-1 << bits - 1) <= whole < (1 << bits - 1):
        raise ValueError(f"{option} must fit in {bits} bits, but is {whole}")
    return whole


def optional_integer(option: str, x: Any) -> int | None:
    return None if x is None else integer(option, x)


def real(option: str, x: Any) -> float:
    if not is_number(x) or isinstance(value := number(x), complex):
        raise TypeError(f"{option} must be a real number, not {type(x).__name__}")
    return float(value)


def optional_real(option: str, x: Any) -> float | None:
    return None if x is None else real(option, x)


def byte_count(option: str, limit: Any) -> int | None:
    """Converts a limit in bytes to an int. The limit may be a float, such as 1e9 or infinity."""
    if limit is None:
        return None
    if math.isnan(count := real(option, limit)):
        raise ValueError(f"{option} must be a number of bytes, not NaN")
    return int(max(min(count, 2**62), -(2**62)))


def pair(option: str, lengths: Any) -> tuple[int, int]:
    try:
        rows, cols = lengths
    except (TypeError, ValueError):
        raise TypeError(f"{option} must be a pair of integers, not {lengths!r}") from None
    return integer(f"{option}[0]", rows), integer(f"{option}[1]", cols)


def text(option: str, x: Any) -> str:
    if not isinstance(x, str):
        raise TypeError(f"{option} must be a string, not {type(x).__name__}")
    return x


def optional_text(option: str, x: Any) -> str | None:
    return None if x is None else text(option, x)


def choice(option: str, name: str, choices: type[Choice]) -> Choice:
    if text(option, name) not in choices.__members__:
        raise ValueError(f"{option} is one of {', '.join(choices.__members__)}, not {name!r}")
    return choices[name]
