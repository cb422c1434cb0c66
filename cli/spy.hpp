// Pictures of a pattern. A cell stands for a square block of the matrix, so proportions are true,
// and is the darker the more entries the block has.
#pragma once

#include <string>
#include <vector>

#include "structure.hpp"

namespace sparsum::cli {

/// Framed lines for a terminal.
std::vector<std::string> sketch(const Rows& rows);

/// The bytes of a PNG file.
std::string spy_png(const Rows& rows);

}  // namespace sparsum::cli
