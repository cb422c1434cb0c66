"""Matrices and vectors that are distributed over the ranks of an mpi4py communicator.

The default communicator is COMM_WORLD. Every function and method is collective, but reading a
property is not. All ranks must make the same collective calls in the same order. An error on one
rank is raised on all ranks. The options have the same meanings as in the functions for one device.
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
    read,
    read_graph,
    redistribute,
    solve,
    transpose,
    write,
)
from sparsum._distributed import DistributedMatrix, DistributedVector
from sparsum._distributed_eigen import eigs, eigsh, svds
from sparsum._distributed_graph import bfs, components, pagerank

__all__ = [
    "DistributedMatrix",
    "DistributedVector",
    "SpgemmPlan",
    "add",
    "balance",
    "bfs",
    "components",
    "dot",
    "eigs",
    "eigsh",
    "gather",
    "generate",
    "matmul",
    "norm",
    "pagerank",
    "read",
    "read_graph",
    "redistribute",
    "solve",
    "svds",
    "transpose",
    "write",
]
