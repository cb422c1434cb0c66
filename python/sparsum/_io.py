"""Matrices and graphs from files and from generators."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from sparsum import _core
from sparsum._device import DeviceLike
from sparsum._errors import FileError, MissingFileError
from sparsum._matrix import SparseMatrix
from sparsum._types import choice


@contextlib.contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Makes the error about a missing file a `FileNotFoundError` too."""
    try:
        yield Path(path)
    except FileError as error:
        if os.path.lexists(path):
            raise
        raise MissingFileError(errno.ENOENT, str(error)) from None


def read(path: str | os.PathLike[str], *, device: DeviceLike = "cpu") -> SparseMatrix:
    """Reads a Matrix Market file or an edge list, plain or compressed. Repeated entries add up."""
    with _reading(path) as file:
        return SparseMatrix(_core.read(file)).to(device)


@overload
def read_graph(
    path: str | os.PathLike[str],
    *,
    undirected: bool = ...,
    relabel: Literal[False] = ...,
    combine: str = ...,
    device: DeviceLike = ...,
) -> SparseMatrix: ...


@overload
def read_graph(
    path: str | os.PathLike[str],
    *,
    undirected: bool = ...,
    relabel: Literal[True],
    combine: str = ...,
    device: DeviceLike = ...,
) -> tuple[SparseMatrix, NDArray[Any]]: ...


def read_graph(
    path: str | os.PathLike[str],
    *,
    undirected: bool = False,
    relabel: bool = False,
    combine: str = "min",
    device: DeviceLike = "cpu",
) -> SparseMatrix | tuple[SparseMatrix, NDArray[Any]]:
    """Reads what `read` does as a graph: a square matrix whose entry (i, j) is the edge i → j.

    With `undirected`, each edge goes both ways. The weights of a repeated edge `combine` by "min",
    "max", "plus", "first" or "last".

    With `relabel`, ids may be any numbers or names, and the result is `(A, ids)`. Vertex i is
    `ids[i]`, in an ascending NumPy array of int64, uint64 or `str` objects. Bytes that are not
    UTF-8 are kept as in file names, by "surrogateescape".
    """
    op = choice("combine", combine, _core.Combine)
    with _reading(path) as file:
        handle, ids = _core.read_graph(file, bool(undirected), bool(relabel), op)
    A = SparseMatrix(handle).to(device)
    if isinstance(ids, list):
        ids = np.array([name.decode(errors="surrogateescape") for name in ids], dtype=object)
    return (A, np.asarray(ids)) if relabel else A


def generate(specification: str, *, device: DeviceLike = "cpu") -> SparseMatrix:
    """A float64 test matrix, the same on every machine.

    >>> sps.generate("stencil7:10")
    <SparseMatrix 1,000 x 1,000 with 6,400 entries, float64, CSR, on cpu>
    """
    return SparseMatrix(_core.generate(specification)).to(device)
