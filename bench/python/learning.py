"""Races a forward and backward step of each layer against PyTorch Geometric at its best.

The peer gets an edge index and a sparse adjacency, compiled and not, and may cache its normalised
graph. On "sampled", each step gets a new subgraph as an edge index, so neither side can keep
anything. Memory is the peak that PyTorch allocates on CUDA, with the features and the graph.
"""

from __future__ import annotations

import argparse
import functools
import itertools
import json
import os
import statistics
import timeit
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import torch_geometric
from benchmark import compared, race

import sparsum as sps
import sparsum.torch as st

WIDTH = 128
FILES = {"citeseer": "jobs/learning/citeseer.mtx.gz", "Cornell5": "graphs/Cornell5.mtx.gz"}
LAYERS: dict[str, Callable[..., Any]] = {
    "gcn": lambda nn, **options: nn.GCNConv(WIDTH, WIDTH, **options),
    "sage": lambda nn, **_: nn.SAGEConv(WIDTH, WIDTH),
    "gat": lambda nn, **_: nn.GATConv(WIDTH, WIDTH // 4, heads=4),
}
SAMPLED_EDGES = 100_000


def graph_named(name: str, device: str) -> tuple[Any, int]:
    """Returns an edge index that is sorted by targets, and the number of nodes."""
    if name == "sampled":  # 10,000 targets have ten neighbours each, among 50,000 nodes.
        sources = torch.randint(SAMPLED_EDGES // 2, (SAMPLED_EDGES,))
        index = torch.stack([sources, torch.arange(SAMPLED_EDGES) // 10])
        return index.to(device), SAMPLED_EDGES // 2
    A = (
        sps.read(Path(os.environ["SPARSUM_DATA"], FILES[name]))
        if name in FILES
        else sps.generate(name)
    )
    targets, sources = A.to_scipy().tocoo().coords
    index = torch.stack([torch.as_tensor(sources), torch.as_tensor(targets)])
    return index.to(device, torch.int64), A.shape[0]


def peers(
    kind: str, index: Any, nodes: int, is_new: bool, compiles: bool
) -> Iterator[tuple[str, Any, Callable[[], Any]]]:
    """Each way to run the peer has a layer, and a function that gives a step its graph."""

    def adjacency() -> Any:
        return torch_geometric.utils.to_torch_csr_tensor(index.flip(0), size=nodes)

    def layer() -> Any:
        return LAYERS[kind](torch_geometric.nn, cached=not is_new)

    if kind != "gat":
        yield "adjacency", layer(), adjacency if is_new else functools.cache(adjacency)
    yield "edge index", layer(), index.clone if is_new else lambda: index
    if compiles:
        yield "compiled", layer(), index.clone if is_new else lambda: index


def measure(
    name: str, index: Any, nodes: int, kind: str, arguments: argparse.Namespace
) -> dict[str, Any]:
    x = torch.randn(nodes, WIDTH, device=index.device, requires_grad=True)
    pull = torch.randn_like(x)
    finish = torch.cuda.synchronize if x.is_cuda else lambda: None

    def step(layer: Any, graph: Callable[[], Any]) -> Any:
        gradients = torch.autograd.grad(layer(x, graph()), [x, *layer.parameters()], pull)
        finish()
        return gradients[0]

    def seconds(work: Callable[[], Any]) -> float:
        once = timeit.timeit(work, number=1)
        return (
            once
            if once > 1
            else statistics.median(
                timeit.repeat(work, number=1, repeat=3 + min(int(0.05 / once), 50))
            )
        )

    def peak(work: Callable[[], Any]) -> int:
        if not x.is_cuda:
            return 0
        torch.cuda.reset_peak_memory_stats()
        work()
        return int(torch.cuda.max_memory_allocated())

    is_new = name == "sampled"
    layer = LAYERS[kind](st.nn).to(x.device)
    own_index = index.clone()
    ours = functools.partial(step, layer, own_index.clone if is_new else lambda: own_index)
    wanted = ours().cpu()
    row: dict[str, Any] = {"bytes": peak(ours), "peers": {}}
    best: tuple[float, Callable[[], Any]] = (float("inf"), ours)
    for way, theirs, graph in peers(kind, index, nodes, is_new, arguments.compile):
        theirs.to(x.device).load_state_dict(layer.state_dict())
        work = functools.partial(step, theirs, graph)
        # The first step fills the peer's cache, which the compiler cannot do.
        error = float((work().cpu() - wanted).norm() / wanted.norm())
        if way == "compiled":
            torch.compiler.reset()
            work = functools.partial(step, torch.compile(theirs), graph)
            work()
        # With an adjacency, the peer adds a second loop where there is one, and merges repeats.
        if error > (0.1 if way == "adjacency" else 1e-3):
            raise RuntimeError(f"{name} {kind}: the gradients differ by {error:.2g} with {way}")
        row["peers"][way] = seconds(work)
        if row["peers"][way] < best[0]:
            best = row["peers"][way], work
            row |= {"against": way, "peer_bytes": peak(work)}
    label = f"{name} {kind}"
    if best[0] > 0.5:
        row |= compared(label, seconds(ours), best[0])
    else:
        row |= race(label, ours, best[1], 5 + min(int(0.1 / best[0]), 200))
    memory = f"{row['bytes'] / 1e9:.2f} and {row['peer_bytes'] / 1e9:.2f} GB"
    print(f"{'':<22}against {row['against']}; {memory}")
    return row


def narrow_products(name: str, index: Any, nodes: int) -> dict[str, float]:
    """Races SpMM in bfloat16 against our own in float32."""
    A = st.Matrix.from_edge_index(
        index, torch.rand(index.shape[1], device=index.device), shape=nodes
    )
    wide = torch.randn(nodes, WIDTH, device=index.device)

    def product(x: Any) -> None:
        A @ x
        if x.is_cuda:
            torch.cuda.synchronize()

    runs = [functools.partial(product, x) for x in (wide.bfloat16(), wide)]
    for run in runs:
        run()
    return race(f"{name} bfloat16", runs[0], runs[1], 9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", help="generators, or names from the suite")
    parser.add_argument(
        "--layers", nargs="+", choices=[*LAYERS, "bfloat16"], default=[*LAYERS, "bfloat16"]
    )
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--compile", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    versions = f"PyTorch {torch.__version__} and PyTorch Geometric {torch_geometric.__version__}"
    print(f"{versions} on {sps.Device(arguments.device).model}")
    table = {}
    for name in arguments.graphs or itertools.chain(
        FILES if "SPARSUM_DATA" in os.environ else [], ["sampled", "rmat:20"]
    ):
        index, nodes = graph_named(name, arguments.device)
        for kind in arguments.layers:
            is_layer = kind in LAYERS
            table[f"{name} {kind}"] = (
                measure(name, index, nodes, kind, arguments)
                if is_layer
                else narrow_products(name, index, nodes)
            )
    if arguments.json:
        arguments.json.write_text(json.dumps(table, indent=1))


if __name__ == "__main__":
    main()
