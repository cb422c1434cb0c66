#include "cpu/edges/edges.hpp"

#include "core/error.hpp"
#include "gpu/edges/edges.hpp"
#include "ops/base/backend.hpp"

namespace sparsum {
namespace {

Runtime& runtime_of(const Edges& edges) { return buffer_of(edges.offsets).runtime(); }

}  // namespace

bool detail::arrange(const Arrangement& job) {
  return operation("from_coo",
                   [&] { return ON_BACKEND(buffer_of(job.table).runtime(), arrange(job)); });
}

void detail::aggregate(const Edges& edges, const Aggregation& job) {
  operation("spmm", [&] {
    if (job.y.size() > 0) ON_BACKEND(runtime_of(edges), aggregate(edges, job));
  });
}

void detail::sample(const Edges& edges, const Sampling& job) {
  operation("sddmm", [&] {
    if (job.products.size() > 0) ON_BACKEND(runtime_of(edges), sample(edges, job));
  });
}

void detail::sample_sparse(const WeightedEdges& left, const WeightedEdges& right,
                           const WeightedEdges& products) {
  operation("matmul",
            [&] { ON_BACKEND(runtime_of(products.edges), sample_sparse(left, right, products)); });
}

void detail::attend(const Edges& edges, const Attention& job, const Attended& result) {
  operation("attention", [&] {
    if (result.out.size() > 0) ON_BACKEND(runtime_of(edges), attend(edges, job, result));
  });
}

void detail::summarize(const Edges& edges, const Attention& job, const Attended& result,
                       const Pull& pull) {
  operation("attention", [&] {
    if (result.out.size() > 0) ON_BACKEND(runtime_of(edges), summarize(edges, job, result, pull));
  });
}

void detail::differentiate(const Edges& edges, const Edges& transposed, const Attention& job,
                           const Pull& pull, const AttentionGradients& gradients) {
  operation("attention", [&] {
    if (job.v.size() + pull.of_out.size() == 0) return;
    ON_BACKEND(runtime_of(edges), differentiate(edges, transposed, job, pull, gradients));
    if (job.is_additive) return;
    detail::aggregate(edges, {Aggregation::By::sum, gradients.pairs, job.k, gradients.q});
  });
}

}  // namespace sparsum
