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

void detail::attend(const Edges& edges, const Attention& job) {
  operation("attention", [&] {
    if (job.out.size() > 0) ON_BACKEND(runtime_of(edges), attend(edges, job));
  });
}

void detail::differentiate(const Edges& edges, const Edges& transposed, const Attention& job,
                           const AttentionGradients& gradients) {
  operation("attention", [&] {
    const AttentionPass by_rows{
        job,         false,         job.q, gradients.out, job.k, job.v, gradients.deltas,
        gradients.q, gradients.bias};
    const AttentionPass by_columns{
        job, true, job.k, job.v, job.q, gradients.out, gradients.deltas, gradients.k, gradients.v};
    if (job.q.size() > 0) ON_BACKEND(runtime_of(edges), differentiate(edges, by_rows));
    if (job.k.size() > 0) ON_BACKEND(runtime_of(edges), differentiate(transposed, by_columns));
  });
}

}  // namespace sparsum
