"""Matrices across the ranks of an mpi4py communicator, which by default is the world.

All but the plain properties is collective: every rank makes the same calls in the same order. What
fails on one rank is raised on all. The options are those of the functions for one device.
"""

from sparsum._collectives import (
    SpgemmPlan,
    add,
    balance,
    dot,
    gather,
    generate,
    matmul,
    norm,
    pagerank,
    read,
    redistribute,
    solve,
    transpose,
    write,
)
from sparsum._distributed import DistributedMatrix, DistributedVector

__all__ = [
    "DistributedMatrix",
    "DistributedVector",
    "SpgemmPlan",
    "add",
    "balance",
    "dot",
    "gather",
    "generate",
    "matmul",
    "norm",
    "pagerank",
    "read",
    "redistribute",
    "solve",
    "transpose",
    "write",
]
