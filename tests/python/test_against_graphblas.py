"""Semirings, masks and the verbs on entries against SuiteSparse:GraphBLAS."""

import itertools

import numpy as np
import pytest
from support import DEVICES, host
from twins import MASKS, Draw, Twin, assert_same, assert_values, gb

import sparsum as sps

INTEGERS = ["int32", "uint32", "int64"]
REALS = ["float32", "float64"]
TYPES = ["bool", *INTEGERS, *REALS]

ARITHMETIC = ["plus", "minus", "times", "div", "min", "max", "first", "second", "pair"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
LOGIC = ["and", "or", "xor", "xnor"]
BITS = ["band", "bor", "bxor"]
THEIR_NAMES = {
    **{name: f"l{name}" for name in [*LOGIC, "not"]},
    **{"div": "cdiv", "negate": "ainv", "inverse": "minv", "sign": "signum"},
}


def operators(dtype):
    own = BITS if dtype in INTEGERS else ["atan2", "hypot", "copysign"] if dtype in REALS else []
    return ARITHMETIC + COMPARISONS + LOGIC + own


def monoids(dtype):
    # GraphBLAS has bitwise monoids for unsigned types alone.
    return ["plus", "times", "min", "max", *LOGIC, *(BITS if dtype == "uint32" else [])]


def result_type(name, dtype):
    return "bool" if name in COMPARISONS + LOGIC else dtype


def binary(name, dtype):
    return getattr(gb.binary, THEIR_NAMES.get(name, name))["bool" if name in LOGIC else dtype]


def monoid(name, dtype):
    if dtype == "bool":
        name = {"plus": "or", "max": "or", "times": "and", "min": "and"}.get(name, name)
    return getattr(gb.monoid, THEIR_NAMES.get(name, name))[result_type(name, dtype)]


def semirings(dtype):
    """GraphBLAS wants the operator to give the monoid's type."""
    for add, multiply in itertools.product(monoids(dtype), operators(dtype)):
        if result_type(add, dtype) == result_type(multiply, dtype) or (
            multiply in COMPARISONS and add not in LOGIC
        ):
            yield add, multiply


def semiring(add, multiply, dtype):
    counts = multiply in COMPARISONS and result_type(add, dtype) != "bool"
    theirs = getattr(gb.binary, f"is{multiply}")[dtype] if counts else binary(multiply, dtype)
    return gb.core.operator.get_semiring(monoid(add, dtype), theirs)


def devices_with(cpu_types, other_type):
    return [(d, dtype) for d in DEVICES for dtype in (cpu_types if d == "cpu" else [other_type])]


def cases(choices, *, repeats=1):
    """Makes a test of `check(draw, dtype, choice)`, where the draw is seeded by the case.

    The CPU takes every choice for every type, and one of them on operands large enough for several
    threads. Any other device compiles kernels for each, so it takes one.
    """

    def decorate(check):
        @pytest.mark.parametrize(("device", "dtype"), devices_with(TYPES, "float64"))
        def test(device, dtype):
            every = list(choices(dtype))
            runs = [(Draw(device, "small", check.__name__, dtype).one_of(every), "medium", 0)]
            if device == "cpu":
                runs = [
                    (runs[0][0], "large", 0),
                    *itertools.product(every, ["small"], range(repeats)),
                ]
            for choice, size, run in runs:
                try:
                    check(Draw(device, size, check.__name__, dtype, choice, run), dtype, choice)
                except Exception as error:
                    raise AssertionError(f"{choice} on {size} operands, run {run}") from error

        return test

    return decorate


def update(target, source, op, mask):
    if op is None:
        target.theirs(mask=mask.theirs) << source
    else:  # In two steps, since GraphBLAS 9.4.5 can crash on a mask and an accumulator in one.
        target.theirs(accum=binary(op, source.dtype)) << source.dup(mask=mask.theirs)


def product(a, b, ring):
    return ring(a.theirs @ b.theirs)


@cases(semirings)
def test_matrix_times_matrix(draw, dtype, names):
    m, k, n = draw.lengths(3)
    a, b = draw.sparse((m, k), dtype), draw.sparse((k, n), dtype)
    mask = draw.mask((m, n), draw.one_of(MASKS))
    assert_same(
        sps.matmul(
            a.ours, b.ours, semiring="_".join(names), mask=mask.ours, dtype=typed(names[1], dtype)
        ),
        product(a, b, semiring(*names, dtype)).new(mask=mask.theirs),
        result_type(names[0], dtype),
    )


def in_either_order(draw, make, dtype, extra=()):
    """A matrix, something that `make` gives, and the shape of their product."""
    m, n = draw.lengths(2)
    if draw.one_of([False, True]):
        return draw.sparse((m, n), dtype), make((n, *extra), dtype), (m, *extra)
    return make((*extra, m), dtype), draw.sparse((m, n), dtype), (*extra, n)


def typed(name, dtype):
    """`pair` ignores both operands, so that they do not give it a type."""
    return dtype if name == "pair" else None


@cases(semirings)
def test_matrix_and_sparse_vector(draw, dtype, names):
    a, b, shape = in_either_order(draw, draw.sparse, dtype)
    mask = draw.mask(shape, draw.one_of(MASKS))
    expected = product(a, b, semiring(*names, dtype)).new(mask=mask.theirs)
    options = {"semiring": "_".join(names), "mask": mask.ours, "dtype": typed(names[1], dtype)}
    results = [
        sps.matmul(a.ours, b.ours, direction=way, **options) for way in (None, "push", "pull")
    ]
    for result in results:
        assert_same(result, expected, result_type(names[0], dtype))
        np.testing.assert_array_equal(host(result.values), host(results[0].values))


@cases(semirings)
def test_matrix_and_array(draw, dtype, names):
    a, b, shape = in_either_order(draw, draw.dense, dtype, draw.one_of([(), (), (1,), (5,)]))
    mask = draw.mask(shape, draw.one_of(MASKS))
    fill = draw.one_of([None, True])
    options = {"semiring": "_".join(names), "mask": mask.ours, "dtype": typed(names[1], dtype)}
    assert_same(
        sps.matmul(a.ours, b.ours, fill=fill, **options),
        product(a, b, semiring(*names, dtype)).new(mask=mask.theirs),
        result_type(names[0], dtype),
        fill or monoid(names[0], dtype).identity,
    )


@cases(lambda dtype: ["matrix", "push", "pull"], repeats=8)
def test_reachability_without_values(draw, dtype, kind):
    m, k, n = draw.lengths(3)
    shape = (m, n) if kind == "matrix" else (m,)
    a, b = draw.sparse((m, k), dtype), draw.sparse((k, *shape[1:]), dtype)
    mask = draw.mask(shape, draw.one_of(MASKS))
    name, way = draw.one_of(["any_pair", "plus_pair"]), None if kind == "matrix" else kind
    assert_same(
        sps.matmul(a.ours.with_values(None), b.ours, semiring=name, mask=mask.ours, direction=way),
        product(a, b, getattr(gb.semiring, name)["int64"]).new(mask=mask.theirs),
        "int64",
    )


@cases(lambda dtype: itertools.product(["matrix", "push", "pull", "dense"], MASKS), repeats=2)
def test_products_that_accumulate(draw, dtype, choice):
    kind, mask_kind = choice
    names = draw.one_of([("plus", "times"), ("max", "min"), ("min", "first")])
    op = draw.one_of(["plus", "minus", "min", "second"])
    if kind == "matrix":
        m, k, n = draw.lengths(3)
        a, b, shape = draw.sparse((m, k), dtype), draw.sparse((k, n), dtype), (m, n)
    else:
        a, b, shape = in_either_order(draw, draw.dense if kind == "dense" else draw.sparse, dtype)
    mask = draw.mask(shape, mask_kind)
    expected = product(a, b, semiring(*names, dtype)).new()
    if kind == "matrix":  # It cannot gain entries.
        present = draw.present(shape)
        present[expected.dup(mask=mask.theirs).to_coo()[:2]] = True
        out = draw.stored(host(draw.dense(shape, dtype).ours), present)
    else:
        out = (draw.dense if kind == "dense" else draw.sparse)(shape, dtype)
    update(out, expected, op, mask)
    way = kind if kind in ("push", "pull") else None
    options = {"mask": mask.ours, "accumulate": op, "direction": way, "out": out.ours}
    assert sps.matmul(a.ours, b.ours, semiring="_".join(names), **options) is out.ours
    assert_same(out.ours, out.theirs, dtype)


@cases(lambda dtype: itertools.product(["add", "multiply"], operators(dtype)), repeats=6)
def test_union_and_intersection(draw, dtype, choice):
    verb, name = choice
    shape = tuple(draw.lengths(draw.one_of([1, 2])))
    a, b = (draw.one_of([draw.sparse] * 3 + [draw.dense])(shape, dtype) for _ in range(2))
    mask = draw.mask(shape, draw.one_of(MASKS))
    theirs = a.theirs.ewise_add if verb == "add" else a.theirs.ewise_mult
    assert_same(
        getattr(sps, verb)(a.ours, b.ours, op=name, mask=mask.ours, dtype=typed(name, dtype)),
        theirs(b.theirs, binary(name, dtype)).new(mask=mask.theirs),
        result_type(name, dtype),
    )


def functions(dtype):
    common = ["identity", "negate", "inverse", "abs", "not"]
    if dtype not in REALS:
        return common + (["bnot"] if dtype in INTEGERS else [])
    maths = "sign floor ceil trunc sqrt cbrt exp exp2 expm1 log log2 log10 log1p erf erfc"
    angles = [f"{a}{f}{h}" for a in ("", "a") for f in ("sin", "cos", "tan") for h in ("", "h")]
    return common + maths.split() + angles + ["isnan", "isinf", "isfinite"]


def any_operand(draw, dtype):
    shape = tuple(draw.lengths(draw.one_of([1, 2])))
    return draw.one_of([draw.sparse, draw.sparse, draw.dense])(shape, dtype), shape


@cases(functions, repeats=3)
def test_apply(draw, dtype, name):
    a, shape = any_operand(draw, dtype)
    mask = draw.mask(shape, draw.one_of(MASKS))
    family = gb.unary.ss if name.startswith("erf") else gb.unary
    theirs = getattr(family, THEIR_NAMES.get(name, name))["bool" if name == "not" else dtype]
    assert_same(
        sps.apply(a.ours, name, mask=mask.ours),
        a.theirs.apply(theirs).new(mask=mask.theirs),
        "bool" if name == "not" or name.startswith("is") else dtype,
    )


PREDICATES = {
    "tril": ("tril", 0),
    "triu": ("triu", 0),
    "diagonal": ("diag", 0),
    "offdiagonal": ("offdiag", 0),
    "j <= i - 2": ("tril", -2),
    "j > 3": ("colgt", 3),
    "i <= 4": ("rowle", 4),
    "nonzero": ("valuene", 0),
    "zero": ("valueeq", 0),
    "positive": ("valuegt", 0),
    "nonpositive": ("valuele", 0),
    "negative": ("valuelt", 0),
    "x >= 1": ("valuege", 1),
}


@cases(lambda dtype: PREDICATES, repeats=4)
def test_select(draw, dtype, predicate):
    name, thunk = PREDICATES[predicate]
    if name.startswith("value"):  # GraphBLAS 9.4.5 selects wrongly if it has to cast.
        thunk = np.dtype(dtype).type(thunk)
    shape = tuple(draw.lengths(draw.one_of([1, 2]) if name[:3] in ("val", "row") else 2))
    a = draw.one_of([draw.sparse, draw.dense if len(shape) == 1 else draw.sparse])(shape, dtype)
    mask = draw.mask(shape, draw.one_of(MASKS))
    assert_same(
        sps.select(a.ours, predicate, mask=mask.ours),
        a.theirs.select(getattr(gb.select, name), thunk).new(mask=mask.theirs),
        dtype,
    )


@cases(lambda dtype: itertools.product([None, "plus", "minus", "min"], MASKS), repeats=4)
def test_assign_to_vectors(draw, dtype, choice):
    op, mask_kind = choice
    shape = tuple(draw.lengths(1))
    target = draw.one_of([draw.sparse, draw.dense])(shape, dtype)
    number = Twin(True, gb.Vector.from_scalar(True, *shape, dtype))
    source = draw.one_of([draw.sparse(shape, dtype), draw.dense(shape, dtype), number])
    mask = draw.mask(shape, mask_kind)
    sps.assign(target.ours, source.ours, op=op, mask=mask.ours)
    if isinstance(target.ours, sps.Array):  # It cannot lose entries.
        op = op or "second"
    update(target, source.theirs, op, mask)
    assert_same(target.ours, target.theirs, dtype)


@cases(lambda dtype: itertools.product([None, "plus", "minus"], MASKS), repeats=2)
def test_assign_to_matrices(draw, dtype, choice):
    op, mask_kind = choice
    shape = tuple(draw.lengths(2))
    present = draw.present(shape)
    old, new = (host(draw.dense(shape, dtype).ours) for _ in range(2))
    target, source = draw.stored(old, present), draw.stored(new, present & draw.present(shape))
    mask = draw.mask(shape, mask_kind)
    sps.assign(target.ours, source.ours, op=op, mask=mask.ours)
    update(target, source.theirs, op or "second", mask)
    assert_same(target.ours, target.theirs, dtype)


@cases(lambda dtype: itertools.product(["plus", "min", "second"], MASKS), repeats=3)
def test_accumulate(draw, dtype, choice):
    op, mask_kind = choice
    shape = tuple(draw.lengths(1))
    target, source = (draw.one_of([draw.sparse, draw.dense])(shape, dtype) for _ in range(2))
    mask = draw.mask(shape, mask_kind)
    before, after = target.theirs.dup(), target.theirs
    update(target, source.theirs, op, mask)
    unchanged = before.ewise_mult(after, gb.binary.eq).new()
    changed = sps.accumulate(target.ours, source.ours, op=op, mask=mask.ours)
    assert_same(target.ours, after, dtype)
    assert_same(changed, after.dup(mask=~unchanged.V), dtype)


@cases(monoids, repeats=6)
def test_reduce(draw, dtype, name):
    a, shape = any_operand(draw, dtype)
    wide = "int64" if name == "plus" and dtype not in REALS else result_type(name, dtype)
    theirs = monoid(name, wide)
    whole = (a.theirs.reduce if len(shape) == 1 else a.theirs.reduce_scalar)(theirs).new().value
    total = np.asarray(host(sps.reduce(a.ours, op=name))).reshape(())
    assert_values(total, theirs.identity if whole is None else whole, wide)
    assert sps.count_different(a.ours, 1) == np.count_nonzero(a.theirs.to_coo()[-1] != 1)
    if len(shape) == 2:
        axis = draw.one_of([0, 1])
        mask = draw.mask((shape[1 - axis],), draw.one_of(MASKS))
        fill = draw.one_of([None, True])
        lines = a.theirs.reduce_rowwise if axis == 1 else a.theirs.reduce_columnwise
        assert_same(
            sps.reduce(a.ours, op=name, axis=axis, mask=mask.ours, fill=fill),
            lines(theirs).new(mask=mask.theirs),
            wide,
            fill or theirs.identity,
        )


@cases(operators)
def test_kron(draw, dtype, name):
    a, b = draw.sparse(tuple(draw.lengths(2)), dtype), draw.sparse((3, 4), dtype)
    assert_same(
        sps.kron(a.ours, b.ours, op=name, dtype=typed(name, dtype)),
        a.theirs.kronecker(b.theirs, binary(name, dtype)).new(),
        result_type(name, dtype),
    )


@cases(lambda dtype: ["abs"], repeats=8)
def test_transpose_and_extract(draw, dtype, name):
    m, n = (length + 1 for length in draw.lengths(2))
    a = draw.sparse((m, n), dtype)
    assert_same(sps.transpose(a.ours, op=name), a.theirs.T.apply(name).new(), dtype)
    i, j = draw.random.integers((m, n))
    assert_same(sps.extract(a.ours, rows=i), a.theirs[i, :].new(), dtype)
    assert_same(sps.extract(a.ours, columns=j), a.theirs[:, j].new(), dtype)


@pytest.mark.parametrize(("device", "dtype"), devices_with(INTEGERS, "int32"))
def test_integers_at_their_edges(device, dtype):
    limits = np.iinfo(dtype)
    edges = np.array([limits.min, limits.min + 1, limits.max, 0, 1, 2, 7], dtype)
    edges = np.concatenate([edges, -edges[3:]])
    counts = np.array([0, 1, 5, 31, 32, 33, 63, 64, 65, 127], dtype)
    counts = counts if dtype == "uint32" else np.concatenate([counts, -counts])

    def every_pair(xs, ys):
        draw = Draw(device, "small")
        return (draw.stored(z.ravel(), np.ones(z.size, bool)) for z in np.meshgrid(xs, ys))

    x, y = every_pair(edges, edges)
    for name in ("div", "plus", "minus", "times"):
        expected = x.theirs.ewise_mult(y.theirs, binary(name, dtype)).new()
        assert_same(sps.multiply(x.ours, y.ours, op=name), expected, dtype)
    assert_same(sps.apply(x.ours, "inverse"), x.theirs.apply(gb.unary.minv).new(), dtype)
    x, y = every_pair(edges, counts)
    for name, sign in (("shift_left", 1), ("shift_right", -1)):
        by = (sign * y.theirs.dup(dtype="int64")).new(dtype="int8")
        expected = x.theirs.ewise_mult(by, gb.binary.bshift[dtype]).new()
        assert_same(sps.multiply(x.ours, y.ours, op=name), expected, dtype)
