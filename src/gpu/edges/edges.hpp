#pragma once

#include "backend/edges.hpp"

namespace sparsum::gpu {

bool arrange(const Arrangement& job);
void aggregate(const Edges& edges, const Aggregation& job);
void sample(const Edges& edges, const Sampling& job);
void sample_sparse(const WeightedEdges& left, const WeightedEdges& right,
                   const WeightedEdges& products);
void attend(const Edges& edges, const Attention& job, const Attended& result);
void summarize(const Edges& edges, const Attention& job, const Attended& result, const Pull& pull);
/// Leaves out the gradient of the queries unless the scores are additive.
void differentiate(const Edges& edges, const Edges& transposed, const Attention& job,
                   const Pull& pull, const AttentionGradients& gradients);

}  // namespace sparsum::gpu
