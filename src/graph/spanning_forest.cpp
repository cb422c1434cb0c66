// A minimum spanning forest by Borůvka's method. In each round, every tree takes its lightest edge
// to another tree. A dense graph's lightest edges already connect most vertices, so those go first,
// and the edges that they make redundant are never sorted (Osipov, Sanders and Singler, 2009).
#include <numeric>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "graph/view.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/combine.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::graph {
namespace {

/// Edges between trees, in the order that breaks ties.
struct Links {
  Links among(const Subset& kept) const {
    return {compacted(kept, each(from)), compacted(kept, each(to)), compacted(kept, each(weights)),
            compacted(kept, each(entries))};
  }

  Dense from;
  Dense to;
  Dense weights;
  Dense entries;  ///< The places of the edges in their matrix.
};

/// The place of each tree's first link of least weight, or the number of links if it has none.
Dense lightest_links(const Links& links, int64_t trees) {
  Runtime& runtime = links.from.runtime();
  const int64_t count = links.from.size();
  const DType dtype = links.weights.dtype;
  const Expr weight = each(links.weights);
  const Dense least = evaluated(runtime, trees, Expr(INFINITY).as(DType::float32).as(dtype));
  Dense lightest = filled(runtime, {trees}, offset_type(count), count);
  for (const Dense& ends : {links.from, links.to}) combine_into(least, ends, weight, Combine::min);
  for (const Dense& ends : {links.from, links.to}) {
    combine_into(lightest, ends,
                 where(same(weight, at(least, each(ends))), position(), Expr::scalar(count)),
                 Combine::min);
  }
  return lightest;
}

/// Returns the entries of an upper triangular matrix that join the given trees at the least weight.
Compressed joining_edges(const Compressed& upper, const std::optional<Dense>& tree_of) {
  const Csr& edges = upper.csr;
  Runtime& runtime = edges.runtime();
  const auto tree = [&](const Dense& vertices) {
    return tree_of ? take(*tree_of, vertices) : vertices;
  };
  Links links{tree(rows_of(edges)), tree(edges.column_array()), *upper.values,
              evaluated(runtime, edges.nnz, position().as(edges.offset_type))};
  const Dense is_chosen = filled(runtime, {edges.nnz}, DType::boolean, false);
  for (int64_t trees = edges.rows; links.from.size() > 0;) {
    Interrupts::poll();
    const Dense lightest = lightest_links(links, trees);
    const Subset linked =
        subset_where(runtime, trees, Expr::scalar(links.from.size()) > each(lightest));
    const Dense chosen = compacted(linked, each(lightest));
    const Expr from = at(links.from, each(chosen));
    const Expr to = at(links.to, each(chosen));
    const Expr own = each(compacted(linked, position().as(DType::int32)));
    const Dense across = evaluated(runtime, chosen.size(), where(same(from, own), to, from));
    // Two trees may choose the same link.
    const Expr is_first =
        either(each(across) > own, !same(at(lightest, each(across)), each(chosen)));
    const Dense entries =
        compacted(subset_where(runtime, chosen.size(), is_first), at(links.entries, each(chosen)));
    put(is_chosen, entries, filled(runtime, {entries.size()}, DType::boolean, true));

    // The chosen links form a graph on the trees, whose components are the next trees.
    const Dense offsets = evaluated(runtime, trees + 1, rank_in(linked, position()));
    const Dense roots = component_labels(csr_of(trees, offsets, across));
    const Subset next = subset_where(
        runtime, trees,
        both(same(each(roots), position()), Expr::scalar(links.from.size()) > each(lightest)));
    const Dense numbers = evaluated(runtime, trees, rank_in(next, each(roots)).as(DType::int32));
    links.from = take(numbers, links.from);
    links.to = take(numbers, links.to);
    links = links.among(
        subset_where(runtime, links.from.size(), !same(each(links.from), each(links.to))));
    trees = next.members;
  }
  return keep_entries(upper, each(is_chosen));
}

/// The stored entries of a graph, as undirected edges.
class Candidates {
 public:
  explicit Candidates(const View& graph)
      : edges_(graph.stored()), rows_(rows_of(edges_)), weights_(unwrap(graph.matrix()).values) {}

  Expr low(const Expr& entry = position()) const {
    return call("min", {read(rows_, entry), column(entry)});
  }
  Expr high(const Expr& entry = position()) const {
    return call("max", {read(rows_, entry), column(entry)});
  }
  Expr weight(const Expr& entry = position()) const {
    const Expr value = weights_ ? read(*weights_, entry) : Expr(true);
    return value.dtype() == DType::boolean ? value.as(DType::int32) : value;
  }

  /// Holds for about `count` of the entries, which come before all others in the order of edges.
  Expr is_among_lightest(int64_t count) const {
    constexpr int64_t samples = 1024;
    const Expr entry = call("mod", {scrambled(position() + 1), Expr::scalar(edges_.nnz)});
    const auto sample = [&](const Expr& expr) {
      return wrap(evaluated(edges_.runtime(), samples, expr));
    };
    const Array weights = sample(weight(entry));
    const auto keys = weights.to_vector<double>();
    const auto lows = sample(low(entry)).to_vector<int32_t>();
    std::vector<int64_t> order(samples);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t n) { return std::pair(keys[n], lows[n]); });
    const int64_t last = order[samples * count / edges_.nnz];
    const Expr bar = at(unwrap(weights), Expr::scalar(last));
    return either(bar > weight(), both(same(bar, weight()), Expr::scalar(lows[last]) >= low()));
  }

  /// The edges that join two vertices and for which `holds` is true, once each above the diagonal.
  Compressed upper(const Expr& holds) const {
    const Subset kept = subset_where(edges_.runtime(), edges_.nnz, both(holds, high() > low()));
    const auto of_kept = [&](const Expr& expr) { return wrap(compacted(kept, expr)); };
    return stored(
        unwrap(SparseMatrix::from_coo({edges_.rows, edges_.rows}, of_kept(low()), of_kept(high()),
                                      of_kept(weight()), {.combine = Combine::min})));
  }

 private:
  static Expr read(const Dense& items, const Expr& entry) {
    return entry.is(Variable::row) ? each(items) : at(items, entry);
  }
  Expr column(const Expr& entry) const { return read(edges_.column_array(), entry); }

  const Csr& edges_;
  Dense rows_;
  std::optional<Dense> weights_;
};

SparseMatrix forest_of(const View& graph) {
  const Candidates edges(graph);
  const auto as_matrix = [](const Compressed& arrays) { return wrap(arrays.csr, arrays.values); };
  const int64_t enough = 3 * graph.vertices();
  if (graph.stored().nnz <= 2 * enough)
    return as_matrix(joining_edges(edges.upper(true), std::nullopt));
  const Compressed light =
      joining_edges(edges.upper(edges.is_among_lightest(enough)), std::nullopt);
  const Dense trees = component_labels(light.csr);
  const Compressed heavy =
      joining_edges(edges.upper(!same(at(trees, edges.low()), at(trees, edges.high()))), trees);
  return add(as_matrix(light), as_matrix(heavy));
}

}  // namespace

SparseMatrix spanning_forest(const SparseMatrix& a) {
  return operation("spanning_forest", [&] {
    const View graph(a);
    if (a.dtype()) graph.require_weights(same(graph.weight(), graph.weight()), "numbers");
    if (a.nnz() == 0) return a.is_csc() ? a.T() : a;
    const SparseMatrix forest = forest_of(graph);
    if (!a.dtype()) return forest.with_values(std::nullopt);
    return forest.dtype() == a.dtype() ? forest : forest.astype(*a.dtype());
  });
}

}  // namespace sparsum::graph
