#pragma once

#include <filesystem>
#include <string_view>

#include "sparsum/matrix.hpp"

namespace sparsum {

/// Reads a Matrix Market file or an edge list, plain or compressed, onto the CPU.
/// Repeated entries add up.
SPARSUM_API SparseMatrix read(const std::filesystem::path& path);

/// Makes a float64 test matrix on the CPU from a specification such as "stencil7:160".
/// One specification gives one matrix, on every machine and thread count.
SPARSUM_API SparseMatrix generate(std::string_view specification);

}  // namespace sparsum
