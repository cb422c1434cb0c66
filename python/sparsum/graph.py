"""Graph algorithms, which accept any library's sparse matrices.

A graph is a square matrix. Each stored entry (i, j) is the edge i → j, even if its value is zero.
An undirected graph stores each edge in both directions. Results are dense arrays on the matrix's
device.

>>> path = scipy.sparse.eye_array(4, k=1)
>>> sps.graph.bfs(path, source=1)
array([-1,  0,  1,  2], dtype=int32)
"""

from sparsum._graph import (
    betweenness,
    bfs,
    clustering,
    communities,
    components,
    core_numbers,
    distances,
    label_propagation,
    modularity,
    pagerank,
    spanning_forest,
    sssp,
    triangles,
)

__all__ = [
    "betweenness",
    "bfs",
    "clustering",
    "communities",
    "components",
    "core_numbers",
    "distances",
    "label_propagation",
    "modularity",
    "pagerank",
    "spanning_forest",
    "sssp",
    "triangles",
]
