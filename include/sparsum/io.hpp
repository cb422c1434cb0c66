#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sparsum/matrix.hpp"

namespace sparsum {

/// Reads a Matrix Market file or an edge list, plain or compressed, onto the CPU.
/// Repeated entries add up.
SPARSUM_API SparseMatrix read(const std::filesystem::path& path);

struct ReadGraphOptions {
  /// Gives each edge both ways, and a self loop once. i → j and j → i are then repeats.
  bool undirected = false;
  /// Takes any ids, numbers or names, and gives them the vertices 0, 1, ... in ascending order.
  bool relabel = false;
  /// What becomes of the weights of a repeated edge. Without weights, `plus` counts.
  Combine combine = Combine::min;
};

/// What a file calls each vertex, in the first of these types that holds all its ids. They ascend:
/// numbers by value, and names by their bytes.
using VertexIds =
    std::variant<std::vector<int64_t>, std::vector<uint64_t>, std::vector<std::string>>;

struct ReadGraphResult {
  SparseMatrix matrix;
  /// With `relabel`. Those of a Matrix Market file are its row numbers, from 1.
  std::optional<VertexIds> ids{};
};

/// Reads what `read` does as a graph: a square matrix whose entry (i, j) is the edge i → j.
SPARSUM_API ReadGraphResult read_graph(const std::filesystem::path& path,
                                       const ReadGraphOptions& options = {});

/// Makes a float64 test matrix on the CPU from a specification such as "stencil7:160".
/// One specification gives one matrix, on every machine and thread count.
SPARSUM_API SparseMatrix generate(std::string_view specification);

}  // namespace sparsum
