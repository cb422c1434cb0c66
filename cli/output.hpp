#pragma once

#include <filesystem>

#include "sparsum/array.hpp"

namespace sparsum::cli {

/// Writes a Matrix Market array that reads back exactly. The file is written whole or not at all.
void write_vector(const std::filesystem::path& path, const Array& vector);

}  // namespace sparsum::cli
