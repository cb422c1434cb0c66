// Modularity (Newman and Girvan, 2004) is the share of the weight that lies within communities,
// less the share that a random graph with the same degrees would have there.
#include "graph/modularity.hpp"

#include <cmath>

#include "core/error.hpp"
#include "ops/base/backend.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/combine.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/graph.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/spgemm.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::graph {
namespace {

/// The edges of positive weight, both ways. The weights are scaled to integers that add up to about
/// 2^60.
Compressed integer_weights(const View& graph) {
  Runtime& runtime = graph.runtime();
  const Csr& edges = graph.stored();
  const Expr weight = graph.weight().as(DType::float64);
  graph.require_weights(is_weight(weight), "finite and not negative");
  const auto over_edges = [&](std::string_view op, const Expr& expr) {
    return wrap(reduced(runtime, edges.nnz, binary(op, DType::float64), expr)).item<double>();
  };
  const double heaviest = over_edges("max", weight);
  const double lightest = over_edges("min", weight);
  if (lightest == heaviest && heaviest > 0) return {graph.undirected()};

  // No factor and no sum may leave the range of a double, so the weights are scaled in steps.
  const auto power_of_two = [](int exponent) { return Expr::scalar(std::ldexp(1.0, exponent)); };
  const int top = heaviest > 0 ? std::ilogb(heaviest) : 0;
  const Expr relative = weight * power_of_two(-top / 2) * power_of_two(top / 2 - top);
  const Expr scaled =
      relative * power_of_two(59 - std::ilogb(std::max(over_edges("plus", relative), 1.0)));
  Compressed whole{edges, evaluated(runtime, edges.nnz, call("max", {scaled.as(DType::int64), 1}))};
  if (lightest == 0) whole = keep_entries(whole, weight > 0);
  const SparseMatrix one_way = wrap(whole.csr, whole.values);
  return stored(unwrap(add(one_way, transpose(one_way), {.op = "max"})));
}

Expr weight_of(const Compressed& edges, const Expr& entry) {
  return edges.values ? at(*edges.values, entry) : (entry >= 0).as(DType::int64);
}

Expr loop_weight(const Compressed& edges) {
  return weight_of(edges, locate(edges.csr, position(), position()));
}

Expr has_equal_ends(const Csr& edges, const Dense& labels) {
  return same(at(labels, each(rows_of(edges))), at(labels, each(edges.column_array())));
}

Dense checked_labels(const View& graph, const Array& labels) {
  require_same_device("the matrix", graph.runtime(), "the labels", unwrap(labels).runtime());
  const int64_t n = graph.vertices();
  if (labels.shape() != Shape{n})
    fail(ErrorKind::value, "the labels must be a vector of {} integers", n);
  if (n > 0 && kind_of(labels.dtype()) > Kind::integer) {
    fail(ErrorKind::type, "the labels must be integers, not {}", name_of(labels.dtype()));
  }
  const Expr label = each(unwrap(labels)).as(DType::int64);
  if (const auto vertex =
          first_without(graph.runtime(), n, both(label >= 0, Expr::scalar(n) > label))) {
    fail(ErrorKind::value, "the label of vertex {} is not from 0 to {}", mention::index(*vertex),
         n - 1);
  }
  return contiguous_as(unwrap(labels), DType::int32);
}

}  // namespace

WeighedGraph WeighedGraph::of(const View& graph, bool weighted) {
  Runtime& runtime = graph.runtime();
  runtime.require(DType::float64);
  const bool has_weights = weighted && graph.matrix().dtype() && graph.stored().nnz > 0;
  const Compressed edges = has_weights ? integer_weights(graph) : Compressed{graph.undirected()};
  const Expr row_sum = edges.values
                           ? each(unwrap(reduce(wrap(edges.csr, edges.values), {.per = Per::row})))
                           : degree_in(edges.csr);
  const Dense degrees = evaluated(runtime, graph.vertices(), row_sum + loop_weight(edges));
  return {edges, degrees, total_of(degrees)};
}

Dense WeighedGraph::totals_by(const Dense& labels, int64_t count) const {
  Dense totals = filled(runtime(), {count}, DType::int64, 0);
  combine_into(totals, labels, each(degrees), Combine::plus);
  return totals;
}

WeighedGraph WeighedGraph::contracted(const Dense& groups, int64_t count) const {
  const SparseMatrix p = wrap(csr_of(count, iota(runtime(), vertices() + 1), groups), std::nullopt);
  const SparseMatrix members = transpose(p);
  const auto product = [&] {
    if (runtime().is_cpu()) {
      return run(Contraction{edges.csr, edges.values ? edges.values->buffer : Buffer{},
                             groups.buffer, unwrap(members).pattern->csr()});
    }
    const SparseMatmulOptions counting{.dtype = DType::int64};
    return arranged(
        unwrap(matmul(members, matmul(wrap(edges.csr, edges.values), p, counting), counting)),
        false, DType::int64);
  };
  return {product(), totals_by(groups, count), total};
}

Csr WeighedGraph::within(const Dense& labels) const {
  return keep_entries(edges.csr,
                      subset_where(runtime(), edges.csr.nnz, has_equal_ends(edges.csr, labels)));
}

void check_resolution(double resolution) {
  if (!(resolution >= 0) || std::isinf(resolution)) {
    fail(ErrorKind::value, "resolution must be finite and not negative, not {}", resolution);
  }
}

double modularity(const SparseMatrix& a, const Array& labels, const ModularityOptions& options) {
  return operation("modularity", [&] {
    const View view(a);
    check_resolution(options.resolution);
    const Dense communities = checked_labels(view, labels);
    const WeighedGraph graph = WeighedGraph::of(view, options.weighted);
    if (graph.total == 0) return 0.0;
    Runtime& runtime = graph.runtime();
    const Compressed& edges = graph.edges;
    const int64_t inside =
        total_of(runtime, edges.csr.nnz,
                 where(has_equal_ends(edges.csr, communities), weight_of(edges, position()), 0)) +
        total_of(runtime, graph.vertices(), loop_weight(edges));
    const auto total = static_cast<double>(graph.total);
    const Expr share = each(graph.totals_by(communities, graph.vertices())) / Expr::scalar(total);
    const Dense expected =
        reduced(runtime, graph.vertices(), binary("plus", DType::float64), share * share);
    const long double share_inside = static_cast<long double>(inside) / graph.total;
    return static_cast<double>(share_inside - options.resolution * fetch<double>(expected.buffer));
  });
}

}  // namespace sparsum::graph
