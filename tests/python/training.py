"""The graphs and the references that the tests of `sparsum.torch` share."""

import importlib

import pytest
from support import DEVICES, needs

torch = needs("torch")
st = importlib.import_module("sparsum.torch")

on_torch_devices = pytest.mark.parametrize(
    "device",
    [d for d in DEVICES if d == "cpu" or (d.startswith("cuda") and torch.cuda.is_available())],
)


def edges(device, rows=7, cols=6, count=30):
    """Sources and targets in no order, with repeats, loops and a hub. The last row is empty."""
    generator = torch.Generator().manual_seed(0)
    sources = torch.randint(cols, (count,), generator=generator)
    targets = torch.randint(rows - 1, (count,), generator=generator)
    targets[::3] = 2
    sources[:2], targets[:2] = 1, 1
    return torch.stack([sources, targets]).to(device)


def leaves(device, *shapes, dtype=torch.float64):
    generator = torch.Generator().manual_seed(1)
    return [
        torch.randn(shape, generator=generator, dtype=dtype).to(device).requires_grad_()
        for shape in shapes
    ]


def by_messages(index, rows, messages, reduce="sum"):
    """Reduces a message for each edge, as PyTorch Geometric does."""
    zeros = messages.new_zeros(rows, *messages.shape[1:])
    if reduce == "sum":
        return zeros.index_add(0, index[1], messages)
    targets = index[1].view(-1, *[1] * (messages.ndim - 1)).expand_as(messages)
    name = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    return zeros.scatter_reduce(0, targets, messages, name, include_self=False)


def assert_same_gradients(found, wanted, inputs, their_inputs=None, **tolerances):
    torch.testing.assert_close(found, wanted, **tolerances)
    pull = torch.randn_like(wanted)
    torch.testing.assert_close(
        torch.autograd.grad(found, inputs, pull, allow_unused=True),
        torch.autograd.grad(wanted, their_inputs or inputs, pull, allow_unused=True),
        **tolerances,
    )


class Network(torch.nn.Module):
    def __init__(self, dropout=0.0):
        super().__init__()
        layers = st.nn.GCNConv(4, 8), st.nn.GATConv(8, 4, 2, dropout=dropout), st.nn.SAGEConv(8, 3)
        self.layers = torch.nn.ModuleList(layers)

    def forward(self, x, graph):
        for layer in self.layers:
            x = layer(x, graph).tanh()
        return x
