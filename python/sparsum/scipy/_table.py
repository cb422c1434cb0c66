"""The entry points of SciPy and scikit-learn that Sparsum serves.

Most are private methods, which SciPy calls once it has checked the operands. A server takes the
same arguments as the function that it stands in for.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

NEVER = math.inf


def _entries(*args: Any, **kwargs: Any) -> Any:
    """Those of the first argument, or 0 if it is not sparse."""
    a = args[0] if args else kwargs.get("A", kwargs.get("csgraph"))
    return a.nnz if hasattr(a, "tocsr") else 0


def _stored(a: Any, _: Any = None, data: Any = None, copy: Any = None) -> Any:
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


def _picks_few_rows(a: Any, picks: Any = None, minor: Any = None, copy: Any = None) -> str | None:
    rows = len(a.indptr) - 1
    if picks is None or isinstance(picks, slice):
        count = len(range(rows)[picks or slice(None)])
    else:
        count = len(picks) if hasattr(picks, "__len__") else 1
    return "a small part" if 4 * count < rows else None


def _is_mostly_empty(a: Any, order: Any = None, out: Any = None) -> str | None:
    """SciPy does not touch the pages of memory that stay zero."""
    return "mostly empty" if 256 * a.nnz < math.prod(a.shape) else None


class Entry(NamedTuple):
    name: str  # In `served` and in the report.
    place: str  # The package, a colon, and the path to the function.
    signatures: tuple[str, ...]  # Those that are recognised.
    server: str
    # The least work for which Sparsum is faster, on several threads and on one.
    least: float
    least_alone: float = NEVER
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
          "_products.times_vector", 100_000, work=_stored),
    Entry("sparse @ dense", _CS + "_matmul_multivector", _PAIR,
          "_products.times_dense", 100_000, 1_000_000, _dense_work),
    Entry("sparse @ sparse", _CS + "_matmul_sparse", _PAIR,
          "_products.times_sparse", 50_000, 1_000_000, _terms, _has_few_terms),
    Entry("sparse @ sparse, dense", "sklearn.utils.sparsefuncs:sparse_matmul_to_dense",
          ("A, B, out=None",),
          "_products.times_sparse_to_dense", 100_000, is_optional=True,
          work=lambda A, B, out=None: A.shape[0] * B.shape[-1] if _entries(A) and _entries(B) else 0),
    Entry("add, subtract, multiply", _CS + "_binopt", ("self, other, op",),
          "_products.entry_by_entry", 200_000, work=_stored_in_both),
    Entry("sum", _CS + "_minor_reduce", ("self, ufunc, data=None",),
          "_products.sum_rows", 1_000_000, work=_stored),

    Entry("tocsc", "scipy.sparse:_csr._csr_base.tocsc", _COPY,
          "_structure.other_format", 100_000, work=_stored),
    Entry("tocsr", "scipy.sparse:_csc._csc_base.tocsr", _COPY,
          "_structure.other_format", 100_000, work=_stored),
    Entry("assemble", "scipy.sparse:_coo._coo_base._coo_to_compressed", ("self, swap, copy=False",),
          "_structure.assemble", 100_000, work=_stored),
    Entry("toarray", _CS + "toarray", ("self, order=None, out=None",),
          "_structure.to_dense", 200_000, unsuited=_is_mostly_empty),
    Entry("sort_indices", _CS + "sort_indices", ("self",),
          "_structure.sort_rows", 100_000, work=_stored),
    Entry("pick rows", _CS + "_major_index_fancy", ("self, idx",),
          "_structure.pick_rows", 500_000, unsuited=_picks_few_rows),
    Entry("pick columns", _CS + "_minor_index_fancy", ("self, idx",),
          "_structure.pick_columns", 200_000),
    Entry("slice", _CS + "_get_submatrix", ("self, major=None, minor=None, copy=False",),
          "_structure.cut", 200_000,
          unsuited=lambda self, major=None, minor=None, copy=False: _picks_few_rows(self, major)),
    Entry("pick entries", _CS + "_get_arrayXarray", ("self, row, col",),
          "_structure.pick_entries", 50_000, work=lambda a, row, col: getattr(row, "size", 0),
          unsuited=lambda a, row, col: "a small part" if 32 * row.size < a.nnz else None),

    Entry("eigsh", _LINALG + "eigsh", (_EIGSH, _EIGSH + ", rng=None"),
          "_linalg.eigsh", 100_000, 100_000),
    Entry("svds", _LINALG + "svds", (_SVDS,),
          "_linalg.svds", 100_000, 100_000),
    Entry("spsolve_triangular", _LINALG + "spsolve_triangular",
          ("A, b, lower=True, overwrite_A=False, overwrite_b=False, unit_diagonal=False",),
          "_linalg.solve_triangular", 20_000, 20_000),

    Entry("connected_components", _GRAPH + "connected_components",
          ("csgraph, directed=True, connection='weak', return_labels=True",),
          "_csgraph.components", 100_000, 100_000),
    Entry("dijkstra", _GRAPH + "dijkstra", (_PATHS + ", limit=inf, min_only=False",),
          "_csgraph.distances", 100_000, 100_000),
    Entry("bellman_ford", _GRAPH + "bellman_ford", (_PATHS,),
          "_csgraph.distances", 5_000, 5_000),
    Entry("johnson", _GRAPH + "johnson", (_PATHS,),
          "_csgraph.distances", 5_000, 5_000),
    Entry("minimum_spanning_tree", _GRAPH + "minimum_spanning_tree", ("csgraph, overwrite=False",),
          "_csgraph.spanning_tree", 50_000, 50_000),
]
# fmt: on
