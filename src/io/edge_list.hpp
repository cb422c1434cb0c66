#pragma once

#include "io/triplets.hpp"

namespace sparsum::io {

/// Lines of a source, a target and perhaps a weight, below an optional header. Ids count from 0,
/// and the largest one sets the size.
Triplets read_edge_list(const Source& source);

}  // namespace sparsum::io
