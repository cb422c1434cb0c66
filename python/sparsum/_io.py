"""Matrices from files and from generators."""

from __future__ import annotations

import errno
import os
from pathlib import Path

from sparsum import _core
from sparsum._device import DeviceLike
from sparsum._errors import FileError, MissingFileError
from sparsum._matrix import SparseMatrix


def read(path: str | os.PathLike[str], *, device: DeviceLike = "cpu") -> SparseMatrix:
    """Reads a Matrix Market file or an edge list, plain or compressed. Repeated entries add up."""
    try:
        return SparseMatrix(_core.read(Path(path))).to(device)
    except FileError as error:
        if os.path.lexists(path):
            raise
        raise MissingFileError(errno.ENOENT, str(error)) from None


def generate(specification: str, *, device: DeviceLike = "cpu") -> SparseMatrix:
    """A float64 test matrix, the same on every machine.

    >>> sps.generate("stencil7:10")
    <SparseMatrix 1,000 x 1,000 with 6,400 entries, float64, CSR, on cpu>
    """
    return SparseMatrix(_core.generate(specification)).to(device)
