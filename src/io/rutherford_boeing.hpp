// The Rutherford-Boeing format, and the Harwell-Boeing format that it grew from.
#pragma once

#include "io/triplets.hpp"

namespace sparsum::io {

/// By its name or by its first lines.
bool is_rutherford_boeing(const Source& source);

Triplets read_rutherford_boeing(const Source& source);

}  // namespace sparsum::io
