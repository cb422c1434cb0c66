"""Seeded random operands, each both as ours and as python-graphblas's, and their comparison."""

import os
import zlib
from typing import Any, NamedTuple

import numpy as np
import pytest
from support import host, numbers

import sparsum as sps

if "CI" in os.environ:
    import graphblas as gb
else:
    gb = pytest.importorskip("graphblas", reason="needs python-graphblas")

gb.ss.config["jit_c_control"] = "off"  # Or it would look for a C compiler.

MASKS = ["none", "structural", "valued", "positive", "dense"]
MASKS += [f"not {kind}" for kind in MASKS[1:]]


class Twin(NamedTuple):
    ours: Any
    theirs: Any


class Draw:
    def __init__(self, device, size, *seed):
        self.device, self.size = device, size
        self.random = np.random.default_rng(zlib.crc32(repr(seed).encode()))

    def one_of(self, choices):
        return choices[self.random.integers(len(choices))]

    def lengths(self, count):
        choices = {
            "small": [0, 1, 2, 5, 9, 17, 33, 70, 150],
            "medium": [37, 70],
            "large": [70_001, 200_000] if count == 1 else [400, 700],
        }
        return [self.one_of(choices[self.size]) for _ in range(count)]

    def present(self, shape):
        """Half of the matrices have a full row."""
        shares = {
            "small": [0, 0.01, 0.1, 0.3, 0.6, 1],
            "medium": [0.3],
            "large": [0.002, 0.05, 0.3],
        }
        present = self.random.random(shape) < self.one_of(shares[self.size])
        if present.ndim == 2 and present.size > 0 and self.one_of([False, True]):
            present[self.random.integers(shape[0])] = True
        return present

    def stored(self, x, present):
        """The elements of x that are present, zeros too. A matrix is CSR or CSC."""
        places, values = np.nonzero(present), x[present]
        if x.ndim == 1:
            return Twin(
                sps.SparseVector.from_coo(*places, values, size=x.size, device=self.device),
                gb.Vector.from_coo(*places, values, size=x.size),
            )
        ours = sps.SparseMatrix.from_coo(*places, values, shape=x.shape, device=self.device)
        return Twin(
            ours.to_csc() if self.one_of([False, True]) else ours,
            gb.Matrix.from_coo(*places, values, nrows=x.shape[0], ncols=x.shape[1]),
        )

    def sparse(self, shape, dtype):
        return self.stored(numbers(self.random, shape, dtype), self.present(shape))

    def dense(self, shape, dtype):
        x = numbers(self.random, shape, dtype)
        return Twin(sps.asarray(x, device=self.device), self.stored(x, np.ones(shape, bool)).theirs)

    def mask(self, shape, kind):
        if kind == "none":
            return Twin(None, None)
        complement, kind = kind.startswith("not "), kind.removeprefix("not ")
        source = (self.dense if kind == "dense" else self.sparse)(shape, "int32")
        where = {"valued": "nonzero", "positive": "positive"}.get(kind)
        if kind == "positive":
            theirs = source.theirs.select(">", 0).new().S
        else:
            theirs = source.theirs.S if kind == "structural" else source.theirs.V
        if where is None and not complement:
            return Twin(source.ours, theirs)
        ours = sps.Mask(source.ours, where=where, complement=complement)
        return Twin(ours, ~theirs if complement else theirs)


def assert_values(actual, expected, dtype):
    """Quotients and maths functions are rounded, and GraphBLAS sums them in another order."""
    assert actual.dtype == dtype
    if actual.dtype.kind == "f":
        tolerance = 200 * np.finfo(dtype).eps
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)


def assert_same(ours, theirs, dtype, fill=0):
    """A dense result has `fill` where GraphBLAS has no entry."""
    assert ours.shape == theirs.shape
    *places, values = theirs.to_coo()
    if isinstance(ours, np.ndarray | sps.Array):
        expected = np.full(ours.shape, fill, dtype)
        expected[tuple(places)] = values
        assert_values(host(ours), expected, dtype)
        return
    is_vector = isinstance(ours, sps.SparseVector)
    *our_places, our_values = (ours.indices, ours.values) if is_vector else ours.to_csr().to_coo()
    order = np.lexsort(places[::-1])
    for actual, expected in zip(our_places, places, strict=True):
        np.testing.assert_array_equal(host(actual), expected[order])
    assert_values(host(our_values), values[order], dtype)
