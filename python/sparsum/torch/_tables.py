"""A pattern as the operators take it: one int32 tensor, which is called its table.

The first half of a table has the pattern by rows, and the second has it by columns. Each half has
the offsets, each entry's other index, and each entry's place in the caller's list of edges. A
transpose is the same table, flipped, so that its rows are in the second half.
"""

from __future__ import annotations

import functools
from typing import Any

import torch

from sparsum import _core
from sparsum.torch._library import Call, Tensor, define
from sparsum.torch._recall import is_capturing, recalled

MOST_ENTRIES = 2**31 - 1


def entries_in(table: Tensor, rows: int, cols: int) -> Any:
    return (table.shape[0] - rows - cols - 2) // 4


def _start(table: Tensor, flipped: bool, rows: int, cols: int) -> Any:
    return cols + 1 + 2 * entries_in(table, rows, cols) if flipped else 0


def by_rows(table: Tensor, flipped: bool, rows: int, cols: int) -> tuple[int, int, int]:
    """Describes one half to the extension."""
    start = _start(table, flipped, rows, cols)
    return table.data_ptr() + 4 * start, rows, entries_in(table, rows, cols)


def offsets_in(table: Tensor, flipped: bool, rows: int, cols: int) -> Tensor:
    return table.narrow(0, _start(table, flipped, rows, cols), rows + 1)


def indices_in(table: Tensor, flipped: bool, rows: int, cols: int) -> Tensor:
    """Returns the row and the column of each edge, in the caller's order."""
    entries = entries_in(table, rows, cols)
    start = _start(table, flipped, rows, cols) + rows + 1
    columns, order = (table.narrow(0, first, entries) for first in (start, start + entries))
    places = torch.arange(entries, dtype=torch.int32, device=table.device)
    owners = torch.searchsorted(offsets_in(table, flipped, rows, cols), places, right=True) - 1
    pairs = torch.stack([owners, columns])
    return torch.empty_like(pairs).index_copy(1, order.long(), pairs)


def _check(indices: Tensor, shape: tuple[int, int]) -> None:
    if indices.shape[1] == 0:
        return
    least, most = torch.aminmax(indices, dim=1)
    if is_capturing(indices):
        torch._assert_async((least.min() >= 0) & (most[0] < shape[0]) & (most[1] < shape[1]))
        return
    for axis, (low, high) in enumerate(torch.stack([least, most], 1).tolist()):
        if low < 0 or high >= shape[axis]:
            wrong = low if low < 0 else high
            edge = int((indices[axis] == wrong).nonzero()[0])
            raise IndexError(f"edge {edge} has the index {wrong}, outside [0, {shape[axis]})")


def _new_table(indices: Tensor, rows: int, cols: int, loops: int | None) -> Tensor:
    edges = indices.shape[1] + (0 if loops is None else loops)
    return indices.new_empty(rows + cols + 2 + 4 * edges, dtype=torch.int32)


def _build(indices: Tensor, rows: int, cols: int, loops: int | None) -> Tensor:
    if max(indices.shape[1] + (loops or 0), rows, cols) >= MOST_ENTRIES:
        raise ValueError(f"a matrix must have fewer than {MOST_ENTRIES} rows, columns and edges")
    table, at = _new_table(indices, rows, cols, loops), Call(indices)
    if is_capturing(indices) or not _core.arrange(
        at.setting, at(indices), rows, cols, loops, at(table)
    ):
        _check(indices, (rows, cols))
        torch.cat(_sorted_parts(indices, rows, cols, loops), out=table)
    return table


def _sorted_parts(indices: Tensor, rows: int, cols: int, loops: int | None) -> list[Tensor]:
    def upto(count: int, step: int = 1) -> Tensor:
        return torch.arange(0, count * step, step, device=indices.device)

    # A dropped edge gets a row and a column beyond the last, where no offset reaches it.
    pitch = cols + 1
    first, second = indices.long()
    keys = torch.add(second, first, alpha=pitch)
    if loops is not None:
        keys.masked_fill_(first == second, rows * pitch + cols)
        keys = torch.cat([keys, upto(loops, pitch + 1)])
    keys, order = keys.sort(stable=True)
    offsets = torch.searchsorted(keys, upto(rows + 1, pitch), out_int32=True)
    order, owners, columns = order.int(), (keys // pitch).int(), (keys % pitch).int()
    keys, moves = columns.sort(stable=True)
    starts = torch.searchsorted(keys, upto(cols + 1).int(), out_int32=True)
    return [offsets, columns, order, starts, owners[moves], order[moves]]


def _known_table(indices: Tensor, *options: Any, counts_writes: bool = True) -> Tensor:
    make = functools.partial(_build, indices, *options)
    return recalled(indices, options, make, [indices], counts_writes=counts_writes)


def _is_real(x: Tensor) -> bool:
    return not torch.compiler.is_compiling() and type(x) is torch.Tensor


_arrange = define(
    "arrange(Tensor indices, SymInt rows, SymInt cols, SymInt? loops) -> Tensor",
    lambda *arguments: _known_table(*arguments, counts_writes=False).clone(),
    _new_table,
    waits=True,
)


def table_of(indices: Tensor, rows: int, cols: int, loops: int | None = None) -> Tensor:
    """Returns the table of these rows and columns, which is kept while `indices` stays the same.

    If `loops` is a number, so many loops are appended to the edges. The given loops then keep their
    places in the list of edges, but are not entries.
    """
    if indices.ndim != 2 or indices.shape[0] != 2:
        raise ValueError(f"an edge index has the shape (2, edges), not {tuple(indices.shape)}")
    if indices.dtype not in (torch.int32, torch.int64):
        raise TypeError(f"indices must be int32 or int64, not {indices.dtype}")
    return (_known_table if _is_real(indices) else _arrange)(indices, rows, cols, loops)


def _known_loops(table: Tensor, flipped: bool, rows: int, cols: int, loops: int) -> Tensor:
    def make() -> Tensor:
        return _build(indices_in(table, flipped, rows, cols), rows, cols, loops)

    return recalled(table, ("loops", flipped, loops), make)


_replace_loops = define(
    "replace_loops(Tensor table, bool flipped, SymInt rows, SymInt cols, SymInt loops) -> Tensor",
    lambda *arguments: _known_loops(*arguments).clone(),
    lambda table, flipped, rows, cols, loops: table.new_empty(table.shape[0] + 4 * loops),
    waits=True,
)


def with_new_loops(table: Tensor, flipped: bool, rows: int, cols: int, loops: int) -> Tensor:
    """Returns a table that is not flipped, and that has these loops in place of the given ones."""
    return (_known_loops if _is_real(table) else _replace_loops)(table, flipped, rows, cols, loops)
