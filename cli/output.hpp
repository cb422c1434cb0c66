#pragma once

#include <filesystem>

#include "sparsum/matrix.hpp"

namespace sparsum::cli {

// Both write Matrix Market that reads back exactly. The file is written whole or not at all.

void write_vector(const std::filesystem::path& path, const Array& vector);
/// `matrix` is CSR, with values.
void write_matrix(const std::filesystem::path& path, const SparseMatrix& matrix);

}  // namespace sparsum::cli
