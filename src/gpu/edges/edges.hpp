#pragma once

#include "backend/edges.hpp"

namespace sparsum::gpu {

bool arrange(const Arrangement& job);
void aggregate(const Edges& edges, const Aggregation& job);
void sample(const Edges& edges, const Sampling& job);
void sample_sparse(const WeightedEdges& left, const WeightedEdges& right,
                   const WeightedEdges& products);
void attend(const Edges& edges, const Attention& job);
void differentiate(const Edges& edges, const AttentionPass& pass);

}  // namespace sparsum::gpu
