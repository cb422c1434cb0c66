"""Files and generators."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

import numpy as np
from numpy.typing import NDArray

from sparsum import _core
from sparsum._array import dense_handle, dense_result
from sparsum._device import DeviceLike, device_handle
from sparsum._errors import FileError, MissingFileError
from sparsum._exchange import is_sparse, sparse_handle
from sparsum._matrix import SparseMatrix
from sparsum._types import byte_count, choice, optional_text, text

if TYPE_CHECKING:
    from typing_extensions import Unpack


@contextlib.contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Makes the error about a missing file a `FileNotFoundError` too."""
    try:
        yield Path(path)
    except FileError as error:
        if os.path.lexists(path):
            raise
        raise MissingFileError(errno.ENOENT, str(error)) from None


class FileOptions(TypedDict, total=False):
    format: str | None
    member: str | None
    layout: str | None
    size_limit: float | None
    decimal: str | None


def _file_options(options: FileOptions) -> _core.ReadOptions:
    known = list(FileOptions.__annotations__)
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"there is no option {unknown[0]!r}; a file's are {', '.join(known)}")
    decimal = options.get("decimal")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal is a point or a comma, not {decimal!r}")
    return _core.ReadOptions(
        optional_text("format", options.get("format")),
        optional_text("member", options.get("member")),
        optional_text("layout", options.get("layout")),
        byte_count("size_limit", options.get("size_limit")),
        decimal,
    )


def read(
    path: str | os.PathLike[str], /, *, device: DeviceLike = "cpu", **options: Unpack[FileOptions]
) -> SparseMatrix:
    """Reads a matrix, perhaps compressed or in an archive. Repeated entries add up.

    The formats are Matrix Market, edge lists, SciPy's .npz, NumPy's .npy, Kokkos Kernels' .bin and
    Rutherford-Boeing. The options are seldom needed:

    - `format` stands for the end of the file's name, such as "bin".
    - `member` is the file to take out of an archive.
    - `layout` gives the types in a .bin file whose size fits several.
    - `size_limit` is the most bytes to unpack; by default, half of the memory.
    - `decimal` is "." or ",", for text whose values, such as 1,234, do not show which.
    """
    with _reading(path) as file:
        return SparseMatrix(_core.read(file, _file_options(options))).to(device)


def read_array(
    path: str | os.PathLike[str], /, *, device: DeviceLike = "cpu", **options: Unpack[FileOptions]
) -> Any:
    """As `read`, but gives a dense array, and takes plain text as columns of numbers."""
    with _reading(path) as file:
        handle = _core.read_array(file, _file_options(options))
    return dense_result(handle.to(device_handle(device)), None)


def write(
    path: str | os.PathLike[str],
    x: Any,
    /,
    *,
    format: str | None = None,
    symmetry: str = "general",
    layout: str | None = None,
) -> None:
    """Writes any library's sparse matrix or dense array, whole or not at all.

    The end of the name, or `format` in its place, chooses among .mtx, .npz, .npy, .bin, .csv, .tsv
    and .txt, with any compression, as in "A.mtx.gz". Matrix Market holds one triangle if `symmetry`
    is "symmetric", "skew" or "hermitian". `layout` is "csr", "csc" or "coo" for .npz, and gives the
    types of a .bin file.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sps.write(f"{folder}/A.mtx.gz", scipy.sparse.eye_array(2) / 10)
    ...     sps.read(f"{folder}/A.mtx.gz").values
    array([0.1, 0.1])
    """
    _core.write(
        Path(path),
        sparse_handle(x) if is_sparse(x) else dense_handle(x),
        optional_text("format", format),
        choice("symmetry", symmetry, _core.Symmetry),
        optional_text("layout", layout),
    )


@overload
def read_graph(
    path: str | os.PathLike[str],
    /,
    *,
    undirected: bool = ...,
    relabel: Literal[False] = ...,
    combine: str = ...,
    device: DeviceLike = ...,
    **options: Unpack[FileOptions],
) -> SparseMatrix: ...


@overload
def read_graph(
    path: str | os.PathLike[str],
    /,
    *,
    undirected: bool = ...,
    relabel: Literal[True],
    combine: str = ...,
    device: DeviceLike = ...,
    **options: Unpack[FileOptions],
) -> tuple[SparseMatrix, NDArray[Any]]: ...


def read_graph(
    path: str | os.PathLike[str],
    /,
    *,
    undirected: bool = False,
    relabel: bool = False,
    combine: str = "min",
    device: DeviceLike = "cpu",
    **options: Unpack[FileOptions],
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
        handle, ids = _core.read_graph(
            file, bool(undirected), bool(relabel), op, _file_options(options)
        )
    A = SparseMatrix(handle).to(device)
    if isinstance(ids, list):
        ids = np.array([name.decode(errors="surrogateescape") for name in ids], dtype=object)
    return (A, np.asarray(ids)) if relabel else A


def generate(specification: str, /, *, device: DeviceLike = "cpu") -> SparseMatrix:
    """A float64 test matrix, the same on every machine.

    >>> sps.generate("stencil7:10")
    <SparseMatrix 1,000 x 1,000 with 6,400 entries, float64, CSR, on cpu>
    """
    return SparseMatrix(_core.generate(text("the specification", specification))).to(device)
