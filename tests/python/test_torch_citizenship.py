"""`sparsum.torch` under the compiler, checkpointing and data loaders."""

import copy
import gc
import weakref

import pytest
from support import run
from training import Network, assert_same_gradients, edges, leaves, on_torch_devices, st, torch

import sparsum as sps

# PyTorch's compiler uses parts of PyTorch that are deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def everything(index, values, x):
    A = st.Matrix.from_edge_index(index, values, shape=len(x))
    weights = st.softmax(st.sddmm(A, x, x))
    y = (
        weights @ x
        + st.spmm(A, x, "max")
        + st.spmm(A.T, x, "mean")
        + st.attention(A, x, x, x, bias=values)
    )
    loops = torch.arange(len(x), device=x.device)
    diagonal = st.Matrix.from_coo(loops, loops, 2 + x[:, 0] ** 2, shape=len(x))
    return st.solve(diagonal, y) + st.spgemm(A, diagonal) @ x


class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
    """Keeps the first call of each of our operators."""

    def __init__(self):
        super().__init__()
        self.calls = {}

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        if operator.namespace == "sparsum":
            self.calls.setdefault(operator, arguments)
        return operator(*arguments, **(keywords or {}))


@on_torch_devices
def test_each_operator_passes_opcheck(device):
    index = edges(device, 7, 7)
    with Recorder() as recorder:
        everything(index, *leaves(device, 30, (7, 4))).sum().backward()
        table = torch.ops.sparsum.arrange(index, 7, 7, None)
        torch.ops.sparsum.replace_loops(table, True, 7, 7, 7)
    names = {operator.name().partition("::")[2] for operator in recorder.calls}
    assert names == set(torch.ops.sparsum) - {"name"}
    for operator, arguments in recorder.calls.items():
        has_gradient = not operator.name().endswith("backward")
        given = [
            x.detach().requires_grad_(has_gradient and x.is_floating_point())
            if torch.is_tensor(x)
            else x
            for x in arguments
        ]
        assert set(torch.library.opcheck(operator, given).values()) == {"SUCCESS"}


@on_torch_devices
def test_the_compiler_takes_whole_graphs(device):
    backend = "aot_eager" if device == "cpu" else "inductor"
    index = edges(device, 7, 7)
    inputs = leaves(device, 30, (7, 4))
    compiled = torch.compile(everything, fullgraph=True, backend=backend)
    assert_same_gradients(compiled(index, *inputs), everything(index, *inputs), inputs)

    network = Network().double().to(device)
    compiled = torch.compile(network, fullgraph=True, dynamic=True, backend=backend)
    for nodes in (11, 13):
        graph, (x,) = edges(device, nodes, nodes, 5 * nodes), leaves(device, (nodes, 4))
        assert_same_gradients(compiled(x, graph), network(x, graph), [x, *network.parameters()])
    A = st.Matrix.from_edge_index(graph, shape=nodes)
    torch.testing.assert_close(compiled(x, A), network(x, graph))


@on_torch_devices
def test_a_buffer_that_the_compiler_reuses_is_sorted_again(device):
    index = edges(device, 7, 7)
    torch.ops.sparsum.arrange(index, 7, 7, None)
    index.data.copy_(index.flip(0))
    found, wanted = (torch.ops.sparsum.arrange(x, 7, 7, None) for x in (index, index.clone()))
    assert torch.equal(found, wanted)


@on_torch_devices
def test_a_compiled_step_does_not_sort_a_matrix(device, monkeypatch):
    torch.compiler.reset()
    compiled = torch.compile(Network().to(device), fullgraph=True, backend="aot_eager")
    x = torch.randn(7, 4, device=device)
    A = st.Matrix.from_edge_index(edges(device, 7, 7), shape=7)
    first = compiled(x, A)
    monkeypatch.delattr(st._tables, "_build")
    assert torch.equal(compiled(x, A), first)


def test_forward_mode_is_an_error():
    A = st.Matrix.from_edge_index(edges("cpu", 7, 7), shape=7)
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        A @ forward.make_dual(torch.ones(7), torch.ones(7))
    with pytest.raises(RuntimeError, match="functorch"):
        torch.func.jvp(lambda x: A @ x, (torch.ones(7),), (torch.ones(7),))


@on_torch_devices
@pytest.mark.parametrize("is_reentrant", [False, True])
def test_checkpoints_replay_the_dropout(device, is_reentrant):
    from torch.utils.checkpoint import checkpoint

    network, (x,) = Network(dropout=0.5).double().to(device), leaves(device, (7, 4))

    def gradient(forward):
        torch.manual_seed(0)
        x.grad = None
        forward(x, edges(device, 7, 7)).sum().backward()
        return x.grad

    replayed = gradient(lambda *given: checkpoint(network, *given, use_reentrant=is_reentrant))
    assert torch.equal(replayed, gradient(network))


def test_the_bits_do_not_depend_on_the_threads():
    index = edges("cpu", 3000, 3000, 60000)
    values, x = leaves("cpu", 60000, (3000, 16), dtype=torch.float32)
    A = st.Matrix.from_edge_index(index, values, shape=3000)

    def results(threads):
        sps.set_thread_count(threads)
        outputs = A @ x, st.spmm(A, x, "max"), st.attention(A, x, x, x, bias=values)
        return *outputs, *torch.autograd.grad(sum(outputs).square().sum(), [values, x])

    assert all(map(torch.equal, results(1), results(3)))
    sps.set_thread_count(0)


def test_what_is_kept_goes_with_the_edge_index():
    index = edges("cpu", 7, 7)
    A = st.Matrix.from_edge_index(index, shape=7)
    assert st.Matrix.from_edge_index(index, shape=7)._table is A._table
    assert (A @ A)._table is (A @ A)._table
    Network()(torch.ones(7, 4), A)
    tables = [weakref.ref(matrix._table) for matrix in (A, A @ A)]
    assert torch.equal(copy.deepcopy(A).to_dense(), A.to_dense())
    del A, index
    gc.collect()
    assert [table() for table in tables] == [None, None]


def test_forked_workers_build_and_send_matrices():
    program = """
import sys, sparsum
assert "torch" not in sys.modules
import torch, sparsum.torch as st
def sample(n):
    A = st.Matrix.from_edge_index(torch.randint(999, (2, 50000)), shape=999)
    return A, A @ torch.ones(999, 32)
class Samples(torch.utils.data.Dataset):
    __len__, __getitem__ = lambda self: 4, lambda self, n: sample(n)
sample(0)
loader = torch.utils.data.DataLoader(Samples(), None, num_workers=2, multiprocessing_context="fork")
print([torch.equal(A @ torch.ones(999, 32), y) for A, y in loader])
"""
    assert run(program) == str([True] * 4)
