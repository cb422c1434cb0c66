// The graph of a square pattern on the host, and the orderings of its vertices.
#pragma once

#include <span>
#include <vector>

#include "core/csr.hpp"
#include "sparsum/ordering.hpp"

namespace sparsum::krylov {

/// The pattern of A + Aᵀ, without its diagonal.
struct Adjacency {
  /// The pattern may lie on any device.
  explicit Adjacency(const Csr& a);

  int32_t size() const { return static_cast<int32_t>(offsets.size() - 1); }
  int32_t degree(int32_t v) const { return static_cast<int32_t>(offsets[v + 1] - offsets[v]); }
  std::span<const int32_t> operator[](int32_t v) const {
    return std::span(neighbours).subspan(offsets[v], degree(v));
  }

  std::vector<int64_t> offsets{0};
  std::vector<int32_t> neighbours;
};

/// A list of all vertices.
using Order = std::vector<int32_t>;

/// The place of each vertex in the order.
Order inverted(const Order& order);

Order reverse_cuthill_mckee(const Adjacency& graph);
Order minimum_degree(const Adjacency& graph);
Order by_colors(const Adjacency& graph);

/// An order for a complete factorisation, and what a Cholesky factorisation costs in that order.
struct Elimination {
  explicit Elimination(const Adjacency& graph);

  Order order;
  int64_t entries = 0;  ///< Of the factor, with its diagonal.
  double products = 0;  ///< The multiplications that compute it.
};

Order order_of(const Adjacency& graph, Ordering method);

}  // namespace sparsum::krylov
