"""`sparsum.torch` on random patterns, from several threads, and stopped at any point."""

import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis.strategies import integers, sampled_from
from training import (
    Network,
    assert_same_gradients,
    by_messages,
    edges,
    leaves,
    on_torch_devices,
    st,
    torch,
)

sides = sampled_from([1, 2, 9, 70])


@on_torch_devices
@settings(max_examples=120)
@given(
    sides,
    sides,
    sampled_from([0, 1, 40, 3000]),
    sampled_from([1, 3]),
    sampled_from([1, 5, 33]),
    integers(0, 999),
)
def test_random_patterns(device, rows, cols, count, heads, width, seed):
    generator = torch.Generator().manual_seed(seed)
    # The fourth power makes hubs, repeated edges and empty rows.
    index = torch.rand(2, count, generator=generator) ** 4 * torch.tensor([[cols], [rows]])
    sources, targets = index = index.long().to(device)
    shapes = (count, heads), (rows, heads, width), (cols, heads, width)
    values, q, x = inputs = leaves(device, *shapes)
    A = st.Matrix.from_edge_index(index, values, shape=(rows, cols))

    def agree(found, wanted):
        # The added zero gives each input a gradient.
        pair = [y + 0 * sum(map(torch.sum, inputs)) for y in (found, wanted)]
        assert_same_gradients(*pair, inputs)

    for reduce in ("sum", "mean", "max", "min"):
        wanted = by_messages(index, rows, values[..., None] * x[sources], reduce)
        agree(st.spmm(A, x, reduce, dim=0), wanted)
    agree(st.sddmm(A, q, x, dim=0).values, (q[targets] * x[sources]).sum(-1))
    scores = (q[targets] * x[sources]).sum(-1) / width**0.5 + values
    powers = (scores - by_messages(index, rows, scores.detach(), "max")[targets]).exp()
    weights = powers / by_messages(index, rows, powers)[targets]
    wanted = by_messages(index, rows, weights[..., None] * x[sources])
    agree(st.attention(A, q, x, x, bias=values, dim=0), wanted)


def step(network, x, index):
    """The output and the gradients of a step that calls each kind of operator."""
    A = st.Matrix.from_edge_index(index, shape=len(x))
    y = st.spgemm(A, A) @ st.spmm(A, network(x, index), "max")
    return y, *torch.autograd.grad(y.square().sum(), [x, *network.parameters()])


@on_torch_devices
def test_four_threads_share_an_edge_index(device):
    network, (x,) = Network().double().to(device), leaves(device, (300, 4))
    wanted = step(network, x, edges(device, 300, 300, 3000))
    with ThreadPoolExecutor(4) as pool:
        for _ in range(5):
            index = edges(device, 300, 300, 3000)  # The threads race to make its patterns.
            for running in [pool.submit(step, network, x, index) for _ in range(8)]:
                assert all(map(torch.equal, running.result(), wanted))


def stopped(error, after, work):
    """Raises `error` from our package's call number `after` of a built-in, as a signal or a failed
    allocation would. Returns whether `work` got that far."""
    calls = itertools.count()

    def watch(frame, event, _):
        is_ours = frame.f_globals.get("__package__") == "sparsum.torch"
        if event == "c_call" and is_ours and next(calls) == after:
            raise error

    sys.setprofile(watch)
    try:
        work()
    except type(error):
        return True
    finally:
        sys.setprofile(None)
    assert next(calls) <= after, "the error was swallowed"
    return False


@on_torch_devices
@pytest.mark.parametrize("error", [KeyboardInterrupt(), MemoryError()], ids=repr)
def test_a_step_that_fails_anywhere_keeps_nothing_wrong(device, error):
    network, (x,) = Network().double().to(device), leaves(device, (7, 4))
    wanted = step(network, x, edges(device, 7, 7))
    for after in itertools.count():
        index = edges(device, 7, 7)
        if not stopped(error, after, lambda index=index: step(network, x, index)):
            break
        assert torch.is_grad_enabled()
        assert all(map(torch.equal, step(network, x, index), wanted)), after
    assert after > 100
