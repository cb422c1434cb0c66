// A use of each public name for operations, plans, graphs and solvers.
#include "samples.hpp"

namespace sparsum::test {
namespace {

constexpr DType real = DType::float64;

void algebra() {
  const Operator op("a * x", Bindings{{"a", 2}});
  assert(op.text == "a * x" && op.bindings.size() == 1);

  const Monoid monoid("hypot(x, y)", 0);
  assert(monoid.op.text == "hypot(x, y)" && monoid.identity.has_value());

  const Semiring semiring("min_plus");
  assert(semiring.add.op.text == "min" && semiring.multiply.text == "plus");
  assert(is(matmul(sample(), reals({1.5, 1}), {.semiring = Semiring("max", "times")}), {3, 3}));

  const Mask mask(sample(), MaskOptions{.where = "x > 1", .complement = true});
  const Container source = mask.source;
  assert(is(apply(std::get<SparseMatrix>(source), op, {.mask = mask}), {0, 0, 2, 0}));
}

void products() {
  const SparseMatrix a = sample();
  const Array x = reals({1, 10});
  const MatmulOptions dense{.semiring = "plus_times",
                            .mask = x,
                            .alpha = 2,
                            .beta = 1,
                            .accumulate = {},
                            .fill = {},
                            .dtype = real,
                            .out = x.copy(),
                            .winners = {}};
  assert(is(matmul(a, x, dense), {5, 72}) && is(matmul(x, a), {12, 30}));

  const Array column = x.reshape({2, 1});
  assert(
      is(attention(a, column, column, column, AttentionOptions{.heads = 1, .scale = 0}), {1, 5.5}));

  const SparseVector v = SparseVector::from_dense(x);
  const VectorMatmulOptions pushed{.semiring = {},
                                   .mask = v,
                                   .alpha = 2,
                                   .beta = {},
                                   .accumulate = "max",
                                   .direction = Direction::push,
                                   .dtype = real,
                                   .out = v.copy()};
  assert(is(matmul(a, v, pushed), {4, 62}) && is(matmul(v, a), {12, 30}));
  assert(count_up({Direction::automatic, Direction::push, Direction::pull}));

  const SparseMatmulOptions sparse{.semiring = {},
                                   .mask = a,
                                   .alpha = 2,
                                   .beta = {},
                                   .accumulate = {},
                                   .dtype = real,
                                   .out = {},
                                   .memory_limit = 1 << 30,
                                   .top_k = 1,
                                   .threshold = 9};
  assert(is(matmul(a, a, sparse), {0, 0, 0, 18}));
  assert(is(matmul(to_dense(a), to_dense(a), {.mask = a}), {4, 0, 5, 9}));
}

Array workspace(int64_t bytes) { return Array::empty({bytes / 8 + 1}, real); }

void plans() {
  const SparseMatrix a = sample();
  const Array room = workspace(SpmvPlan::workspace_bytes(a.shape(), a.nnz(), real));
  SpmvPlan times(a, SpmvPlanOptions{.dtype = real, .memory_limit = 1 << 30, .workspace = room});
  times.update(a.with_values(reals({1, 2, 3})));
  assert(is(times(reals({1, 10})), {1, 32}) && times.bytes() >= 0 && !times.layout().empty());
  assert(times.device() == Device() && times.shape() == a.shape() && times.dtype() == real);

  const SpgemmPlan square(
      a, a,
      SpgemmPlanOptions{.dtype = real,
                        .memory_limit = 1 << 30,
                        .workspace = workspace(SpgemmPlan::workspace_bytes(a, a))});
  assert(is(square(a, a), {4, 0, 5, 9}) && square.pattern().nnz() == SpgemmPlan::count(a, a));
  assert(square.device() == Device() && square.dtype() == real && square.bytes() >= 0);

  const AssemblyPlan assemble(
      {1, 1}, integers({1, 1}), integers({1, 1}),
      AssemblyPlanOptions{.base = 1,
                          .combine = Combine::last,
                          .workspace = workspace(AssemblyPlan::workspace_bytes(2))});
  assert(is(assemble(reals({4, 5}), AssembleOptions{.out = assemble.pattern().astype(real)}), {5}));
  assert(assemble.device() == Device() && is(assemble.entries(), {0, 0}));
}

void elementwise() {
  const SparseMatrix a = sample();
  const Array x = reals({0, 2});
  const SparseVector v = SparseVector::from_dense(x);
  const AddOptions sum{
      .op = "plus", .mask = a, .alpha = 2, .beta = 1, .dtype = real, .out = a.copy()};
  assert(is(add(a, a, sum), {6, 0, 3, 9}) && is(add(x, 1), {1, 3}) && is(add(v, v), {0, 4}));
  assert(is(add(v, x), {0, 4}) && is(add(x, v), {0, 4}));

  const MultiplyOptions least{.op = "min", .mask = a, .dtype = real, .out = a.copy()};
  assert(is(multiply(a, a, least), {2, 0, 1, 3}) && is(multiply(x, x), {0, 4}));
  assert(is(multiply(a, 2), {4, 0, 2, 6}) && is(multiply(x, a), {0, 0, 0, 6}));
  assert(is(multiply(v, v), {0, 4}) && is(multiply(v, 3), {0, 6}) && is(multiply(3, v), {0, 6}));

  assert(is(divide(x, 4, DivideOptions{.dtype = real, .out = x.copy()}), {0, 0.5}));
  assert(is(divide(v, 2), {0, 1}) && is(divide(a, 2), {1, 0, 0.5, 1.5}));

  assert(is(apply(x, "x + 1", ApplyOptions{.mask = v, .dtype = real, .out = x.copy()}), {0, 3}));
  assert(is(apply(v, "x + i"), {0, 3}) && select(x, "x < 1").nnz() == 1);
  assert(is(select(v, "x > 0", SelectOptions{.mask = v, .out = v.copy()}), {0, 2}));
  assert(is(select(a, "i == j"), {2, 0, 0, 3}));

  assign(x, 5, AssignOptions{.op = "plus", .mask = v});
  assert(is(accumulate(x, v, AccumulateOptions{.op = "times", .mask = v}), {0, 14}));
}

void reductions() {
  const Array x = reals({3, 4});
  assert(is(reduce(sample(), ReduceOptions{.op = "max",
                                           .per = Per::row,
                                           .mask = reals({0, 1}),
                                           .initial = 7,
                                           .fill = -1,
                                           .dtype = real,
                                           .out = x.copy()}),
            {-1, 7}));
  assert(is(dot(x, x, DotOptions{.dtype = real, .out = reals({0})}), {25}));
  assert(is(norm(x, NormOptions{.order = Norm::one, .dtype = real, .out = reals({0})}), {7}));
  assert(count_different(x, 3) == 1);
  assert(count_up({Per::whole, Per::row, Per::column}));
  assert(count_up({Norm::one, Norm::two, Norm::infinity}));
}

void statistics() {
  const SparseOperand a = sample();
  assert(is(max(a, PerOptions{.per = Per::row}), {2, 3}) && is(min(a), {0}));
  assert(is(argmax(a), {3}) && is(argmin(a), {1}) && is(trace(sample()), {5}));
  assert(is(count_nonzero(a), {3}) && is(nonzero(a).rows, {0, 1, 1}));
  assert(is(mean(a, MeanOptions{.per = Per::row, .dtype = real}), {1, 2}));
  assert(is(norm(a, SparseNormOptions{.order = Norm::one, .per = Per::row}), {2, 4}));
  assert(is(normalize(sample(), NormalizeOptions{.order = Norm::one, .per = Per::row}),
            {1, 0, 0.25, 0.75}));

  const Comparand two = 2;
  assert(std::get<SparseMatrix>(compare(sample(), Relation::ge, two)).nnz() == 2);
  assert(is(std::get<SparseMatrix>(maximum(sample(), two)), {2, 2, 2, 3}));
  assert(is(std::get<SparseMatrix>(minimum(sample(), two)), {2, 0, 1, 2}));
  assert(count_up(
      {Relation::eq, Relation::ne, Relation::lt, Relation::le, Relation::gt, Relation::ge}));
}

void structure() {
  const SparseMatrix a = sample();
  const SparseMatrix one = identity(1, IdentityOptions{.dtype = real, .device = Device()});
  assert(is(from_diagonal(reals({4, 5})), {4, 0, 0, 5}));
  assert(is(transpose(a, TransposeOptions{.conjugate = true, .op = "-x"}), {-2, -1, 0, -3}));
  assert(is(tril(a), {2, 0, 1, 3}) && is(triu(a), {2, 0, 0, 3}));
  assert(prune(a, PruneOptions{.tolerance = 1}).nnz() == 2);
  assert(vstack({a, a}, StackOptions{.dtype = real}).rows() == hstack({a, a}).cols());
  assert(is(kron(a, one, KronOptions{.op = "plus", .dtype = real}), {3, 0, 2, 4}));

  assert(is(diags({reals({4})}, {1}, DiagsOptions{.shape = MatrixShape{1, 2}, .dtype = real}),
            {0, 4}));
  assert(is(block_array(BlockGrid{{one, {}}, {one, one}}), {1, 0, 1, 1}));
  assert(is(block_diag({one, one}), {1, 0, 0, 1}) && reshape(a, {1, 4}).cols() == 4);
  assert(is(permute(a, integers({1, 0})), {3, 1, 0, 2}));
  SparseMatrix grown = sample();
  insert_entries(grown, integers({0}), integers({1}), 7);
  assert(is(grown, {2, 7, 1, 3}));

  const Selection last = IndexRange{.begin = 1, .end = 2, .step = 1};
  assert(is(extract(a, ExtractOptions{.rows = last, .columns = integers({1, 0})}), {3, 1}));
  assert(is(extract(a, Row(1)), {1, 3}) && Row(1).index == 1);
  assert(is(extract(a, Column(1)), {0, 3}) && Column(1).index == 1);
}

void graphs() {
  const SparseMatrix a = sample();
  const graph::BfsResult search = graph::bfs(a, 1, graph::BfsOptions{.parents = true});
  assert(is(search.levels, {1, 0}) && is(*search.parents, {1, 1}));
  assert(is(graph::sssp(a, 1, graph::SsspOptions{.dtype = real}), {1, 0}));
  assert(is(graph::pagerank(a, graph::PagerankOptions{.damping = 0,
                                                      .tolerance = {},
                                                      .iterations = 1,
                                                      .personalization = reals({1, 3}),
                                                      .weighted = true,
                                                      .dtype = real}),
            {0.25, 0.75}));
  assert(is(graph::components(a), {0, 0}));

  const graph::TrianglesResult found =
      graph::triangles(a, graph::TrianglesOptions{.per_vertex = true});
  assert(found.total == 0 && is(*found.per_vertex, {0, 0}));
}

void graph_analyses() {
  const SparseMatrix a = sample();
  const graph::ShortestPathsResult paths =
      graph::shortest_paths(a, {1}, graph::ShortestPathsOptions{.parents = true, .dtype = real});
  assert(is(paths.distances, {1, 0}) && is(*paths.parents, {1, 1}));
  assert(is(graph::distances(a, {1}, graph::SsspOptions{}), {1, 0}));
  assert(is(graph::components(a, graph::ComponentsOptions{.strong = true}), {0, 1}));
  assert(is(graph::core_numbers(a), {1, 1}) && is(graph::clustering(a), {0, 0}));
  assert(is(
      graph::betweenness(
          a, graph::BetweennessOptions{.sources = {}, .samples = 1, .seed = 1, .normalized = true}),
      {0, 0}));
  assert(is(graph::spanning_forest(a), {0, 1, 0, 0}));
  assert(is(graph::label_propagation(a, graph::LabelPropagationOptions{.iterations = 1}), {1, 0}));
  const Array labels = graph::communities(
      a, graph::CommunitiesOptions{.resolution = 0, .weighted = true, .seed = 1});
  assert(graph::modularity(a, labels,
                           graph::ModularityOptions{.resolution = 0, .weighted = false}) == 1);
}

void solvers() {
  const SparseMatrix a = from_diagonal(reals({2, 4}));
  const Array b = reals({2, 8});
  const LinearFunction times = [&](const Array& x, const Array& y) { matmul(a, x, {.out = y}); };
  const Preconditioner jacobi = Jacobi{.block_size = 1, .matrix = a};
  const SolverOptions how{
      .method = SolverMethod::cg, .preconditioner = jacobi, .restart = {}, .dtype = real};
  const auto go_on = [](int64_t, double) { return true; };
  const SolveOptions options{.rtol = 1e-9,
                             .atol = 0,
                             .max_iterations = 5,
                             .guess = reals({0, 0}),
                             .callback = go_on,
                             .callback_interval = 1,
                             .out = b.copy()};

  const SolveResult result = solve(LinearOperator(times), b, how, options);
  assert(result && result.backward_error < 1e-9 && name_of(result.method) == "cg");
  assert(result.converged && name_of(result.reason) == "converged" && result.iterations == 1);
  assert(is(result.x, {1, 2}) && result.residual == 0);
  assert(result.preconditioner == "jacobi" && result.history.size() == 2 && result.message.empty());
  assert(result.hierarchy.empty());
  assert(lstsq(a, b, LstsqOptions{.damp = 1, .dtype = real}));

  Solver solver(a, how);
  solver.update(identity(2), Jacobi());
  solver.update(identity(2), NamedPreconditioner{.specification = "jacobi", .matrix = identity(2)});
  assert(is(solver(b).x, {2, 8}));
  assert(count_up({SolverMethod::cg, SolverMethod::bicgstab, SolverMethod::gmres,
                   SolverMethod::automatic, SolverMethod::minres, SolverMethod::fgmres,
                   SolverMethod::direct, SolverMethod::lsmr}));
  assert(count_up({StopReason::converged, StopReason::iteration_limit, StopReason::stagnation,
                   StopReason::breakdown, StopReason::indefinite, StopReason::not_finite,
                   StopReason::callback, StopReason::inconsistent}));
}

void solver_parts() {
  const SparseMatrix a = from_diagonal(reals({1, 4}));
  const Array b = reals({1, 8});
  const TriangularOptions how{.lower = true, .unit_diagonal = false, .dtype = real};
  assert(is(solve_triangular(a, b, how, SubstitutionOptions{.out = b.copy()}), {1, 2}));

  TriangularPlan plan(identity(2));
  plan.update(a);
  assert(is(plan(b), {1, 2}) && plan.device() == Device() && plan.shape() == a.shape() &&
         plan.dtype() == real);

  BuiltPreconditioner built(NamedPreconditioner{"incomplete_lu"}, identity(2));
  built.update(a);
  assert(is(built(b), {1, 2}) && built.device() == Device() && built.shape() == a.shape());
  assert(built.dtype() == real && built.specification() == "incomplete_lu" && built.nnz() == 2);
  assert(built.shift() == 0 && built.replaced_pivots() == 0);

  for (const auto& made :
       {Jacobi().build(a),
        IncompleteLu{
            .drop_tolerance = 0, .fill = 2, .ordering = "rcm", .matching = "no", .matrix = a}
            .build(a),
        IncompleteCholesky{.shift = 0, .ordering = "amd", .matrix = a}.build(a),
        Fsai{.power = 2, .matrix = a}.build(a), Chebyshev{.degree = 2, .matrix = a}.build(a),
        CompleteLu{.shift = 0, .memory_limit = 0, .matrix = a}.build(a)}) {
    assert(solve(a, b, {.preconditioner = made}).iterations == 1);
  }

  const BuiltPreconditioner cycle = Multigrid{.coarsening = "aggregation",
                                              .block_size = 1,
                                              .near_null = b,
                                              .coordinates = {},
                                              .strength = 0.5,
                                              .smoother = "jacobi",
                                              .sweeps = 1,
                                              .max_coarse = 2,
                                              .precision = "full",
                                              .matrix = a}
                                        .build(a);
  const MultigridLevel finest = cycle.levels().at(0);
  assert(finest.rows == 2 && finest.nnz == a.nnz());
  const NamedPreconditioner named{.specification = "multigrid", .near_null = b, .coordinates = {}};
  assert(solve(a, b, {.preconditioner = named}).hierarchy.size() == cycle.hierarchy().size());

  assert(count_up({Ordering::rcm, Ordering::amd, Ordering::color}) &&
         is(ordering(a, Ordering::color), {0, 1}));

  const Equilibration scales = equilibrate(a);
  assert(is(scales.row_scales, {1, 0.5}) && is(scales.column_scales, {1, 0.5}));

  const DiagonalMatching matching = match_diagonal(a);
  assert(is(matching.row_order, {0, 1}) &&
         is(multiply(matching.row_scales, matching.column_scales), {1, 0.25}));
}

}  // namespace
}  // namespace sparsum::test

int main() {
  namespace use = sparsum::test;
  return use::run({use::algebra, use::products, use::plans, use::elementwise, use::reductions,
                   use::statistics, use::structure, use::graphs, use::graph_analyses, use::solvers,
                   use::solver_parts});
}
