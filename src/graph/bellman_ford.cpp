// The Bellman-Ford method relaxes the edges that leave the vertices whose distance fell, until no
// distance falls. After n rounds, only a negative cycle can keep distances falling, but n rounds
// may take hours. So from time to time, the best edges into all vertices are searched for a
// negative cycle (Cherkassky and Goldberg, 1999).
#include "graph/bellman_ford.hpp"

#include "core/error.hpp"
#include "core/handles.hpp"
#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "ops/primitives/indexing.hpp"
#include "sparsum/apply.hpp"
#include "sparsum/matmul.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/update.hpp"

namespace sparsum::graph {
namespace {

/// The first round that searches for a cycle. Each later search comes at twice the round number.
constexpr int64_t first_search = 32;

/// Each vertex points back along the edge that offers it the lowest distance. The offer must either
/// be below the vertex's distance, or equal it and come from a vertex whose distance fell in an
/// earlier round. No cycle can consist only of edges of the second kind, so any cycle is negative.
std::optional<int64_t> vertex_on_negative_cycle(const SparseMatrix& a, const Array& distances,
                                                const Array& rounds) {
  Runtime& runtime = unwrap(a).runtime();
  const int64_t n = a.rows();
  const Array offers = matmul(distances, a, {.semiring = "min_plus"});
  const SparseMatrix best =
      select(a, {"d[i] + x == offer[j] and (offer[j] < d[j] or fell[i] < fell[j])",
                 {{"d", distances}, {"offer", offers}, {"fell", rounds}}});
  const Dense parents =
      unwrap(reduce(apply(best, "i"), {.op = "min", .per = Per::column, .fill = -1}));

  // Pointer doubling follows the parents until every path has reached a root or a cycle.
  Dense ancestors = evaluated(runtime, n, where(each(parents) >= 0, each(parents), position()));
  for (int doubling = 0; doubling < bit_width(n); ++doubling)
    ancestors = take(ancestors, ancestors);
  const Expr on_cycle = where(at(parents, each(ancestors)) >= 0, each(ancestors), Expr::scalar(n));
  const int64_t vertex = total_of(runtime, n, on_cycle, "min");
  return vertex < n ? std::optional(vertex) : std::nullopt;
}

}  // namespace

Array bellman_ford(const SparseMatrix& a, std::span<const int32_t> sources) {
  const Array starts(std::vector(sources.begin(), sources.end()), a.device());
  SparseVector fallen = SparseVector::from_coo(
      a.rows(), starts, Array::full({starts.size()}, 0, *a.dtype(), a.device()));
  Array distances = to_dense(fallen, {.fill = INFINITY});
  const Array rounds = Array::full({a.rows()}, 0, DType::int64, a.device());
  for (int64_t round = 1, search = first_search; fallen.nnz() > 0; ++round) {
    Interrupts::poll();
    if (round == search || round > a.rows()) {
      search *= 2;
      if (const auto vertex = vertex_on_negative_cycle(a, distances, rounds)) {
        fail(ErrorKind::value, "the source reaches a negative cycle, through vertex {}",
             mention::index(*vertex));
      }
      if (round > a.rows()) fail(ErrorKind::value, "the source reaches a negative cycle");
    }
    fallen = accumulate(distances, matmul(fallen, a, {.semiring = "min_plus"}), {.op = "min"});
    assign(rounds, round, {.mask = fallen});
  }
  if (std::isinf(reduce(distances, {.op = "min"}).item<double>())) {
    fail(ErrorKind::value, "a distance is too far below zero for {}", name_of(*a.dtype()));
  }
  return distances;
}

}  // namespace sparsum::graph
