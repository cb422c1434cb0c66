#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "sparsum/matrix.hpp"

namespace sparsum::cli {

// Each file is written whole or not at all.

/// Matrix Market that reads back exactly.
void write_vector(const std::filesystem::path& path, const Array& vector);
/// Likewise. `matrix` is CSR, with values.
void write_matrix(const std::filesystem::path& path, const SparseMatrix& matrix);

/// The text of a table's row.
using Cells = std::function<std::string(int64_t row)>;

void write_table(const std::filesystem::path& path, std::string_view header, int64_t rows,
                 const Cells& cells);

}  // namespace sparsum::cli
