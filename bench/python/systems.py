"""The linear systems of the benchmarks, as SciPy's CSR."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

import sparsum as sps


def along_axes(line: Any, side: int) -> list[Any]:
    """An operator on a line of a cubic grid, applied along each of the three axes."""
    return [
        functools.reduce(sp.kron, [line if k == axis else sp.identity(side) for k in range(3)])
        for axis in range(3)
    ]


def differences(side: int) -> list[Any]:
    """The differences across the faces of the cells, with zero outside the grid."""
    return along_axes(sp.diags([-1.0, 1.0], [-1, 0], shape=(side + 1, side)), side)


def laplace27(side: int) -> Any:
    return sps.apply(sps.generate(f"stencil27:{side}"), "i == j ? 26.0 : -1.0").to_scipy()


def anisotropic(side: int) -> Any:
    return sum(weight * d.T @ d for weight, d in zip((1, 1, 100), differences(side), strict=True))


def jumps(side: int) -> Any:
    """Diffusion on a board of 4 x 4 x 4 boxes, whose coefficients alternate between 1 and 1e6."""
    boxes = np.indices((side,) * 3).reshape(3, -1) * 4 // side
    resistance = np.where(boxes.sum(axis=0) % 2, 1e-6, 1.0)
    gradient = sp.vstack(differences(side))
    return (
        gradient.T
        @ sp.diags(abs(gradient) @ np.ones(side**3) / (abs(gradient) @ resistance))
        @ gradient
    )


def convection(side: int) -> Any:
    """Upwind convection along the diagonal of the cube, with a cell Péclet number of one."""
    upwind = sp.diags([-2.0, 3.0, -1.0], [-1, 0, 1], shape=(side, side))
    return sum(along_axes(upwind, side))


def beam(side: int) -> Any:
    """A beam of trilinear cubes that is eight times as long as it is thick, and clamped at one end.

    Poisson's ratio is 0.3.
    """
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    stiffness = np.zeros((8, 3, 8, 3))
    for point in 0.5 + (corners - 0.5) / np.sqrt(3):
        factors = np.where(corners, point, 1 - point)
        g = (2 * corners - 1) * factors.prod(axis=1, keepdims=True) / factors
        stiffness += 1.5 * np.einsum("ai,bj->aibj", g, g) + np.einsum("aj,bi->aibj", g, g)
        stiffness += np.einsum("ak,bk,ij->aibj", g, g, np.eye(3))
    cubes = np.indices((8 * side, side, side)).reshape(3, -1, 1) + corners.T[:, None, :]
    nodes = np.ravel_multi_index(tuple(cubes), (8 * side + 1, side + 1, side + 1))
    unknowns = (3 * nodes[:, :, None] + np.arange(3)).reshape(-1, 24).astype(np.int32)
    positions = np.repeat(unknowns, 24, axis=1).ravel(), np.tile(unknowns, 24).ravel()
    whole = sp.csr_array((np.tile(stiffness.ravel(), len(unknowns)), positions))
    clamped = 3 * (side + 1) ** 2
    return whole[clamped:, clamped:]


def coordinates(specification: str) -> Any:
    """The free nodes of a beam, or None for any other system."""
    name, _, side = specification.partition(":")
    if name != "beam":
        return None
    return np.indices((8 * int(side), int(side) + 1, int(side) + 1), float).reshape(3, -1).T.copy()


GENERATORS: dict[str, Callable[[int], Any]] = {
    "poisson": lambda side: sps.generate(f"poisson:{side}").to_scipy(),
    **{make.__name__: make for make in (laplace27, anisotropic, jumps, convection, beam)},
}


def system(specification: str) -> Any:
    """A generator and its side, as in "beam:16", or the Laplacian of a graph in SPARSUM_DATA."""
    name, _, side = specification.partition(":")
    if side:
        return sp.csr_array(GENERATORS[name](int(side))).sorted_indices()
    edges = sps.read(Path(os.environ["SPARSUM_DATA"], "graphs", f"{name}.mtx.gz")).to_scipy()
    edges = ((edges + edges.T) != 0).astype(float)
    return sp.csr_array(sp.diags(edges @ np.ones(edges.shape[0])) - edges).sorted_indices()


def real_systems() -> Iterator[tuple[str, Any]]:
    """Each square matrix among the systems and the matrices in SPARSUM_DATA."""
    for folder in ("jobs/fem", "jobs/nonsymmetric", "jobs/saddle", "matrices"):
        for file in sorted(Path(os.environ["SPARSUM_DATA"], folder).iterdir()):
            matrix = sps.read(file).to_scipy()
            if matrix.shape[0] == matrix.shape[1]:
                yield (
                    file.name.partition(".")[0],
                    matrix.astype(np.result_type(matrix.dtype, float)),
                )
