// The fused steps of the graph algorithms, on any device. The graph has at least one vertex.
#pragma once

#include "backend/graph.hpp"

namespace sparsum {

void run(const Search& job);
void run(const ShortestPaths& job);
void run(const StrongComponents& job);
void run(const TriangleCount& job);
void run(const Peeling& job);
void run(const Dependencies& job);
int64_t run(const Relabelling& job);
Compressed run(const Contraction& job);

/// Runs `WeakComponents`, and returns the labels.
Dense component_labels(const Csr& edges, bool is_symmetric = false);

}  // namespace sparsum
