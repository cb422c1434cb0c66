// Independent checkers for the algorithms that describe the structure of a graph. The graphs have
// no repeated edges.
#pragma once

#include "graph/graph_checks.hpp"

namespace sparsum::test {

void check_strong_components(const HostGraph& graph, const Array& labels);

void check_core_numbers(const HostGraph& graph, const Array& cores);

void check_clustering(const HostGraph& graph, const Array& coefficients);

/// The sums are not normalised.
void check_betweenness(const HostGraph& graph, const std::vector<int64_t>& sources,
                       const Array& sums);

void check_spanning_forest(const HostGraph& graph, const SparseMatrix& forest);

void check_label_propagation(const HostGraph& graph, int iterations, const Array& labels);

double modularity_of(const HostGraph& graph, const std::vector<int32_t>& labels,
                     double resolution = 1);

/// Each community must be connected by edges of positive weight, and named after its first vertex.
void check_communities(const HostGraph& graph, const Array& labels);

}  // namespace sparsum::test
