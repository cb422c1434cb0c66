// The form of an edge list, which its first lines show.
#pragma once

#include "io/triplets.hpp"

namespace sparsum::io {

/// Whatever ends the first field, so that a decimal comma further on is not taken for it.
char separator_of(const Line& line);

/// Whether no field is a number.
bool may_be_header(const Line& line);

/// Whether the first two fields are words such as "source" and "target", in either order.
bool names_the_ends(const Line& line);

/// The form of the first edge, which all the others must have and a header must agree with.
Columns edge_columns(const Line& first, char separator, const std::optional<Line>& header);

/// `parse_triplets`, with weights if there is a column for them.
template <class Locate>
Triplets parse_edges(const Records& records, const Columns& columns, const Locate& locate) {
  return columns.names.size() > 2
             ? parse_triplets<int64_t>(records, columns, Symmetry::general, locate)
             : parse_triplets<NoValue>(records, columns, Symmetry::general, locate);
}

}  // namespace sparsum::io
