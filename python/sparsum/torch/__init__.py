"""Sparse matrices for training with PyTorch, on the CPU and on CUDA.

Tensors go in and come out, and gradients reach the values and the dense operands.
`sparsum.torch.nn` has layers that stand in for those of PyTorch Geometric.

>>> import torch
>>> import sparsum.torch as st
>>> A = st.Matrix.from_edge_index(torch.tensor([[0, 1, 1], [1, 0, 1]]), shape=2)
>>> A @ torch.tensor([1.0, 10.0])
tensor([10., 11.])
"""

from sparsum.torch import nn
from sparsum.torch._attention import attention, softmax
from sparsum.torch._matrix import Matrix
from sparsum.torch._products import sddmm, spgemm, spmm
from sparsum.torch._solve import solve

__all__ = ["Matrix", "attention", "nn", "sddmm", "softmax", "solve", "spgemm", "spmm"]
