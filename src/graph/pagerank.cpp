// PageRank (Page, Brin, Motwani and Winograd, 1999) by the power method. In each iteration a vertex
// divides its rank among its outgoing edges. The rank that is not passed along edges is distributed
// by random jumps.
#include "graph/pagerank.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "graph/memo.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "ops/spmv/row_sums.hpp"
#include "sparsum/apply.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::graph {
namespace {

constexpr double default_tolerance = 1e-8;

/// The number of iterations that repays the cost of making an `SpmvPlan`.
double worth_a_plan(const Runtime& runtime) { return runtime.is_cpu() ? 16 : 32; }

/// Checks the options and returns the iteration limit. With a tolerance, the limit is the number of
/// iterations after which exact arithmetic must have met it: the change starts at 2 or less and
/// shrinks by the damping in each iteration. Rounding could keep the change above the tolerance for
/// ever.
double most_iterations(const PagerankOptions& options) {
  if (!(options.damping >= 0) || options.damping > 1) {
    fail(ErrorKind::value, "damping must be from 0 to 1, not {}", options.damping);
  }
  if (options.iterations) {
    if (options.tolerance) fail(ErrorKind::value, "give a tolerance or iterations, not both");
    if (*options.iterations < 0) {
      fail(ErrorKind::value, "iterations must be 0 or more, not {}", *options.iterations);
    }
    return static_cast<double>(*options.iterations);
  }
  const double tolerance = options.tolerance.value_or(default_tolerance);
  if (!(tolerance > 0)) fail(ErrorKind::value, "tolerance must be above 0, not {}", tolerance);
  if (options.damping == 1) {
    fail(ErrorKind::value, "with a damping of 1 the ranks may never settle; give iterations");
  }
  return 1 + std::min(std::log2(tolerance) - 1, 0.0) / std::log2(options.damping);
}

/// Sums `expr` over `count` local positions and over all other processes, into one element.
Dense sum_of(const View& graph, const Spread* spread, int64_t count, const Expr& expr) {
  Dense sum = count > 0 ? reduced(graph.runtime(), count, binary("plus", expr.dtype()), expr)
                        : filled(graph.runtime(), {1}, expr.dtype(), 0);
  if (spread != nullptr) spread->join(sum);
  return sum;
}

/// For each vertex, the probability that a jump ends there.
Expr landings(const View& graph, const Spread* spread, const Array& personalization, DType dtype) {
  require_same_device("the matrix", graph.runtime(), "the personalization",
                      unwrap(personalization).runtime());
  if (personalization.shape() != Shape{graph.vertices()} ||
      kind_of(personalization.dtype()) == Kind::complex) {
    fail(ErrorKind::value, "the personalization must be a real vector of {} weights",
         graph.vertices());
  }
  const Array weights = personalization.astype(dtype);
  if (const auto vertex =
          first_without(graph.runtime(), weights.size(), is_weight(each(unwrap(weights))))) {
    fail(ErrorKind::value, "the personalization of vertex {} is negative or not finite",
         mention::index(graph.first() + *vertex));
  }
  const auto total =
      wrap(sum_of(graph, spread, weights.size(), each(unwrap(weights)))).item<double>();
  if (total == 0 || std::isinf(total)) {
    fail(ErrorKind::value, "the personalization adds up to {}", total);
  }
  return each(
      evaluated(graph.runtime(), graph.vertices(), each(unwrap(weights)) / Expr::scalar(total)));
}

/// The total weight of the edges that leave each vertex.
Dense outflows(const View& graph, const SparseMatrix& edges, DType dtype) {
  if (!edges.dtype()) return lengths_of(graph.outgoing().offset_array(), dtype);
  return unwrap(reduce(edges, {.per = Per::row}));
}

/// Checks the weights and converts them to `dtype`. Only their proportions within a row matter, so
/// the rows are rescaled if any weight could overflow or underflow.
SparseMatrix weighed(const View& graph, SparseMatrix a, DType dtype) {
  const Expr weight = graph.weight();
  graph.require_weights(is_weight(weight), "finite and not negative");
  if (kind_of(weight.dtype()) == Kind::real &&
      !graph.all_weights(either(!weight, both(weight > 1e-15, Expr(1e15) > weight)))) {
    const Array heaviest = reduce(a, {.op = "max", .per = Per::row});
    a = apply(a, {"x > 0 ? x / heaviest[i] : x", {{"heaviest", heaviest}}});
  }
  return a.dtype() == dtype ? a : a.astype(dtype);
}

/// Holds the plan for the product with the transpose. A plan without weights stays with the pattern
/// for the next call.
class KeptPlan {
 public:
  KeptPlan(SparseMatrix edges, DType dtype)
      : edges_(std::move(edges)), key_(edges_.is_csc(), dtype) {}

  explicit operator bool() const { return plan_.has_value(); }
  const SpmvPlan& operator*() const { return *plan_; }

  void take() {
    if (edges_.dtype()) {
      plan_ = SpmvPlan(edges_.T(), {.dtype = key_.second});
      return;
    }
    memo().with<GraphMemo>([&](GraphMemo& kept) {
      if (const auto node = kept.plans.extract(key_)) plan_ = node.mapped();
    });
    // The plan gets a pattern of its own, since it must not keep its keeper alive.
    if (!plan_)
      plan_ = SpmvPlan(wrap(View(edges_).incoming(), std::nullopt), {.dtype = key_.second});
  }

  void give_back() {
    if (plan_ && !edges_.dtype())
      memo().with<GraphMemo>([&](GraphMemo& kept) { kept.plans.emplace(key_, *plan_); });
  }

 private:
  Memo& memo() const { return unwrap(edges_).pattern->graph_memo(); }

  SparseMatrix edges_;
  std::pair<bool, DType> key_;
  std::optional<SpmvPlan> plan_;
};

}  // namespace

Array pagerank(const SparseMatrix& a, const PagerankOptions& options) {
  return operation("pagerank", [&] { return pagerank(View(a), options, nullptr); });
}

Array pagerank(const View& graph, const PagerankOptions& options, const Spread* spread) {
  const SparseMatrix a = graph.matrix();
  Runtime& runtime = graph.runtime();
  const DType dtype = real_result(options.dtype, runtime);
  const double limit = most_iterations(options);
  const double tolerance = options.tolerance.value_or(default_tolerance);
  const int64_t n = graph.vertices();
  const int64_t everyone = spread != nullptr ? spread->vertices : n;
  if (everyone == 0) return Array::empty({0}, dtype, a.device());

  const auto number = [&](double value) { return Expr::scalar(value).fitted(dtype); };
  const auto sum = [&](int64_t count, const Expr& expr) {
    return sum_of(graph, spread, count, expr);
  };
  const SparseMatrix edges =
      options.weighted && a.dtype() ? weighed(graph, a, dtype) : a.with_values({});
  const Expr damping = number(options.damping);
  const Expr uniform = number(1 / static_cast<double>(everyone));
  const Expr landing =
      options.personalization ? landings(graph, spread, *options.personalization, dtype) : uniform;

  // The loop stores each rank divided by its vertex's outflow, since the product takes that
  // quotient. A dead end has no outflow, so its rank is stored undivided.
  const Dense totals = outflows(graph, edges, dtype);
  const Expr outflow = each(totals);
  const Dense dead_ends =
      compacted(subset_where(runtime, n, !outflow), position().as(DType::int32));
  if (dead_ends.size() > 0) map_into(totals, where(outflow > 0, outflow, 1));
  // Starting from the jumps' distribution keeps the rank of unreachable vertices at exactly zero.
  Dense shares = evaluated(runtime, n, (options.iterations ? uniform : landing) / outflow);
  Dense next = Dense::allocate(runtime, {n}, dtype);

  // Whether a plan is kept does not decide when it is used, so each call gives the same bits.
  KeptPlan plan(edges, dtype);
  double change = NAN;
  double to_come = options.iterations ? limit : 0;
  const auto pass_on = [&] {
    if (spread != nullptr) return spread->pass_on(edges, wrap(shares), wrap(next));
    if (!plan && to_come >= worth_a_plan(runtime)) plan.take();
    if (plan) {
      (*plan)(wrap(shares), {.out = wrap(next)});
    } else {
      sum_arranged_rows(unwrap(edges.T()), Algebra(dtype),
                        {Scaling::of({}, {}, dtype), shares.buffer, next.buffer});
    }
  };
  for (int64_t done = 0; static_cast<double>(done) < limit && !(change < tolerance); ++done) {
    Interrupts::poll();
    pass_on();
    const Expr stuck = dead_ends.size() > 0 || spread != nullptr
                           ? each(sum(dead_ends.size(), at(shares, each(dead_ends))))
                           : number(0);
    const Expr jumping =
        each(broadcast(evaluated(runtime, 1, 1 - damping + damping * stuck), {n, 1}));
    map_into(next, (damping * each(next) + jumping * landing) / outflow);
    std::swap(shares, next);

    if (options.iterations) continue;
    const double before = change;
    change = wrap(sum(n, call("abs", {each(shares) - each(next)}) * outflow)).item<double>();
    to_come = std::log(tolerance / change) / std::log(change / before);
  }
  plan.give_back();
  map_into(shares, each(shares) * outflow);
  return wrap(shares);
}

}  // namespace sparsum::graph
