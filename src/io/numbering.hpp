#pragma once

#include <span>
#include <vector>

#include "io/triplets.hpp"

namespace sparsum::io {

/// Numbers the distinct ids in ascending order, and returns them. Edge e goes from `ends[2 e]` to
/// `ends[2 e + 1]`; its row and column in `edges` become their numbers, and the shape their count.
/// `Id` is int64_t, uint64_t or std::string_view.
template <class Id>
std::vector<Id> number_vertices(std::span<const Id> ends, Triplets& edges);

}  // namespace sparsum::io
