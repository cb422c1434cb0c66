"""`sparsum.torch` with CUDA's graphs, streams and memory."""

import pytest
from training import Network, edges, leaves, st, torch

import sparsum as sps

NODES = 2000


@pytest.fixture
def job():
    network = Network().cuda()
    (x,) = leaves("cuda", (NODES, 4), dtype=torch.float32)

    def step(graph):
        out = network(x, graph)
        return out.detach(), *torch.autograd.grad(out.square().sum(), [x, *network.parameters()])

    return edges("cuda", NODES, NODES, 40000), step


def captured(work):
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        work()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        return graph, work()


@pytest.mark.filterwarnings("ignore:Synchronization debug mode")
def test_a_known_pattern_needs_no_wait_and_no_memory_of_ours(job):
    index, step = job
    device = sps.Device("cuda")
    device.reset_peak()
    before = device.memory().in_use
    first = step(index)
    try:
        torch.cuda.set_sync_debug_mode("error")
        torch.cuda._sleep(10**9)
        second = step(index)
        assert not torch.cuda.current_stream().query()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert device.memory().peak == before
    assert all(map(torch.equal, first, second))


def test_a_side_stream_gives_the_same(job):
    index, step = job
    wanted = step(index)
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.cuda._sleep(10**8)
        found = step(index.clone())
    side.synchronize()
    assert all(map(torch.equal, found, wanted))


def test_a_replay_follows_the_edge_index(job):
    index, step = job
    graph, results = captured(lambda: step(index))
    index.copy_(index.flip(0))
    graph.replay()
    torch.testing.assert_close(results, step(index.clone()))


def test_a_captured_step_does_not_sort_a_matrix(job, monkeypatch):
    index, step = job
    A = st.Matrix.from_edge_index(index, shape=NODES)
    wanted = step(A)
    monkeypatch.delattr(st._tables, "_build")
    graph, results = captured(lambda: step(A))
    graph.replay()
    torch.testing.assert_close(results, wanted)


def test_writes_that_pytorch_does_not_count_are_noticed():
    with torch.inference_mode():
        index = edges("cuda", 7, 7)
        first = st.Matrix.from_edge_index(index, shape=7)
        assert st.Matrix.from_edge_index(index, shape=7)._table is first._table
        index.copy_(index.flip(0))
        assert torch.equal(st.Matrix.from_edge_index(index, shape=7).to_dense(), first.T.to_dense())


def test_each_replay_drops_other_weights():
    A = st.Matrix.from_edge_index(edges("cuda", NODES, NODES, 40000), shape=NODES)
    x = torch.randn(NODES, 8, device="cuda")
    graph, (out, square) = captured(lambda: (st.attention(A, x, x, x, dropout=0.5), (A @ A).values))
    graph.replay()
    first = out.clone()
    graph.replay()
    assert not torch.equal(first, out)
    assert torch.equal(square, (A @ A).values)
