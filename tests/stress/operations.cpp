#include "operations.hpp"

#include <fmt/format.h>

#include <bit>

#include "shortage.hpp"
#include "sparsum/detail/edges.hpp"

namespace sparsum::test {
namespace {

/// The arrays that make up each kind of result.
std::vector<std::optional<Array>> parts(const Array& x) { return {Array(x.shape()), x}; }

std::vector<std::optional<Array>> parts(const SparseVector& v) {
  return {Array(Shape{v.size()}), v.indices(), v.values()};
}

std::vector<std::optional<Array>> parts(const SparseMatrix& a) {
  return {Array(Shape{a.rows(), a.cols()}), a.offsets(), a.indices(), a.values()};
}

/// 1, 2, ... 7, 1, 2, ...
Array sawtooth(int64_t count) {
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<double>(1 + i % 7);
  return Array(values);
}

/// Unlike `copy`, it shares no pattern.
SparseMatrix copy_to(const SparseMatrix& a, Device device) {
  return SparseMatrix::from_csr(a.shape(), a.offsets().to(device), a.indices().to(device),
                                a.values().value().to(device), {.validate = false});
}

Array number(int64_t value) { return Array(std::array{value}); }

Results all_of(const Coo& coo) { return {coo.rows, coo.columns, coo.values.value()}; }
Results all_of(const graph::BfsResult& found) { return {found.levels, found.parents.value()}; }
Results all_of(const graph::TrianglesResult& found) {
  return {number(found.total), found.per_vertex.value()};
}

/// A copy of `target`, once `change` has had it.
template <class Handle, class Change>
Handle changed(const Handle& target, const Change& change) {
  Handle copy = target.copy();
  change(copy);
  return copy;
}

template <class Plan>
Plan updated(Plan plan, const SparseMatrix& a) {
  plan.update(a);
  return plan;
}

template <class Handle>
std::filesystem::path written(const Operands& in, const char* name, const Handle& handle) {
  write(in.folder->path() / name, handle);
  return in.folder->path() / name;
}

SparseMatrix with_insertions(const Operands& in) {
  SparseMatrix a = in.a.copy();
  insert_entries(a, in.rows, in.columns, in.values);
  return a;
}

/// The table by which PyTorch's operators walk the edges. A GPU may decline to fill it.
Array arranged(const SparseMatrix& a) {
  const Array ends = Array::full({2 * a.nnz()}, 0, DType::int32, a.device());
  assign(ends.slice(0, a.nnz()), a.indices());
  const Array table = Array::full({2 * (a.rows() + 1) + 4 * a.nnz()}, 0, DType::int32, a.device());
  detail::arrange({ends, a.rows(), a.rows(), std::nullopt, table});
  return table;
}

Array workspace(const Operands& in, int64_t bytes) {
  return Array::empty({bytes}, DType::boolean, in.a.device());
}

Array solution(const Operands& in, const LinearOperator& a, const SolverOptions& how) {
  return solve(a, in.x, how, {.max_iterations = 3}).x;
}

LinearFunction times(const SparseMatrix& a) {
  return [a](const Array& x, const Array& y) { matmul(a, x, {.out = y}); };
}

int64_t count_files(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

}  // namespace

std::array<int64_t, 5> held(Device device, const Operands& operands) {
  device.synchronize();
  return {device.memory().in_use, Device().memory().in_use, DeviceShortage::blocks_out(),
          count_files("/proc/self/fd"), count_files(operands.folder->path())};
}

std::vector<double> contents(const Results& results) {
  std::vector<double> all;
  for (const Container& result : results) {
    for (const auto& part : std::visit([](const auto& handle) { return parts(handle); }, result)) {
      if (part) std::ranges::copy(part->to_vector<double>(), std::back_inserter(all));
    }
  }
  return all;
}

Operands::Operands(int side)
    : a(generate(fmt::format("poisson:{}", side))),
      b(generate(fmt::format("rmat:{}", 3 * std::countr_zero(static_cast<unsigned>(side))))),
      tile(generate("uniform:6:2")),
      u(extract(a, Row(1))),
      v(select(sawtooth(a.rows()), "x > 4")),
      x(sawtooth(a.rows())),
      wide(sawtooth(4 * a.rows()).reshape({a.rows(), 4})),
      rows(to_coo(to_csc(b)).rows),
      columns(to_coo(to_csc(b)).columns),
      values(sawtooth(b.nnz())),
      folder(std::make_shared<TemporaryFolder>()) {
  folder->write("a.rb",
                "title\n3 1 1 1\nrua 2 2 2 0\n(3I2) (2I2) (2F4.1)\n 1 2 3\n 2 1\n 1.5 2.5\n");
  folder->write("names.csv", "from,to\nada,bob\nbob,cy\nada,bob\n");
}

Operands::Operands(const Operands& other, Device device)
    : a(copy_to(other.a, device)),
      b(copy_to(other.b, device)),
      tile(copy_to(other.tile, device)),
      u(other.u.copy().to(device)),
      v(other.v.copy().to(device)),
      x(other.x.copy().to(device)),
      wide(other.wide.copy().to(device)),
      rows(other.rows.copy().to(device)),
      columns(other.columns.copy().to(device)),
      values(other.values.copy().to(device)),
      folder(other.folder) {}

#define CALL(...) {#__VA_ARGS__, [](const Operands& in) { return Results{__VA_ARGS__}; }}
#define SAMPLED(...) {#__VA_ARGS__, [](const Operands& in) { return Results{__VA_ARGS__}; }, true}
/// The statement changes `it`, which is a copy of the target.
#define CHANGE(target, ...) CALL(changed(target, [&](const auto& it) { __VA_ARGS__; }))

std::vector<Call> calls_for(Device device) {
  using enum SolverMethod;
  std::vector<Call> calls = {
      // Handles.
      CALL(Array::full({9}, 2, DType::float64, in.x.device()), in.wide.T().copy()),
      SAMPLED(in.a.copy(), in.v.copy(), in.a.with_values(in.a.values())),
      SAMPLED(in.a.copy().to(Device()).to(in.a.device()), in.v.to(Device()),
              in.wide.T().to(Device())),
      CALL(in.rows.astype(DType::float64), in.a.with_values({}).astype(DType::float64),
           in.v.astype(DType::float32)),
      CALL(SparseVector::empty(9, DType::float64, in.x.device()), in.v.indices()),

      // Assembly and conversions.
      SAMPLED(SparseMatrix::from_csr(in.b.shape(), in.b.offsets(), in.b.indices(), in.values)),
      CALL(SparseMatrix::from_csc(in.b.shape(), in.b.offsets(), in.rows, in.values)),
      SAMPLED(SparseMatrix::from_coo(in.b.shape(), in.rows, in.columns, in.values)),
      CALL(SparseMatrix::from_coo(in.b.shape(), in.rows, in.rows)),
      CALL(SparseVector::from_coo(in.b.rows(), in.rows, in.values)),
      SAMPLED(in.kept<AssemblyPlan>(in.b.shape(), in.rows, in.columns)(in.values)),
      CALL(AssemblyPlan(in.b.shape(), in.rows, in.rows,
                        {.workspace = workspace(in, AssemblyPlan::workspace_bytes(in.b.nnz()))})
               .entries()),
      CALL(SparseMatrix::from_dense(in.wide), SparseVector::from_dense(in.x)),
      CALL(to_dense(in.tile.T()), to_dense(in.v)),
      SAMPLED(all_of(to_coo(in.b))),
      CALL(SparseMatrix::from_bsr(to_bsr(in.a, {2, 2}))),
      SAMPLED(transpose(in.b), to_csc(in.b), to_csr(in.b.T())),

      // Products with dense results.
      SAMPLED(matmul(in.b, in.x), matmul(in.x, in.b)),
      CHANGE(in.x, matmul(in.b, it, {.alpha = 2, .beta = 3, .out = it})),
      CALL(matmul(in.b, in.x, {.semiring = "min_plus", .mask = in.v})),
      SAMPLED(matmul(in.b, in.wide), matmul(in.wide.T(), in.b)),
      CALL(matmul(in.b, in.wide,
                  {.semiring = "max_times",
                   .winners = Array::empty(in.wide.shape(), DType::int32, in.x.device())})),
      SAMPLED(in.kept<SpmvPlan>(in.b.T())(in.x)),
      CALL(updated(in.kept<SpmvPlan>(in.b.T()), in.b.T())(in.x)),
      CALL(SpmvPlan(in.a, {.workspace = workspace(in, 1 << 20)})(in.x)),

      // Products with sparse results.
      CALL(matmul(in.b, in.v, {.direction = Direction::pull})),
      SAMPLED(matmul(in.u, in.b, {.direction = Direction::push})),
      CHANGE(in.v, matmul(it, in.b, {.mask = Mask(in.u, {.complement = true}), .out = it})),
      CALL(matmul(in.wide, in.wide.T(), {.mask = in.b})),
      SAMPLED(matmul(in.b, in.a)),
      // At the large side, the transpose does not fit, and the product goes by tiles.
      SAMPLED(matmul(in.b.T(), in.a, {.memory_limit = (1 << 18) + 12 * in.b.nnz()})),
      CALL(matmul(in.a, in.b, {.semiring = "min_plus"})),
      SAMPLED(matmul(in.a, in.b.T(), {.mask = in.b})),
      CALL(matmul(in.a, in.a, {.mask = Mask(in.b, {.complement = true})})),
      CHANGE(in.b, matmul(it, in.a, {.mask = in.b, .beta = 1, .out = it})),
      CALL(matmul(in.a, in.b.T(), {.top_k = 3}), matmul(in.a, in.a, {.threshold = 2})),
      CALL(number(SpgemmPlan::count(in.a, in.b))),
      SAMPLED(in.kept<SpgemmPlan>(in.b.T(), in.a)(in.b.T(), in.a)),
      CALL(SpgemmPlan(in.a, in.a,
                      {.workspace = workspace(in, SpgemmPlan::workspace_bytes(in.a, in.a))})(in.a,
                                                                                             in.a)),

      // Entry by entry.
      CALL(add(in.x, in.x), multiply(in.wide, 2), divide(in.x, in.x)),
      SAMPLED(add(in.a, in.b.T(), {.beta = -1}), add(in.u, in.v), add(in.v, in.x)),
      CALL(multiply(in.a, in.b), multiply(in.u, in.v), multiply(in.b, in.x), divide(in.a, 2)),
      CALL(apply(in.x, "abs"), apply(in.v, "abs"), apply(in.b, "abs", {.mask = in.a})),
      CALL(apply(in.b, {"x - m[i]", {{"m", in.x}}})),
      CALL(select(in.b, "x > 1"), select(in.v, "x > 5"), select(in.x, "x > 5")),
      CHANGE(in.b, assign(it, 2, {.mask = in.a})),
      CHANGE(in.v, assign(it, in.u, {.op = "plus"})),
      CHANGE(in.x, accumulate(it, in.u, {.op = "min"})),
      CHANGE(in.x, scatter(it, in.v), scatter(it, gather(in.x, in.u))),

      // Reductions.
      CALL(reduce(in.b), reduce(in.v), reduce(in.b, {.per = Per::row}),
           reduce(in.b, {.op = "max", .per = Per::column})),
      CALL(dot(in.x, in.x), norm(in.x), number(count_different(in.a, -1))),
      CALL(max(in.b, {Per::column}), argmin(in.b, {Per::row}), argmax(in.b), mean(in.v)),
      CALL(count_nonzero(in.b, {Per::row}), nonzero(in.b).rows, trace(in.a)),
      CALL(norm(in.b, {.order = Norm::one}), normalize(in.b)),
      CALL(compare(in.a, Relation::lt, in.b), compare(in.tile, Relation::le, 0),
           maximum(in.u, in.v)),

      // Structure.
      CALL(get_entries(in.a, in.rows, in.columns), diagonal(in.b),
           Array::full({1}, get_entry(in.a, 0, 1).value(), DType::float64)),
      CHANGE(in.b, set_entries(it, in.rows, in.columns, in.values)),
      CHANGE(in.a, set_entry(it, 0, 1, 5), set_diagonal(it, in.x)),
      CALL(identity(9, {.device = in.x.device()}), from_diagonal(in.x)),
      SAMPLED(extract(in.b, {IndexRange{1, 40}, IndexRange{2, 30}})),
      CALL(extract(in.b, {in.v.indices(), in.rows.slice(0, 50)})),
      CALL(extract(in.b, Row(1)), extract(in.b, Column(1))),
      CALL(tril(in.b), triu(in.b), prune(in.b, {.tolerance = 1})),
      CALL(vstack({in.a, in.b}), hstack({in.a, in.b.T()})),
      CALL(kron(in.a, in.tile)),
      CALL(block_diag({in.a, in.tile}), diags({in.x}, {1}),
           reshape(in.b, {8, in.b.rows() * in.b.cols() / 8})),
      CALL(with_insertions(in)),

      // Graphs. A second search has the transpose, and may pull.
      SAMPLED(graph::bfs(in.a, 0).levels, graph::bfs(in.a, 1).levels),
      CALL(all_of(graph::bfs(in.b, 1, {.parents = true}))),
      SAMPLED(graph::sssp(in.b, 1)),
      CALL(graph::sssp(multiply(triu(in.tile, {1}), -1), 0)),
      CALL(graph::pagerank(in.b, {.iterations = 3, .personalization = in.x, .weighted = true})),
      CALL(all_of(graph::triangles(in.b, {.per_vertex = true}))),
      SAMPLED(number(graph::triangles(in.b).total)),
      SAMPLED(graph::components(in.b)),
      CALL(graph::shortest_paths(in.b, {0, 1}, {.parents = true}).parents.value()),
      CALL(graph::distances(in.b, {0, 1})),
      CALL(graph::components(in.b, {.strong = true}), graph::core_numbers(in.b)),
      CALL(graph::clustering(in.b), graph::betweenness(in.b, {.samples = 2})),
      CALL(graph::spanning_forest(in.tile)),
      CALL(graph::label_propagation(in.b, {.iterations = 2})),
      CALL(graph::communities(in.b)),
      CALL(Array(std::array{graph::modularity(in.b, graph::components(in.b))})),

      // Solvers.
      CALL(solution(in, in.a, {.method = cg, .preconditioner = Jacobi()})),
      CALL(solution(in, in.a, {.method = bicgstab, .preconditioner = Jacobi{.block_size = 3}})),
      CALL(solution(in, times(in.a), {.method = gmres, .restart = 2})),
      CALL(solution(in, in.a, {.method = minres, .preconditioner = Fsai()})),
      CALL(solution(in, in.a, {.method = fgmres, .preconditioner = Chebyshev(), .restart = 2})),
      CALL(solve(in.a, in.wide, {cg, IncompleteCholesky()}, {.max_iterations = 2}).x),
      CALL(IncompleteLu{.fill = 2}.build(in.a)(in.x), IncompleteLu().build(in.a)(in.wide)),
      CALL(Multigrid{.max_coarse = 2}.build(in.a)(in.x)),
      CALL(updated(Multigrid{.coarsening = "classical", .max_coarse = 2}.build(in.a), in.a)(in.x)),
      CALL(Multigrid{.near_null = in.x, .smoother = "jacobi", .max_coarse = 2}.build(in.a)(in.x)),
      CALL(solution(in, in.a, {.method = direct}),
           solution(in, add(in.a, in.b), {.method = direct})),
      CALL(lstsq(in.b, in.x, {.damp = 1}, {.max_iterations = 2}).x),
      CALL(solve_triangular(in.a.T(), in.wide, {.lower = true})),
      CALL(ordering(in.b, Ordering::rcm), equilibrate(in.b).row_scales,
           match_diagonal(in.a).row_order),
      SAMPLED(in.kept<Solver>(in.a)(in.x, {.max_iterations = 2, .guess = in.x}).x),
      CALL(updated(in.kept<Solver>(in.a), in.a)(in.x, {.max_iterations = 2}).x),

      // Dense algebra and eigenvalues.
      CALL(matmul(in.wide.T(), in.wide), orthonormalize(in.wide).q, column_norms(in.wide)),
      CALL(
          eigsh(in.a,
                {.k = 1, .which = Which::smallest, .preconditioner = Jacobi(), .max_iterations = 1})
              .vectors),
      CALL(eigsh(in.a, {.k = 1, .max_iterations = 1}).vectors),
      CALL(eigsh(in.a, {.k = 1, .near = 3.1, .max_iterations = 1}).vectors),
      CALL(eigs(in.b, {.k = 1, .max_iterations = 1}).vectors),
      CALL(svds(in.b, {.k = 1, .method = SvdMethod::randomized, .max_iterations = 1}).u),
      CALL(svds(in.b, {.k = 1, .center = true, .scale = true, .max_iterations = 1}).u),

      // Learning.
      CALL(attention(in.a, in.wide, in.wide, in.wide, {.heads = 2})),
      CALL(arranged(in.b)),
      CALL(matmul(in.a.astype(DType::bfloat16), in.wide.astype(DType::bfloat16))
               .astype(DType::float64)),

      // Files.
      SAMPLED(read(written(in, "b.mtx", in.b))),
      CALL(read(written(in, "a.mtx.gz", in.a))),
      CALL(read(written(in, "b.npz", in.b))),
      CALL(read(written(in, "b.bin", in.b))),
      CALL(read(in.folder->path() / "a.rb")),
      CALL(read_array(written(in, "x.npy", in.x)), read_array(written(in, "wide.csv", in.wide))),
      CALL(read_graph(written(in, "b.edges", in.b), {.undirected = true, .combine = Combine::plus})
               .matrix),
      CALL(read(written(in, "b.svm", in.b))),
      CALL(read(written(in, "b.petsc", in.b))),
      CALL(read_graph(in.folder->path() / "names.csv", {.relabel = true}).matrix),
      CALL(generate("rmat:4").to(in.x.device()), generate("fem3:2")),
  };
  if (device.kind() == DeviceKind::opencl && !is_thorough())
    std::erase_if(calls, std::not_fn(&Call::is_sampled));
  return calls;
}

}  // namespace sparsum::test
