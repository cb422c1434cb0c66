// Files and generators. docs/files.md describes the formats.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sparsum/matrix.hpp"

namespace sparsum {

struct ReadOptions {
  /// Stands for the end of the file's name, such as "bin" or "bin.gz". Most formats are known by
  /// their content, and need none.
  std::optional<std::string> format{};
  /// The file to take out of an archive: by default NAME/NAME.mtx, or the only matrix there.
  std::optional<std::string> member{};
  /// The types in a Kokkos Kernels file, if its size fits several.
  std::optional<std::string> layout{};
  /// The most bytes that a stream may hold or a file unpack to: by default half of the memory.
  std::optional<int64_t> size_limit{};
  /// '.' or ',', for an edge list or a table whose values, such as 1,234, do not show it.
  std::optional<char> decimal{};
};

/// Reads a matrix onto the CPU, in any format, perhaps compressed or in an archive. Repeated
/// entries add up. A dense file gives a matrix that stores each element.
SPARSUM_API SparseMatrix read(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same as a dense array. Plain text is taken as columns of numbers, and one column as a
/// vector.
SPARSUM_API Array read_array(const std::filesystem::path& path, const ReadOptions& options = {});

struct ReadGraphOptions {
  /// Gives each edge both ways, and a self loop once. i → j and j → i are then repeats.
  bool undirected = false;
  /// Takes any ids, numbers or names, and gives them the vertices 0, 1, ... in ascending order.
  bool relabel = false;
  /// What becomes of the weights of a repeated edge. Without weights, `plus` counts.
  Combine combine = Combine::min;
  ReadOptions file{};
};

/// What a file calls each vertex, in the first of these types that holds all its ids. They ascend:
/// numbers by value, and names by their bytes.
using VertexIds =
    std::variant<std::vector<int64_t>, std::vector<uint64_t>, std::vector<std::string>>;

struct ReadGraphResult {
  SparseMatrix matrix;
  /// With `relabel`. Those of a matrix file are its row numbers: from 1 in text, and 0 in binary.
  std::optional<VertexIds> ids{};
};

/// Reads what `read` does as a graph: a square matrix whose entry (i, j) is the edge i → j.
SPARSUM_API ReadGraphResult read_graph(const std::filesystem::path& path,
                                       const ReadGraphOptions& options = {});

/// What an entry off the diagonal says of its mirror image.
enum class Symmetry { general, symmetric, skew, hermitian };

struct WriteOptions {
  /// Stands for the end of the file's name, such as "mtx" or "mtx.gz".
  std::optional<std::string> format{};
  /// For Matrix Market, which then holds one triangle. The matrix must have it exactly.
  Symmetry symmetry = Symmetry::general;
  /// For .npz, "csr", "csc" or "coo". For a Kokkos Kernels file, its types.
  std::optional<std::string> layout{};
};

/// Writes from any device, whole or not at all, so that reading gives the same values. The end of
/// the name chooses the format and any compression.
SPARSUM_API void write(const std::filesystem::path& path, const SparseMatrix& a,
                       const WriteOptions& options = {});
SPARSUM_API void write(const std::filesystem::path& path, const Array& x,
                       const WriteOptions& options = {});

/// Makes a float64 test matrix on the CPU from a specification such as "stencil7:160".
/// One specification gives one matrix, on every machine and thread count.
SPARSUM_API SparseMatrix generate(std::string_view specification);

}  // namespace sparsum
