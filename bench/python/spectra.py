"""The eigenvalue and singular value problems of the benchmarks, as SciPy's CSR."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import GENERATORS, coordinates, system

import sparsum as sps

LARGE = [
    "largest,32,graphs/Cornell5.mtx.gz",
    "largest,32,rmat:20",
    "smallest,10,poisson:100",
    "smallest,10,beam:16",
    "pca,50,counts:100000",
]
SMALL = [
    "largest,6,graphs/email-Enron.txt.gz",
    "largest,32,graphs/HEP-th-new.mtx.gz",
    "largest,10,graphs/facebook_combined.txt.gz",
    "largest,6,graphs/luxembourg_osm.mtx.gz",
    "largest,6,matrices/bcsstk16.mtx.gz",
    "largest,6,poisson:24",
    "smallest,10,poisson:24",
    "smallest,6,matrices/bcsstk15.mtx.gz",
    "smallest,6,matrices/1138_bus.mtx",
    "smallest,6,jobs/fem/bar.mtx.gz",
    "pca,10,jobs/counts/reuters.mtx.gz",
    "pca,50,jobs/learning/citeseer_features.mtx.gz",
]


def counts(rows: int) -> Any:
    """Word counts of documents with 300 words each, from a vocabulary of rows / 5.

    Each document mixes three of 100 topics. Each topic reweights the same Zipf frequencies.
    """
    words, topics, mixed, length = rows // 5, 100, 3, 100
    random = np.random.default_rng(1)
    weights = random.gamma(0.3, size=(topics, words)) / (10 + np.arange(words))
    chosen = random.integers(topics, size=rows * mixed)
    drawn = np.empty((rows * mixed, length), np.int32)
    for topic, row in enumerate(weights):
        places = np.flatnonzero(chosen == topic)
        drawn[places] = random.choice(words, (len(places), length), p=row / row.sum())
    documents = np.repeat(np.arange(rows, dtype=np.int32), mixed * length)
    return sp.csr_array((np.ones(drawn.size), (documents, drawn.ravel())), shape=(rows, words))


def centred(matrix: Any, linear_operator: Any = spla.LinearOperator) -> Any:
    """The matrix without its columns' means, as an operator of SciPy or CuPy."""
    means, back = matrix.mean(axis=0).reshape(1, -1), matrix.T

    def times(x: Any) -> Any:
        return matrix @ x - means @ x

    def transposed_times(y: Any) -> Any:
        return back @ y - means.T @ y.sum(axis=0, keepdims=True)

    return linear_operator(
        matrix.shape, times, transposed_times, times, matrix.dtype, transposed_times
    )


@dataclass
class Problem:
    kind: str
    k: int
    matrix: Any
    nodes: Any

    @staticmethod
    def named(specification: str) -> Problem:
        """The kind, k, and a generator or a file in SPARSUM_DATA. A graph is made symmetric."""
        kind, k, source = specification.split(",")
        generator, _, size = source.partition(":")
        if generator in GENERATORS:
            matrix = system(source)
        elif generator == "counts":
            matrix = counts(int(size))
        else:
            read = (
                sps.generate(source) if size else sps.read(Path(os.environ["SPARSUM_DATA"], source))
            )
            matrix = sp.csr_array(read.to_scipy().astype(float))
            if size or source.startswith("graphs/"):
                matrix = sp.csr_array(((matrix + matrix.T) != 0).astype(float))
        return Problem(kind, int(k), matrix, coordinates(source))

    def residuals(self, values: Any, vectors: Any) -> Any:
        """Relative to the values. For PCA, the vectors are the right ones."""
        if self.kind == "pca":
            operator = centred(self.matrix)
            values, images = values**2, operator.T @ (operator @ vectors)
        else:
            images = self.matrix @ vectors
        norms = np.linalg.norm(images - vectors * values, axis=0)
        # LOBPCG takes one tolerance for all values, so its residuals are relative to the largest.
        return norms / abs(values.max() if self.kind == "smallest" else values)
