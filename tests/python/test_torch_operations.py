"""The operations of `sparsum.torch`, against PyTorch's own on a message for each edge."""

import pytest
from support import data
from training import assert_same_gradients, by_messages, edges, leaves, on_torch_devices, st, torch

SHAPE = (7, 6)


def matrix(index, values=None):
    return st.Matrix.from_edge_index(index, values, shape=SHAPE)


def passes_gradcheck(function, inputs, twice=True):
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
    assert not twice or torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@on_torch_devices
def test_every_constructor_gives_the_same_matrix(device):
    index = edges(device)
    (values,) = leaves(device, 30)
    dense = values.new_zeros(SHAPE).index_put((index[1], index[0]), values, accumulate=True)
    A = st.Matrix.from_coo(index[1].int(), index[0].int(), values, shape=SHAPE)
    assert A.values is values
    assert (A.shape, A.nnz, A.device, A.T.shape) == (SHAPE, 30, index.device, (6, 7))
    assert "7 x 6 with 30 edges" in repr(A)
    assert torch.equal(A.indices(), index.flip(0))
    assert torch.equal(matrix(index).T.indices(), index)
    assert st.Matrix.from_edge_index(index).shape == (6, 6)
    torch.testing.assert_close(A.to("cpu").to_dense(), dense.cpu())
    torch.testing.assert_close(A.to_torch().to_dense(), dense)
    for layout in (torch.sparse_coo, torch.sparse_csr, torch.sparse_csc):
        sparse = dense.detach().to_sparse(layout=layout)
        torch.testing.assert_close(st.Matrix.from_torch(sparse).to_dense(), dense)
    through = st.Matrix.from_torch(torch.sparse_coo_tensor(index.flip(0), values, SHAPE))
    assert_same_gradients(through.to_dense(), dense, [values])


@on_torch_devices
@pytest.mark.parametrize("reduce", ["sum", "mean", "max", "min"])
@pytest.mark.parametrize(
    ("heads", "features"), [(None, ()), (None, (5,)), ((), (8,)), ((), (2, 3)), ((2,), (2, 4))]
)
def test_spmm(device, reduce, heads, features):
    index = edges(device, count=150)
    values, x = leaves(device, (150, *(heads or ())), (6, *features))
    A = matrix(index, None if heads is None else values)
    factors = 1 if heads is None else values.view(*values.shape, *[1] * (x.ndim - values.ndim))
    wanted = by_messages(index, 7, factors * x[index[0]], reduce)
    assert_same_gradients(st.spmm(A, x, reduce=reduce), wanted, [values, x])


@on_torch_devices
def test_batches_and_products_from_the_left(device):
    values, x, y = leaves(device, 30, (3, 6, 2), (4, 7))
    A = matrix(edges(device), values)
    assert_same_gradients(A @ x, A.to_dense() @ x, [values, x])
    assert_same_gradients(st.spmm(A.T, y, dim=-1), y @ A.to_dense(), [values, y])
    assert torch.equal(torch.matmul(A, x), A @ x)
    with pytest.raises(TypeError):
        y @ A
    doubtful = x.new_ones(6, 6, 2)
    with pytest.raises(ValueError, match="dim=0 for heads"):
        A @ doubtful
    assert st.spmm(A, doubtful, dim=0).shape == (7, 6, 2)


@on_torch_devices
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
def test_linear_operations_have_second_derivatives(device, dtype):
    index = edges(device)
    A, B = matrix(index), matrix(index[:, 3:]).T
    v, w, x, q = leaves(device, 30, 27, (6, 2, 3), (7, 2, 3), dtype=dtype)
    dense = A.with_values(v).to_dense()
    torch.testing.assert_close(A.with_values(v) @ x[:, 0], dense @ x[:, 0])
    torch.testing.assert_close(st.sddmm(A, q, x).values, (q[index[1]] * x[index[0]]).sum(-1))
    C = A.with_values(v) @ B.with_values(w)
    torch.testing.assert_close(C.to_dense(), dense @ B.with_values(w).to_dense())
    assert torch.equal(C.indices(), (A.to_dense() @ B.to_dense()).nonzero().T)
    passes_gradcheck(lambda v, x: st.spmm(A.with_values(v), x, "mean"), [v, x])
    passes_gradcheck(lambda q, x: st.sddmm(A, q, x).values, [q, x])
    passes_gradcheck(lambda v, w: (A.with_values(v) @ B.with_values(w)).values, [v, w])


@on_torch_devices
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
@pytest.mark.parametrize("shape", [(6,), (6, 2), (2, 6, 3)])
def test_solve(device, dtype, shape):
    loops = torch.arange(6, device=device).expand(2, -1)
    A = st.Matrix.from_edge_index(torch.cat([loops, edges(device)], 1))
    values, b = leaves(device, 36, shape, dtype=dtype)
    with torch.no_grad():
        values[:6] += 12
    wanted = torch.linalg.inv(A.with_values(values).to_dense()) @ b
    assert_same_gradients(st.solve(A.with_values(values), b), wanted, [values, b])
    passes_gradcheck(lambda v, b: st.solve(A.with_values(v), b), [values, b])
    with pytest.raises(torch.linalg.LinAlgError):
        st.solve(A.with_values(0 * values), b)


def test_solve_returns_an_x_that_only_rounding_limits():
    S = data("matrices/nos7.mtx").tocoo()
    A = st.Matrix.from_coo(*map(torch.tensor, (S.row, S.col, S.data)), shape=S.shape)
    b = torch.ones(S.shape[0], dtype=torch.float64)
    torch.testing.assert_close(
        st.solve(A, b), torch.linalg.solve(A.to_dense(), b), rtol=1e-5, atol=0
    )
    with pytest.raises(torch.linalg.LinAlgError, match="Rounding"):
        st.solve(A, b, rtol=1e-10)


def test_a_large_column_does_not_hide_one_that_has_no_solution():
    steps = torch.eye(50, dtype=torch.float64).diff()
    laplacian = steps @ steps.T
    b = torch.stack([1e5 * laplacian[0], torch.ones(50)], 1)
    with pytest.raises(torch.linalg.LinAlgError):
        st.solve(st.Matrix.from_torch(laplacian.to_sparse()), b, method="direct")


def softmax_by_messages(index, scores):
    powers = (scores - scores.detach().max()).exp()
    return powers / by_messages(index, 7, powers)[index[1]]


@on_torch_devices
def test_softmax(device):
    index = edges(device)
    (values,) = leaves(device, (30, 2))
    found = st.softmax(matrix(index, values + 1000)).values
    assert_same_gradients(found, softmax_by_messages(index, values), [values])
    passes_gradcheck(lambda v: st.softmax(matrix(index, v)).values, [values])


@on_torch_devices
@pytest.mark.parametrize("heads", [(), (3,)])
@pytest.mark.parametrize("has_bias", [False, True])
def test_attention(device, heads, has_bias):
    sources, targets = index = edges(device, count=150)
    shapes = (7, *heads, 4), (6, *heads, 4), (6, *heads, 5), 150
    q, k, v, bias = inputs = leaves(device, *shapes)
    added = bias.view(-1, *[1] * len(heads)) if has_bias else 0
    options = {"bias": bias if has_bias else None}

    def wanted(scores):
        return by_messages(index, 7, softmax_by_messages(index, scores)[..., None] * v[sources])

    scores = (q[targets] * k[sources]).sum(-1) / 2 + added
    assert_same_gradients(st.attention(matrix(index), q, k, v, **options), wanted(scores), inputs)
    scores = torch.nn.functional.leaky_relu(q[targets, ..., 0] + k[sources, ..., 0] + added, 0.2)
    found = st.attention(matrix(index), q[..., 0], k[..., 0], v, score="additive", **options)
    assert_same_gradients(found, wanted(scores), inputs)


@on_torch_devices
def test_attention_takes_huge_scores_and_masked_rows(device):
    index = edges(device)
    q, k, v = leaves(device, (7, 4), (6, 4), (6, 4), dtype=torch.float32)
    bias = torch.where(index[1] == 2, -torch.inf, 0.0)
    out = st.attention(matrix(index), 1e4 * q, k, v, bias=bias)
    assert not out[2].any()
    assert all(x.isfinite().all() for x in (out, *torch.autograd.grad(out.sum(), [q, k, v])))
    with pytest.raises(RuntimeError, match="no second derivatives"):
        torch.autograd.gradgradcheck(lambda v: st.attention(matrix(index), q, k, v), [v.double()])


@on_torch_devices
def test_dropout_follows_the_generator(device):
    A = matrix(edges(device, count=6000))
    inputs = leaves(device, (7, 2, 4), (6, 2, 4), (6, 2, 3), (6000, 2))

    def attended(q, k, v, bias, seed=0):
        if seed is not None:
            torch.manual_seed(seed)
        return st.attention(A, q, k, v, bias=bias, dropout=0.3)

    assert torch.equal(attended(*inputs), attended(*inputs))
    assert not torch.equal(attended(*inputs), attended(*inputs, seed=None))
    passes_gradcheck(attended, inputs, twice=False)
    q, k, v, bias = inputs
    kept = attended(0 * q, k, torch.ones_like(v), 0 * bias)[:6, :, 0]
    assert 0.01 < kept.std() < 0.05
    assert abs(kept.mean() - 1) < 0.02


@on_torch_devices
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_narrow_types_and_autocast(device, dtype):
    values, q, x = leaves(device, 3000, (7, 8), (6, 8), dtype=torch.float32)
    A = matrix(edges(device, count=3000), values)
    for function in (
        lambda q, x: A @ x,
        lambda q, x: st.spmm(A, x, "max"),
        lambda q, x: st.sddmm(A, q, x).values,
        lambda q, x: st.attention(A, q, x, x),
    ):
        with torch.autocast(q.device.type, dtype):
            found = function(q, x)
        assert found.dtype == dtype
        assert torch.equal(found, function(q.to(dtype), x.to(dtype)))
        torch.testing.assert_close(
            found, function(q.to(dtype).float(), x.to(dtype).float()).to(dtype)
        )
        (gradient,) = torch.autograd.grad(found.sum(), x)
        (wanted,) = torch.autograd.grad(function(q, x).sum(), x)
        assert (gradient - wanted).norm() < 0.1 * wanted.norm()


@on_torch_devices
@pytest.mark.parametrize(("rows", "cols"), [(0, 0), (3, 0), (0, 3), (3, 2)])
def test_no_edges(device, rows, cols):
    values, q, x = inputs = leaves(device, 0, (rows, 4), (cols, 4))
    index = torch.empty(2, 0, dtype=torch.int64, device=device)
    A = st.Matrix.from_edge_index(index, values, shape=(rows, cols))
    for found in (
        A @ x,
        st.spmm(A, x, "mean"),
        st.spmm(A, x, "max"),
        st.attention(A, q, x, x),
        (A @ A.T) @ q,
    ):
        assert torch.equal(found, torch.zeros_like(q))
        gradients = torch.autograd.grad(found.sum(), inputs, allow_unused=True)
        assert not any(g is not None and g.any() for g in gradients)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda A, x: matrix(torch.tensor([[0, 6], [0, 0]])), IndexError, "edge 1 has the index 6"),
        (lambda A, x: matrix(torch.tensor([[0], [-1]])), IndexError, "index -1"),
        (lambda A, x: matrix(torch.zeros(2, 1)), TypeError, "int32 or int64"),
        (lambda A, x: matrix(torch.zeros(3, 2).long()), ValueError, r"\(2, edges\)"),
        (lambda A, x: A.with_values(x), ValueError, "each of the 30 edges"),
        (lambda A, x: A @ x[1:], ValueError, "6 nodes"),
        (lambda A, x: A @ x.long(), TypeError, "real or complex"),
        (lambda A, x: A @ x.to("meta"), ValueError, "x is on meta"),
        (lambda A, x: A @ A, ValueError, "cannot be multiplied"),
        (lambda A, x: A.with_values(torch.ones(30, 3)) @ x, ValueError, r"heads \(3,\)"),
        (lambda A, x: st.spmm(A, x, "median"), ValueError, "reduce is one of"),
        (lambda A, x: st.spmm(x, x), TypeError, "Matrix is needed"),
        (lambda A, x: st.sddmm(A, torch.ones(7, 3), x), ValueError, "in q, but"),
        (lambda A, x: st.attention(A, torch.ones(7, 3), x, x), ValueError, "do not suit dot"),
        (lambda A, x: st.attention(A, torch.ones(7, 2), x, x, dropout=2), ValueError, "0 to 1"),
        (lambda A, x: st.solve(A, torch.ones(7)), ValueError, "square"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call(matrix(edges("cpu")), torch.ones(6, 2))


@on_torch_devices
def test_masked_edges_get_no_weight(device):
    A = st.Matrix.from_coo(*torch.tensor([[0, 0, 1], [0, 1, 1]], device=device), shape=2)
    mask = torch.tensor([-1, -torch.inf, -torch.inf], device=device)
    assert st.softmax(A.with_values(mask)).values.tolist() == [1, 0, 0]
    x = torch.tensor([[2.0], [3.0]], device=device)
    assert st.attention(A, x, x, x, bias=mask, negative_slope=0).tolist() == [[2], [0]]


def test_values_that_were_resized_are_an_error():
    values = torch.nn.Parameter(torch.ones(30))
    A = st.Matrix.from_edge_index(edges("cpu", 7, 7), values, shape=7)
    values.data = torch.ones(3)
    for operand in (torch.ones(7), A):
        with pytest.raises(ValueError, match="each of the 30 edges"):
            A @ operand


@on_torch_devices
@pytest.mark.parametrize("loops", [None, 0, 50])
@pytest.mark.parametrize("count", [0, 900, 9000])  # The last has a hub that a GPU declines.
def test_both_ways_to_sort_the_edges_agree(device, loops, count):
    index = edges(device, 60, 50, count).flip(0)
    wanted = torch.cat(st._tables._sorted_parts(index, 60, 50, loops)).cpu()
    places = count + (loops or 0)
    is_entry, offsets = torch.arange(places) < wanted[60], torch.ones(61, dtype=torch.bool)
    counts = torch.cat([offsets, is_entry, is_entry, offsets[:51], is_entry, is_entry])
    for given in (index, index.int(), index.T.contiguous().T):
        assert torch.equal(st._tables.table_of(given, 60, 50, loops).cpu()[counts], wanted[counts])
