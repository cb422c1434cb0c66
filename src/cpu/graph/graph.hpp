#pragma once

#include "backend/graph.hpp"

namespace sparsum::cpu {

void search(const Search& job);
void settle(const ShortestPaths& job);
void label_components(const WeakComponents& job);
void label_components(const StrongComponents& job);
void count_triangles(const TriangleCount& job);
void peel(const Peeling& job);
void sum_dependencies(const Dependencies& job);
int64_t relabel(const Relabelling& job);
Compressed contract(const Contraction& job);

}  // namespace sparsum::cpu
