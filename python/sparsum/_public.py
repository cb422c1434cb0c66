"""The names of the package, which it imports when one of them is first used."""

import sparsum.graph as graph
import sparsum.mpi as mpi
import sparsum.scipy  # noqa: F401
from sparsum import _exchange as _exchange
from sparsum import _numpy_rules as _numpy_rules
from sparsum import _operands as _operands
from sparsum import _pickles as _pickles
from sparsum import _structure as _structure
from sparsum import _ufuncs as _ufuncs
from sparsum._algebra import Mask, Monoid, Operator, Semiring
from sparsum._arithmetic import add, divide, multiply
from sparsum._array import Array, asarray, empty, from_dlpack, full
from sparsum._comparisons import maximum, minimum
from sparsum._core import version as __version__
from sparsum._dense import column_norms, gram, orthonormalize
from sparsum._device import (
    Device,
    MemoryUse,
    devices,
    set_thread_count,
    thread_count,
    unusable_devices,
    why_missing,
)
from sparsum._edges import from_edges
from sparsum._eigen import EigenResult, eigs, eigsh
from sparsum._entries import accumulate, apply, assign, select
from sparsum._errors import DeviceError, FileError
from sparsum._exchange import from_cupy, from_scipy, from_torch
from sparsum._io import FileDetails, generate, read, read_array, read_graph, write
from sparsum._matrix import SparseMatrix
from sparsum._ordering import DiagonalMatching, Equilibration, equilibrate, match_diagonal, ordering
from sparsum._plans import AssemblyPlan, SpgemmPlan, SpmvPlan
from sparsum._precondition import (
    BuiltPreconditioner,
    Chebyshev,
    CompleteLu,
    Fsai,
    IncompleteCholesky,
    IncompleteLu,
    Jacobi,
    Multigrid,
)
from sparsum._products import attention, matmul
from sparsum._reductions import count_different, dot, norm, normalize, reduce
from sparsum._solve import Solver, SolveResult, lstsq, solve
from sparsum._streams import stream
from sparsum._structure import (
    block_array,
    block_diag,
    diagonal,
    diags,
    extract,
    from_diagonal,
    hstack,
    identity,
    kron,
    permute,
    prune,
    set_diagonal,
    transpose,
    tril,
    triu,
    vstack,
)
from sparsum._svd import SvdResult, svds
from sparsum._triangular import TriangularPlan, solve_triangular
from sparsum._vector import SparseVector, gather, scatter

__all__ = [
    "Array",
    "AssemblyPlan",
    "BuiltPreconditioner",
    "Chebyshev",
    "CompleteLu",
    "Device",
    "DeviceError",
    "DiagonalMatching",
    "EigenResult",
    "Equilibration",
    "FileDetails",
    "FileError",
    "Fsai",
    "IncompleteCholesky",
    "IncompleteLu",
    "Jacobi",
    "Mask",
    "MemoryUse",
    "Monoid",
    "Multigrid",
    "Operator",
    "Semiring",
    "SolveResult",
    "Solver",
    "SparseMatrix",
    "SparseVector",
    "SpgemmPlan",
    "SpmvPlan",
    "SvdResult",
    "TriangularPlan",
    "__version__",
    "accumulate",
    "add",
    "apply",
    "asarray",
    "assign",
    "attention",
    "block_array",
    "block_diag",
    "column_norms",
    "count_different",
    "devices",
    "diagonal",
    "diags",
    "divide",
    "dot",
    "eigs",
    "eigsh",
    "empty",
    "equilibrate",
    "extract",
    "from_cupy",
    "from_diagonal",
    "from_dlpack",
    "from_edges",
    "from_scipy",
    "from_torch",
    "full",
    "gather",
    "generate",
    "gram",
    "graph",
    "hstack",
    "identity",
    "kron",
    "lstsq",
    "match_diagonal",
    "matmul",
    "maximum",
    "minimum",
    "mpi",
    "multiply",
    "norm",
    "normalize",
    "ordering",
    "orthonormalize",
    "permute",
    "prune",
    "read",
    "read_array",
    "read_graph",
    "reduce",
    "scatter",
    "select",
    "set_diagonal",
    "set_thread_count",
    "solve",
    "solve_triangular",
    "stream",
    "svds",
    "thread_count",
    "transpose",
    "tril",
    "triu",
    "unusable_devices",
    "vstack",
    "why_missing",
    "write",
]
