"""The layers of `sparsum.torch.nn`, against PyTorch Geometric's."""

import os
import warnings
from pathlib import Path

import pytest
from support import needs, run
from training import Network, assert_same_gradients, edges, leaves, on_torch_devices, st, torch

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    geometric = needs("torch_geometric")

prune = needs("torch.nn.utils.prune")

# On CUDA, the peer advises another package for its maxima.
pytestmark = pytest.mark.filterwarnings("ignore:The usage of `scatter")

NODES, EDGES = 9, 120


def compare(name, arguments, options, x, graph, *more, **keywords):
    """Loads the peer's state into our layer, and compares the outputs and all gradients."""
    torch.manual_seed(0)
    device = (x[0] if isinstance(x, tuple) else x).device
    theirs = getattr(geometric.nn, name)(*arguments, **options).double().to(device)
    ours = getattr(st.nn, name)(*arguments, **options).double().to(device)
    theirs(x, graph, *more, **keywords)
    for parameter in theirs.parameters():
        torch.nn.init.normal_(parameter)
    ours.load_state_dict(theirs.state_dict())
    given = [*(x if isinstance(x, tuple) else [x]), *more]
    inputs = [t for t in given if isinstance(t, torch.Tensor) and t.requires_grad]
    names = dict(theirs.named_parameters())
    found, wanted = (layer(x, graph, *more, **keywords) for layer in (ours, theirs))
    if isinstance(wanted, tuple):
        torch.testing.assert_close(found[1], wanted[1])
        found, wanted = found[0], wanted[0]
    own = [ours.get_parameter(name) for name in names]
    assert_same_gradients(found, wanted, [*inputs, *own], [*inputs, *names.values()])


def adjacency(index):
    weights = torch.linspace(0.5, 2, index.shape[1], dtype=torch.float64, device=index.device)
    return (
        torch.sparse_coo_tensor(index.flip(0), weights, (NODES, NODES)).coalesce().to_sparse_csr()
    )


@on_torch_devices
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"improved": True},
        {"add_self_loops": False},
        {"normalize": False, "bias": False},
        {"aggr": "mean"},
    ],
)
def test_gcn(device, options):
    index = edges(device, NODES, NODES, EDGES)
    x, batch, weights = leaves(device, (NODES, 5), (2, NODES, 5), EDGES)
    compare("GCNConv", (5, 4), options, x, index)
    compare("GCNConv", (-1, 4), options, batch, index)
    # The peer gives each copy of a loop the gradient of the one that counts.
    distinct = index.unique(dim=1)
    weights = weights[: distinct.shape[1]].detach().exp().requires_grad_()
    compare("GCNConv", (5, 4), options, x, distinct, weights)
    compare("GCNConv", (5, 4), options, x, adjacency(index))


@on_torch_devices
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"aggr": "max"},
        {"aggr": "sum", "normalize": True, "bias": False},
        {"project": True, "root_weight": False},
    ],
)
def test_sage(device, options):
    index = edges(device, NODES, NODES, EDGES)
    x, target = leaves(device, (NODES, 5), (12, 3))
    for outputs in (4, 7):
        compare("SAGEConv", (5, outputs), options, x, index)
    compare("SAGEConv", ((5, 3), 4), options, (x, target), index)
    compare("SAGEConv", (5, 4), options, (x, None), index, size=(NODES, 11))
    if not options:
        compare("SAGEConv", (-1, 4), options, x, adjacency(index))


@on_torch_devices
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"heads": 3, "concat": False, "negative_slope": 0.1, "residual": True},
        {"heads": 2, "add_self_loops": False, "edge_dim": 2, "bias": False},
        {"heads": 2, "edge_dim": 2},
        {"heads": 2, "edge_dim": 2, "fill_value": 0.5},
    ],
)
def test_gat(device, options):
    index = edges(device, NODES, NODES, EDGES)
    x, target, features = leaves(device, (NODES, 5), (12, 3), (EDGES, 2))
    compare("GATConv", (-1, 4), options, x, index, features)
    compare("GATConv", (5, 4), options, x, index, features, return_attention_weights=True)
    compare("GATConv", ((5, 3), 4), options, (x, target), index, features)
    compare("GATConv", (5, 4), options, (x, None), index, size=(NODES, 11))
    compare("GATConv", (5, 4), options, x, adjacency(index))


@pytest.mark.parametrize("name", st.nn.__all__)
def test_every_form_of_a_graph_gives_the_same(name):
    layer = getattr(st.nn, name)(3, 2)
    layer.reset_parameters()
    index, x = edges("cpu", NODES, NODES), torch.randn(NODES, 3)
    for graph in (
        index.int(),
        geometric.EdgeIndex(index),
        st.Matrix.from_edge_index(index, shape=NODES),
    ):
        assert torch.equal(layer(x, graph), layer(x, index))
    assert repr(layer).startswith(f"{name}(3, 2")


@pytest.mark.parametrize("name", st.nn.__all__)
def test_a_changed_graph_is_noticed(name):
    layer = getattr(st.nn, name)(3, 2)
    index, x = edges("cpu", NODES, NODES), torch.randn(NODES, 3)
    with torch.inference_mode():
        layer(x, index)
    layer(x, index).sum().backward()
    index[0, 5:9] = 0
    assert torch.equal(layer(x, index), layer(x, index.clone()))
    index.numpy()[1, 5:9] = 3
    assert torch.equal(layer(x, index), layer(x, index.clone()))


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv"])
def test_lazy_layers_are_like_others(name):
    x, index = torch.randn(NODES, 5), edges("cpu", NODES, NODES, EDGES)
    layer, loaded = (getattr(st.nn, name)(-1, 4, bias=False) for _ in range(2))
    assert torch.equal(layer(x, index), layer(x, index))
    layer(x, index).relu_().sum().backward()
    loaded.load_state_dict(layer.state_dict())
    loaded.reset_parameters()
    assert not any(map(torch.equal, loaded.parameters(), layer.parameters()))


def test_edges_may_have_a_column_of_weights_or_a_lazy_width():
    x, column = leaves("cpu", (NODES, 5), (EDGES, 1))
    index = edges("cpu", NODES, NODES, EDGES)
    compare("GCNConv", (5, 4), {"normalize": False}, x, index, column)
    compare("GATConv", (5, 4), {"edge_dim": -1}, x, index, column)


@pytest.mark.parametrize("name", ["GCNConv", "SAGEConv", "GATConv"])
@pytest.mark.parametrize("outputs", [3, 8])
def test_a_pruned_layer_follows_its_weights(name, outputs):
    index, x = edges("cpu", NODES, NODES, EDGES), torch.randn(NODES, 5)
    pruned, plain = (getattr(st.nn, name)(5, outputs) for _ in range(2))
    with torch.no_grad():
        pruned.load_state_dict(plain.state_dict())
        for ours, theirs in zip(pruned.children(), plain.children(), strict=True):
            prune.random_unstructured(ours, "weight", 0.5)
            ours.weight_orig.mul_(2)
            theirs.weight.mul_(2 * ours.weight_mask)
    torch.testing.assert_close(pruned(x, index), plain(x, index))


def test_a_cached_gcn_keeps_its_first_graph():
    layer, index, x = (
        st.nn.GCNConv(3, 2, cached=True),
        edges("cpu", NODES, NODES),
        torch.randn(NODES, 3),
    )
    assert torch.equal(layer(x, index), layer(x, index[:, :3]))


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: st.nn.GCNConv(3, 2, flow="target_to_source"), ValueError),
        (lambda: st.nn.GCNConv(3, 2, node_dim=0), TypeError),
        (lambda: st.nn.GCNConv(3, 2, add_self_loops=True, normalize=False), ValueError),
        (lambda: st.nn.SAGEConv(3, 2, aggr="lstm"), ValueError),
        (lambda: st.nn.SAGEConv(3, 2, aggr=["mean", "max"]), ValueError),
        (lambda: st.nn.GATConv(3, 2, aggr="mean"), ValueError),
        (lambda: st.nn.GATConv(3, 2, fill_value="mul"), ValueError),
        (lambda: st.nn.GATConv(3, 2)(torch.ones(2, 3), edges("cpu")), IndexError),
        (lambda: st.nn.SAGEConv(3, 2)(torch.ones(7, 3), edges("cpu"), size=(7, 9)), ValueError),
        (lambda: st.nn.SAGEConv(3, 2)(torch.ones(7, 3).numpy(), edges("cpu")), TypeError),
        (lambda: st.nn.GCNConv(3, 2)(torch.ones(7), edges("cpu")), ValueError),
        (lambda: geometric.nn.to_hetero(Network(), (["a"], [("a", "to", "a")])), TypeError),
    ],
)
def test_what_is_not_served_is_an_error(make, error):
    with pytest.raises(error):
        make()


@on_torch_devices
def test_the_example_learns_citeseer_and_repeats_its_bits(device):
    if "SPARSUM_DATA" not in os.environ and "CI" not in os.environ:
        pytest.skip("needs SPARSUM_DATA")
    example = Path(__file__).parents[2] / "examples" / "train_gcn.py"
    folder = Path(os.environ["SPARSUM_DATA"], "jobs", "learning")
    program = f"""
import runpy, torch
train = runpy.run_path({str(example)!r})["train"]
(accuracy, first), (_, second) = (train({str(folder)!r}, {device!r}) for _ in range(2))
print(accuracy, all(map(torch.equal, first.parameters(), second.parameters())))
"""
    accuracy, is_same = run(program).split()
    assert float(accuracy) >= 0.68
    assert is_same == "True"
