"""Graph convolutions that take the arguments and the state dicts of PyTorch Geometric's.

A graph is an edge index, a sparse tensor whose rows are the targets, or a `sparsum.torch.Matrix`.
"""

from sparsum.torch.nn._gat import GATConv
from sparsum.torch.nn._gcn import GCNConv
from sparsum.torch.nn._sage import SAGEConv

__all__ = ["GATConv", "GCNConv", "SAGEConv"]
