"""The matrix of `sparsum.torch`."""

from __future__ import annotations

from typing import Any

import torch

import sparsum.torch
from sparsum.torch._library import Tensor
from sparsum.torch._recall import recalled
from sparsum.torch._tables import entries_in, indices_in, table_of

_FUNCTIONS = (torch.matmul, torch.mm)
_METHODS = (torch.Tensor.matmul, torch.Tensor.__matmul__)


def plain(edge_index: Tensor) -> Tensor:
    """Returns the tensor inside PyTorch Geometric's `EdgeIndex`, or else the tensor itself."""
    if not isinstance(edge_index, torch.Tensor):
        raise TypeError(f"an edge index must be a tensor, not {type(edge_index).__name__}")
    return edge_index.as_tensor() if hasattr(edge_index, "as_tensor") else edge_index


def triplets_of(tensor: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the rows and columns of a sparse tensor, which are kept with it, and its values."""
    if (
        tensor.layout == torch.strided
        or tensor.sparse_dim() != 2
        or tensor.ndim > 2 + tensor.dense_dim()
    ):
        raise ValueError("a sparse tensor with two sparse dimensions and no batch is needed")
    if tensor.layout == torch.sparse_csr:
        parts = [tensor.crow_indices(), tensor.col_indices()]
    elif tensor.layout == torch.sparse_csc:
        parts = [tensor.ccol_indices(), tensor.row_indices()]
    else:
        canonical = tensor.to_sparse_coo().coalesce()
        indices = canonical.indices()
        return recalled(tensor, "indices", indices.clone, [indices]), canonical.values()

    def expanded() -> Tensor:
        offsets, minor = parts
        major = torch.repeat_interleave(offsets.diff(), output_size=minor.shape[0])
        return torch.stack([major, minor] if tensor.layout == torch.sparse_csr else [minor, major])

    return recalled(tensor, "indices", expanded, parts), tensor.values()


def _checked_shape(shape: Any) -> tuple[int, int]:
    rows, cols = shape if isinstance(shape, (tuple, list)) else (shape, shape)
    if rows < 0 or cols < 0:
        raise ValueError(f"a matrix cannot have the shape {shape}")
    return rows, cols


class Matrix:
    """A sparse matrix whose values are a tensor, on the CPU or on CUDA.

    Create a Matrix with `from_coo`, `from_edge_index` or `from_torch`. Its edges stay in the order
    in which they were given, and each copy of a repeated edge is an edge of its own. `A @ X` is
    `spmm` for a tensor X, and `spgemm` for a Matrix.

    - `shape` is the pair of the numbers of rows and columns.
    - `values` has a row for each edge, and any further dimensions are heads. The matrix does not
      copy the tensor, so it may be a parameter. It is None if all values are one.
    """

    def __init__(
        self, table: Tensor, shape: tuple[int, int], flipped: bool, values: Tensor | None, /
    ) -> None:
        self._table = table
        self._shape = shape
        self._flipped = flipped
        self._values = values
        if values is not None:
            self._require_edges("values", values)

    def _require_edges(self, name: str, x: Tensor) -> None:
        if not isinstance(x, torch.Tensor):
            raise TypeError(f"{name} must be a tensor, not {type(x).__name__}")
        if x.ndim == 0 or x.shape[0] != self.nnz:
            raise ValueError(
                f"{name} must have a row for each of the {self.nnz} edges, "
                f"but has the shape {tuple(x.shape)}"
            )
        self._require_device(name, x)

    def _require_device(self, name: str, x: Any) -> None:
        if x.device != self._table.device:
            raise ValueError(f"the matrix is on {self.device}, but {name} is on {x.device}")

    @staticmethod
    def from_coo(
        rows: Tensor, columns: Tensor, values: Tensor | None = None, *, shape: Any
    ) -> Matrix:
        """Builds a matrix from the rows and the columns of its edges, in any order.

        `shape` is a pair, or one number for a square matrix.
        """
        if not (isinstance(rows, torch.Tensor) and isinstance(columns, torch.Tensor)):
            raise TypeError("rows and columns must be tensors; torch.as_tensor converts an array")
        if rows.ndim != 1 or rows.shape != columns.shape:
            shapes = f"{tuple(rows.shape)} and {tuple(columns.shape)}"
            raise ValueError(f"rows and columns must be vectors of one length, not {shapes}")
        shape = _checked_shape(shape)
        return Matrix(table_of(torch.stack([rows, columns]), *shape), shape, False, values)

    @staticmethod
    def from_edge_index(
        edge_index: Tensor, values: Tensor | None = None, *, shape: Any = None
    ) -> Matrix:
        """Builds a matrix from sources and targets, which are the two rows of `edge_index`.

        The targets become the rows, so `A @ X` sums what each node receives. `shape` is the pair of
        the numbers of targets and sources, or one number for both. By default it is one more than
        the largest index.
        """
        edge_index = plain(edge_index)
        if shape is None:
            shape = int(edge_index.max()) + 1 if edge_index.numel() else 0
        rows, cols = _checked_shape(shape)
        return Matrix(table_of(edge_index, cols, rows), (rows, cols), True, values)

    @staticmethod
    def from_torch(tensor: Tensor, /) -> Matrix:
        """Builds a matrix from a sparse tensor. Gradients reach the tensor's values.

        A COO tensor is coalesced first.
        """
        indices, values = triplets_of(tensor)
        rows, cols = tensor.shape[:2]
        return Matrix(table_of(indices, rows, cols), (rows, cols), False, values)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._shape

    @property
    def values(self) -> Tensor | None:
        """The value of each edge, or None if all are one."""
        if self._values is not None:  # The caller may have resized them through `data`.
            self._require_edges("values", self._values)
        return self._values

    @property
    def nnz(self) -> Any:
        """The number of edges."""
        return entries_in(self._table, *self._shape)

    @property
    def device(self) -> Any:
        """The PyTorch device that holds the matrix."""
        return self._table.device

    @property
    def T(self) -> Matrix:
        """The transpose, which shares the pattern and the values."""
        return Matrix(
            self._table, (self._shape[1], self._shape[0]), not self._flipped, self._values
        )

    def with_values(self, values: Tensor | None, /) -> Matrix:
        """Returns a matrix with the same pattern and other values. It costs no work."""
        return Matrix(self._table, self._shape, self._flipped, values)

    def to(self, device: Any, /) -> Matrix:
        """Returns the matrix on another device."""
        if isinstance(device, torch.dtype):
            raise TypeError(
                "`to` takes a device; for another type, use with_values(values.to(dtype))"
            )
        place = torch.device(device)
        values = None if self._values is None else self._values.to(place)
        return Matrix(self._table.to(place), self._shape, self._flipped, values)

    def indices(self) -> Tensor:
        """Returns the rows and the columns of the edges, as the two rows of a new tensor."""
        return indices_in(self._table, self._flipped, *self._shape)

    def _values_or_ones(self, dtype: Any = None) -> Tensor:
        values = self.values
        return torch.ones(self.nnz, dtype=dtype, device=self.device) if values is None else values

    def to_torch(self) -> Tensor:
        """Returns a coalesced COO tensor, in which repeated edges are added up."""
        values = self._values_or_ones()
        shape = (*self._shape, *values.shape[1:])
        return torch.sparse_coo_tensor(
            self.indices(), values, shape, check_invariants=False
        ).coalesce()

    def to_dense(self) -> Tensor:
        """Returns a dense tensor, in which repeated edges are added up."""
        values = self._values_or_ones()
        zeros = values.new_zeros(*self._shape, *values.shape[1:])
        return zeros.index_put(tuple(self.indices()), values, accumulate=True)

    def __matmul__(self, other: Any) -> Any:
        products = sparsum.torch._products
        return (products.spgemm if isinstance(other, Matrix) else products.spmm)(self, other)

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # For `A @ X`, PyTorch's compiler calls the method of X. That is why `X @ A` is not offered.
        if torch.compiler.is_compiling() and function in _METHODS:
            return args[1].__matmul__(args[0])
        if function in _FUNCTIONS and isinstance(args[0], Matrix) and not kwargs:
            return args[0].__matmul__(args[1])
        return NotImplemented

    def __repr__(self) -> str:
        rows, cols = self._shape
        values = "no values" if self._values is None else f"{self._values.dtype} values"
        return f"<Matrix {rows} x {cols} with {self.nnz} edges and {values} on {self.device}>"
