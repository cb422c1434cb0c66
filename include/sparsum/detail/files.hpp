// Shared by the library and its tool. Like all of `detail`, it may change in any release.
#pragma once

#include <variant>

#include "sparsum/io.hpp"

namespace sparsum::detail {

using Stored = std::variant<SparseMatrix, Array>;

/// What `read_array` gives if the file's format is dense, and else what `read` does. A pipe cannot
/// be read twice to find out.
SPARSUM_API Stored read_as_stored(const std::filesystem::path& path, const ReadOptions& options);

/// Refuses a name that `mpi::write` would.
SPARSUM_API void require_ranks_can_write(const std::filesystem::path& path);

}  // namespace sparsum::detail
