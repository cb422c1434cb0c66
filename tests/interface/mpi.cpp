// A use of each public name of the distributed interface, on one rank.
#include <sparsum/mpi.hpp>

#include "samples.hpp"

namespace sparsum::test {
namespace {

using test::is;

bool is(const mpi::DistributedVector& x, const Numbers& wanted) {
  return is(mpi::gather(x), wanted);
}
bool is(const mpi::DistributedMatrix& a, const Numbers& wanted) {
  return is(mpi::gather(a), wanted);
}

mpi::DistributedMatrix sample_on(const mpi::Communicator& ranks) {
  return mpi::DistributedMatrix::from_coo(
      ranks, {2, 2}, integers({1, 2, 2}), integers({1, 1, 2}), reals({2, 1, 3}),
      mpi::CooOptions{.base = 1, .combine = Combine::plus, .device = Device()});
}

void containers() {
  const mpi::Communicator ranks = mpi::communicator(MPI_COMM_WORLD);
  ranks.together([&] { assert(ranks.rank() == 0 && ranks.size() == 1); });

  const mpi::DistributedVector x(ranks, reals({3, 4}));
  assert(x.communicator().size() == 1 && x.size() == 2 && is(x.local(), {3, 4}));
  assert(x.dtype() == DType::float64 && x.device() == Device());
  const mpi::Range range = x.local_range();
  assert(range.begin == 0 && range.end == 2 && is(mpi::redistribute(x, range.size()), {3, 4}));

  const mpi::DistributedMatrix a = sample_on(ranks);
  assert(a.communicator().size() == 1 && a.shape() == MatrixShape({a.rows(), a.cols()}));
  assert(a.nnz() == a.local_nnz() && a.dtype() == DType::float64 && a.device() == Device());
  assert(a.local_rows().size() == a.local_columns().size() && a.halo_size() == 0);
  assert(is(a.local_entries().rows, {0, 1, 1}) && is(*a.local_values(), {2, 1, 3}));
  assert(is(a.with_values({}).astype(DType::int32).to(Device()).T().H(), {1, 0, 1, 1}));
  assert(
      is(mpi::balance(mpi::DistributedMatrix::from_csr(ranks, 2, integers({0, 1}), integers({1}))),
         {0, 1}));

  const std::filesystem::path path = "mpi.mtx";
  mpi::write(path, mpi::generate(ranks, "poisson:2"));
  assert(mpi::read(ranks, path, mpi::ReadOptions{.combine = Combine::max, .file = {}}).nnz() == 32);
  const mpi::ReadGraphResult graph = mpi::read_graph(ranks, path, {.relabel = true});
  assert(graph.matrix.nnz() == 32 && graph.ids.has_value());
  assert(is(mpi::undirected(a, Combine::max), {2, 1, 1, 3}));
  std::filesystem::remove(path);
}

void operations() {
  const mpi::Communicator ranks = mpi::communicator();
  const mpi::DistributedMatrix a = sample_on(ranks);
  const mpi::DistributedVector x(ranks, reals({3, 4}));
  const mpi::DistributedVector y(ranks, reals({1, 1}));
  assert(mpi::norm(mpi::add(mpi::multiply(x, 3), x, {.beta = -1})) == 10);
  const mpi::MultiplyOptions widely{.dtype = sparsum::DType::float64};
  assert(mpi::norm(mpi::subtract(x, mpi::multiply(x, 2, widely))) == 5);
  assert(mpi::dot(x, y) == 7.0 && mpi::norm(x) == 5 && is(mpi::transpose(a), {2, 1, 0, 3}));
  assert(is(mpi::add(a, a, mpi::AddOptions{.alpha = 2, .beta = 1}), {6, 0, 3, 9}));
  assert(is(mpi::matmul(a, x, mpi::MatmulOptions{.alpha = 2, .beta = 1, .out = y}), {13, 31}));
  assert(is(mpi::matmul(a, a,
                        mpi::SparseMatmulOptions{
                            .alpha = 2, .memory_limit = 1 << 30, .top_k = 1, .threshold = 9}),
            {0, 0, 0, 18}));
  assert(is(mpi::pagerank(a, {.damping = 0}), {0.5, 0.5}));
  const mpi::BfsResult search = mpi::bfs(a, 1, {.parents = true});
  assert(is(search.levels, {1, 0}) && is(*search.parents, {1, 1}) &&
         is(mpi::components(a), {0, 0}));

  assert(!mpi::prepare(a, DType::float32).empty() && mpi::SpgemmPlan::count(a, a) == 3);
  const mpi::SpgemmPlan square(a, a);
  assert(is(square(a, a, mpi::SpgemmRunOptions{.out = square(a, a)}), {4, 0, 5, 9}));

  const mpi::SolveResult result = mpi::solve(a, x, {.method = SolverMethod::gmres});
  assert(result.converged && result.reason == StopReason::converged && result.iterations == 2);
  assert(result.x.size() == 2 && result.residual < 1e-12);
  assert(result && result.backward_error < 1e-12 && result.method == SolverMethod::gmres);
  assert(result.preconditioner == "none" && !result.history.empty() && result.message.empty());
  assert(result.hierarchy.empty());

  const mpi::DistributedMatrix gram = mpi::matmul(a.T(), a);
  assert(mpi::eigsh(gram, {.k = 1}) && mpi::eigsh(gram, gram, {.k = 1}));
  assert(mpi::eigs(a, {.k = 1}) && mpi::svds(a, {.k = 1}));
}

}  // namespace
}  // namespace sparsum::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = sparsum::test::run({sparsum::test::containers, sparsum::test::operations});
  MPI_Finalize();
  return status;
}
