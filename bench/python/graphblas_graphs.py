"""The graph algorithms on SuiteSparse:GraphBLAS, by LAGraph's methods, for undirected graphs.

They call its C interface directly, which costs about a microsecond a call.
"""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
import scipy.sparse

package = importlib.import_module("suitesparse_graphblas")
package.initialize(blocking=False, memory_manager="c")
ffi, lib = package.ffi, package.lib
VERSION = f"{lib.GxB_IMPLEMENTATION_MAJOR}.{lib.GxB_IMPLEMENTATION_MINOR}"
ALL = lib.GrB_ALL


def call(function: str, *arguments: Any) -> None:
    """None stands for a null pointer, and an array for its memory."""
    plain = [
        ffi.from_buffer(x) if type(x) is np.ndarray else ffi.NULL if x is None else x
        for x in arguments
    ]
    if info := getattr(lib, function)(*plain):
        raise RuntimeError(f"{function} gives {info}")


def made(kind: str, function: str, *arguments: Any) -> Any:
    place = ffi.new(f"GrB_{kind}*")
    call(f"GrB_{kind}_{function}", place, *arguments)
    return ffi.gc(place[0], lambda _: call(f"GrB_{kind}_free", place))


def asked(c_type: str, function: str, *arguments: Any) -> Any:
    place = ffi.new(f"{c_type}*")
    call(function, place, *arguments)
    return place[0]


def imported(S: Any) -> Any:
    offsets, columns = S.indptr.astype(np.uint64), S.indices.astype(np.uint64)
    arrays = offsets, columns, S.data.astype(np.float64), len(offsets), S.nnz, S.nnz
    return made("Matrix", "import_FP64", lib.GrB_FP64, *S.shape, *arrays, lib.GrB_CSR_FORMAT)


def count(vector: Any) -> int:
    return int(asked("GrB_Index", "GrB_Vector_nvals", vector))


class Graph:
    """It holds what LAGraph caches off the clock: the pattern, and the degrees."""

    def __init__(self, S: Any) -> None:
        self.S, self.n, self.weights = S, S.shape[0], imported(S)
        self.pattern = self.matrix(lib.GrB_BOOL)
        call("GrB_Matrix_apply", self.pattern, None, None, lib.GxB_ONE_BOOL, self.weights, None)
        self.degrees = self.vector(lib.GrB_FP64)
        ones = self.vector(lib.GrB_FP64, 1)
        call("GrB_mxv", self.degrees, None, None, lib.GxB_PLUS_PAIR_FP64, self.pattern, ones, None)

    def matrix(self, dtype: Any) -> Any:
        return made("Matrix", "new", dtype, self.n, self.n)

    def vector(self, dtype: Any, fill: float | None = None) -> Any:
        vector = made("Vector", "new", dtype, self.n)
        if fill is not None:
            call("GrB_Vector_assign_FP64", vector, None, None, fill, ALL, self.n, None)
        return vector

    def dense(self, vector: Any, fill: float = 0) -> Any:
        indices, values = np.empty(count(vector), np.uint64), np.empty(count(vector))
        room = np.array([len(values)], np.uint64)
        call("GrB_Vector_extractTuples_FP64", indices, values, room, vector)
        result = np.full(self.n, float(fill))
        result[indices] = values
        return result

    def bfs(self, source: int) -> Any:
        levels, front = self.vector(lib.GrB_INT32), self.vector(lib.GrB_BOOL)
        call("GrB_Vector_setElement_BOOL", front, True, source)
        level, size, pulls = 0, 1, False
        while size > 0:
            call("GrB_Vector_assign_INT32", levels, front, None, level, ALL, self.n, lib.GrB_DESC_S)
            operands = (self.pattern, front) if pulls else (front, self.pattern)
            step = front, levels, None, lib.GxB_ANY_PAIR_BOOL, *operands, lib.GrB_DESC_RSC
            call("GrB_mxv" if pulls else "GrB_vxm", *step)
            level, size = level + 1, count(front)
            pulls = size > self.n // 200
        return levels

    def sssp(self, source: int, width: float) -> Any:
        """Δ-stepping. `waiting` has the vertices whose distance fell since they were relaxed."""
        distances, fell = self.vector(lib.GrB_FP64, np.inf), self.vector(lib.GrB_BOOL)
        waiting, front, offers = (self.vector(lib.GrB_FP64) for _ in range(3))
        least, less = lib.GrB_MIN_FP64, lib.GrB_LT_FP64
        for vector in (distances, waiting):
            call("GrB_Vector_setElement_FP64", vector, 0, source)
        while count(waiting):
            nearest = None, lib.GrB_MIN_MONOID_FP64, waiting, None
            bound = width + asked("double", "GrB_Vector_reduce_FP64", *nearest)
            near, far = (None, None, lib.GrB_VALUELT_FP64), (None, None, lib.GrB_VALUEGE_FP64)
            call("GrB_Vector_select_FP64", front, *near, waiting, bound, None)
            while count(front):
                semiring = lib.GrB_MIN_PLUS_SEMIRING_FP64
                call("GrB_vxm", offers, None, None, semiring, front, self.weights, None)
                call(
                    "GrB_Vector_eWiseMult_BinaryOp", fell, None, None, less, offers, distances, None
                )
                only_fallen = fell, None, lib.GrB_IDENTITY_FP64, offers, lib.GrB_DESC_R
                call("GrB_Vector_apply", offers, *only_fallen)
                for vector in (distances, waiting):
                    call("GrB_Vector_assign", vector, None, least, offers, ALL, self.n, None)
                call("GrB_Vector_select_FP64", front, *near, offers, bound, None)
            call("GrB_Vector_select_FP64", waiting, *far, waiting, bound, None)
        return distances

    def pagerank(self, iterations: int, damping: float = 0.85) -> Any:
        ranks, shares = self.vector(lib.GrB_FP64, 1 / self.n), self.vector(lib.GrB_FP64)
        factors, ends, stuck = (
            self.vector(lib.GrB_FP64, 0),
            *(self.vector(lib.GrB_FP64) for _ in "12"),
        )
        over_degrees = lib.GrB_SECOND_FP64, lib.GrB_DIV_FP64, damping, self.degrees, None
        call("GrB_Vector_apply_BinaryOp1st_FP64", factors, None, *over_degrees)
        call("GrB_Vector_assign_FP64", ends, self.degrees, None, 1, ALL, self.n, lib.GrB_DESC_SC)
        product = None, None, lib.GrB_TIMES_FP64
        for _ in range(iterations):
            call("GrB_Vector_eWiseMult_BinaryOp", stuck, *product, ranks, ends, None)
            lost = asked(
                "double", "GrB_Vector_reduce_FP64", None, lib.GrB_PLUS_MONOID_FP64, stuck, None
            )
            call("GrB_Vector_eWiseMult_BinaryOp", shares, *product, ranks, factors, None)
            jump = (1 - damping + damping * lost) / self.n
            call("GrB_Vector_assign_FP64", ranks, None, None, jump, ALL, self.n, None)
            gathered = lib.GrB_PLUS_FP64, lib.GxB_PLUS_SECOND_FP64, self.pattern, shares, None
            call("GrB_mxv", ranks, None, *gathered)
        return ranks

    def triangles(self, by_degree: bool, by_dots: bool) -> int:
        """Sandia's method, perhaps with the vertices put in order of degree first."""
        A = self.pattern
        if by_degree:
            degrees = np.diff(self.S.indptr)
            order = np.argsort(degrees if by_dots else -degrees).astype(np.uint64)
            A = self.matrix(lib.GrB_BOOL)
            call(
                "GrB_Matrix_extract",
                A,
                None,
                None,
                self.pattern,
                order,
                self.n,
                order,
                self.n,
                None,
            )
        L, U, C = self.matrix(lib.GrB_BOOL), self.matrix(lib.GrB_BOOL), self.matrix(lib.GrB_INT64)
        call("GrB_Matrix_select_INT64", L, None, None, lib.GrB_TRIL, A, -1, None)
        if by_dots:
            call("GrB_Matrix_select_INT64", U, None, None, lib.GrB_TRIU, A, 1, None)
        right = (U, lib.GrB_DESC_ST1) if by_dots else (L, lib.GrB_DESC_S)
        call("GrB_mxm", C, L, None, lib.GxB_PLUS_PAIR_INT64, L, *right)
        return int(
            asked("int64_t", "GrB_Matrix_reduce_INT64", None, lib.GrB_PLUS_MONOID_INT64, C, None)
        )

    def components(self, samples: int) -> Any:
        """FastSV (Zhang, Azad and Hu, 2020), perhaps on each vertex's first few edges first."""
        parents = np.arange(self.n, dtype=np.int32)
        if samples:
            starts, ends = self.S.indptr[:-1, None], self.S.indptr[1:, None]
            picks = starts + np.arange(samples, dtype=np.int32)
            offsets = np.concatenate([[0], np.cumsum(np.minimum(ends - starts, samples))])
            columns = self.S.indices[picks[picks < ends]]
            few = scipy.sparse.csr_array((np.ones(len(columns)), columns, offsets), self.S.shape)
            self.hook(imported(few), parents)
        self.hook(self.pattern, parents)
        return parents

    def hook(self, edges: Any, parents: Any) -> None:
        grandparents, least = parents[parents], np.empty_like(parents)
        operand, offers = self.vector(lib.GrB_INT32), self.vector(lib.GrB_INT32, self.n)
        while True:
            memory = ffi.new("void**", ffi.from_buffer(grandparents))
            borrowed = memory, lib.GrB_INT32, self.n, 4 * self.n, lib.GxB_IS_READONLY, None
            call("GxB_Vector_load", operand, *borrowed)
            semiring = lib.GrB_MIN_SECOND_SEMIRING_INT32
            call("GrB_mxv", offers, None, lib.GrB_MIN_INT32, semiring, edges, operand, None)
            call(
                "GrB_Vector_extractTuples_INT32", None, least, np.array([self.n], np.uint64), offers
            )
            np.minimum.at(parents, parents.copy(), least)
            np.minimum(parents, np.minimum(least, grandparents), out=parents)
            before, grandparents = grandparents, parents[parents]
            if np.array_equal(before, grandparents):
                return
