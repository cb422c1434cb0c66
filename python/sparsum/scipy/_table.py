"""The entry points of SciPy and scikit-learn that Sparsum serves.

Most are private methods, which SciPy calls once it has checked the operands. A server takes the
same arguments as the function that it stands in for.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple


def _entries(*args: Any, **kwargs: Any) -> Any:
    """Those of the first argument, or 0 if it is not sparse."""
    a: Any = args[0] if args else kwargs.get("A", kwargs.get("csgraph"))
    return a.nnz if hasattr(a, "tocsr") else 0


def _stored(a: Any, *args: Any, **kwargs: Any) -> Any:
    return a.data.size


def _stored_in_both(a: Any, b: Any, op: Any = None) -> Any:
    return a.data.size + b.nnz


def _dense_work(a: Any, x: Any) -> Any:
    return a.data.size * (x.shape[-1] + 3) // 4


def _terms(a: Any, b: Any) -> Any:
    """The terms of a sparse product, if the entries are spread evenly."""
    return a.data.size * b.nnz // (b.shape[0] or 1)


def _has_few_terms(a: Any, b: Any) -> str | None:
    """Sparsum checks both operands whole, and SciPy reads only what it needs."""
    return "few terms" if 4 * _terms(a, b) < a.nnz + b.nnz else None


def _picks_few_rows(a: Any, major: Any = None, minor: Any = None, copy: Any = None) -> str | None:
    rows, picks = len(a.indptr) - 1, major
    if picks is None or isinstance(picks, slice):
        count = len(range(rows)[picks or slice(None)])
    else:
        count = len(picks) if hasattr(picks, "__len__") else 1
    return "a small part" if 4 * count < rows else None


def _places(a: Any, row: Any, col: Any) -> Any:
    return getattr(row, "size", 0)


def _picks_few_entries(a: Any, row: Any, col: Any) -> str | None:
    return "a small part" if 32 * row.size < a.nnz else None


def _is_mostly_empty(a: Any, order: Any = None, out: Any = None) -> str | None:
    """SciPy does not touch the pages of memory that stay zero."""
    return "mostly empty" if 256 * a.nnz < math.prod(a.shape) else None


def _threads_for_vector(a: Any, x: Any) -> int:
    return 2 if a.format == "csr" else 4


def _threads_for_dense(a: Any, x: Any) -> int:
    return 1 if x.shape[-1] > (3 if a.format == "csr" else 32) else _threads_for_vector(a, x)


def _threads_for_sparse(a: Any, b: Any) -> int:
    return 1 if _terms(a, b) > 4 * (a.nnz + b.nnz) else 2


def _threads_for_eigsh(*args: Any, **kwargs: Any) -> int:
    """With a shift, SciPy factorises the matrix, which multigrid beats on any number of threads."""
    return 2 if (args[3] if len(args) > 3 else kwargs.get("sigma")) is None else 1


def _result_size(A: Any, B: Any, out: Any = None) -> Any:
    return A.shape[0] * B.shape[-1] if _entries(A) and _entries(B) else 0


def _search_work(*args: Any, **kwargs: Any) -> Any:
    """Several searches share the cost of preparing the graph."""
    entries, sources = (
        _entries(*args, **kwargs),
        args[2] if len(args) > 2 else kwargs.get("indices"),
    )
    is_one = isinstance(sources, numbers.Integral) or kwargs.get("min_only")
    return entries if is_one else 10 * entries


class Entry(NamedTuple):
    name: str  # In `served` and in the report.
    place: str  # The package, a colon, and the path to the function.
    signatures: tuple[str, ...]  # Those that are recognised.
    server: str
    least: int  # The least work for which Sparsum is faster.
    threads: int | Callable[..., int]  # The fewest threads with which it is faster.
    work: Callable[..., Any] = _entries
    # Returns a reason why SciPy is faster whatever the work, or None.
    unsuited: Callable[..., str | None] = lambda *args, **kwargs: None
    is_optional: bool = False

    @property
    def package(self) -> str:
        return self.place.split(":")[0]

    @property
    def path(self) -> list[str]:
        return self.place.split(":")[1].split(".")[:-1]

    @property
    def attribute(self) -> str:
        return self.place.split(":")[1].split(".")[-1]


_CS = "scipy.sparse:_compressed._cs_matrix."
_LINALG = "scipy.sparse.linalg:"
_GRAPH = "scipy.sparse.csgraph:"
_PAIR = ("self, other",)
_COPY = ("self, copy=False",)
_EIGSH = (
    "A, k=6, M=None, sigma=None, which='LM', v0=None, ncv=None, maxiter=None, tol=0, "
    "return_eigenvectors=True, Minv=None, OPinv=None, mode='normal'"
)
_SVDS = (
    "A, k=6, ncv=None, tol=0, which='LM', v0=None, maxiter=None, return_singular_vectors=True, "
    "solver='arpack', rng=None, options=None, *, random_state=None"
)
_PATHS = "csgraph, directed=True, indices=None, return_predecessors=False, unweighted=False"

# fmt: off
ENTRIES = [
    Entry("sparse @ vector", _CS + "_matmul_vector", _PAIR,
          "_products.times_vector", 200_000, _threads_for_vector, _stored),
    Entry("sparse @ dense", _CS + "_matmul_multivector", _PAIR,
          "_products.times_dense", 200_000, _threads_for_dense, _dense_work),
    Entry("sparse @ sparse", _CS + "_matmul_sparse", _PAIR,
          "_products.times_sparse", 200_000, _threads_for_sparse, _terms, _has_few_terms),
    Entry("sparse @ sparse to dense", "sklearn.utils.sparsefuncs:sparse_matmul_to_dense",
          ("A, B, out=None",),
          "_products.times_sparse_to_dense", 200_000, 2, _result_size, is_optional=True),
    Entry("add, subtract, multiply", _CS + "_binopt", ("self, other, op",),
          "_products.entry_by_entry", 400_000, 2, _stored_in_both),
    Entry("sum", _CS + "_minor_reduce", ("self, ufunc, data=None",),
          "_products.sum_rows", 300_000, 2, _stored),

    Entry("tocsc", "scipy.sparse:_csr._csr_base.tocsc", _COPY,
          "_structure.other_format", 300_000, 2, _stored),
    Entry("tocsr", "scipy.sparse:_csc._csc_base.tocsr", _COPY,
          "_structure.other_format", 300_000, 2, _stored),
    Entry("assemble", "scipy.sparse:_coo._coo_base._coo_to_compressed", ("self, swap, copy=False",),
          "_structure.assemble", 200_000, 4, _stored),
    Entry("toarray", _CS + "toarray", ("self, order=None, out=None",),
          "_structure.to_dense", 300_000, 4, _stored, _is_mostly_empty),
    Entry("sort_indices", _CS + "sort_indices", ("self",),
          "_structure.sort_rows", 200_000, 4, _stored),
    Entry("pick rows", _CS + "_major_index_fancy", ("self, idx",),
          "_structure.pick_rows", 500_000, 2, _stored, _picks_few_rows),
    Entry("pick columns", _CS + "_minor_index_fancy", ("self, idx",),
          "_structure.pick_columns", 200_000, 2, _stored),
    Entry("slice", _CS + "_get_submatrix", ("self, major=None, minor=None, copy=False",),
          "_structure.cut", 300_000, 1, _stored, _picks_few_rows),
    Entry("pick entries", _CS + "_get_arrayXarray", ("self, row, col",),
          "_structure.pick_entries", 30_000, 1, _places, _picks_few_entries),

    Entry("eigsh", _LINALG + "eigsh", (_EIGSH, _EIGSH + ", rng=None"),
          "_linalg.eigsh", 100_000, _threads_for_eigsh),
    Entry("svds", _LINALG + "svds", (_SVDS,),
          "_linalg.svds", 100_000, 2),
    Entry("spsolve_triangular", _LINALG + "spsolve_triangular",
          ("A, b, lower=True, overwrite_A=False, overwrite_b=False, unit_diagonal=False",),
          "_linalg.solve_triangular", 20_000, 1),

    Entry("connected_components", _GRAPH + "connected_components",
          ("csgraph, directed=True, connection='weak', return_labels=True",),
          "_csgraph.components", 100_000, 1),
    Entry("dijkstra", _GRAPH + "dijkstra", (_PATHS + ", limit=inf, min_only=False",),
          "_csgraph.distances", 300_000, 1, _search_work),
    Entry("bellman_ford", _GRAPH + "bellman_ford", (_PATHS,),
          "_csgraph.plain_distances", 20_000, 1),
    Entry("johnson", _GRAPH + "johnson", (_PATHS,),
          "_csgraph.plain_distances", 20_000, 1),
    Entry("minimum_spanning_tree", _GRAPH + "minimum_spanning_tree", ("csgraph, overwrite=False",),
          "_csgraph.spanning_tree", 100_000, 1),
]
# fmt: on
