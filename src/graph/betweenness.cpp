// Betweenness centrality, from all sources or from some (Brandes and Pich, 2007).
#include <numeric>
#include <random>

#include "core/error.hpp"
#include "graph/view.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "ops/structure/compressed.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::graph {
namespace {

std::vector<int32_t> chosen_sources(const View& graph, const BetweennessOptions& options) {
  if (options.sources && options.samples)
    fail(ErrorKind::value, "give sources or samples, not both");
  if (options.sources) return graph.distinct_sources(*options.sources);
  const int64_t n = graph.vertices();
  if (options.samples && *options.samples < 1) {
    fail(ErrorKind::value, "samples must be 1 or more, not {}", *options.samples);
  }
  std::vector<int32_t> sources(n);
  std::iota(sources.begin(), sources.end(), 0);
  if (options.samples.value_or(n) >= n) return sources;
  // The standard fixes this engine's numbers, but not those of `std::sample`.
  std::mt19937_64 random(options.seed);
  for (int64_t drawn = 0; drawn < *options.samples; ++drawn) {
    std::swap(sources[drawn], sources[drawn + random() % (n - drawn)]);
  }
  sources.resize(*options.samples);
  return sources;
}

}  // namespace

Array betweenness(const SparseMatrix& a, const BetweennessOptions& options) {
  return operation("betweenness", [&] {
    const View graph(a);
    Runtime& runtime = graph.runtime();
    const int64_t n = graph.vertices();
    const std::vector<int32_t> sources = chosen_sources(graph, options);
    const Dense sums = filled(runtime, {n}, real_result(DType::float64, runtime), 0);
    if (sources.empty() || a.nnz() == 0) return wrap(sums);
    const Csr& outgoing = graph.outgoing();
    const Csr incoming =
        with_offsets(graph.is_symmetric() ? outgoing : graph.incoming(), outgoing.offset_type);
    run(Dependencies{outgoing, incoming, sources, sums.buffer});
    if (!options.normalized && (options.sources || std::ssize(sources) == n)) return wrap(sums);

    // No pair that a vertex lies between starts at that vertex.
    const auto count = static_cast<double>(sources.size());
    const Dense starts = filled(runtime, {n}, DType::float64, count);
    put(starts, unwrap(Array(sources, a.device())),
        filled(runtime, {std::ssize(sources)}, DType::float64, count - 1));
    const Expr estimate = each(sums) * Expr::scalar(n - 1) / call("max", {each(starts), 1});
    map_into(sums, options.normalized
                       ? each(sums) / call("max", {each(starts) * Expr::scalar(n - 2), 1})
                       : estimate);
    return wrap(sums);
  });
}

}  // namespace sparsum::graph
