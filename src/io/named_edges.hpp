// Where ids may be names, a header, a comment or a gap may pass for one. These tell them apart.
#pragma once

#include "io/edge_list.hpp"

namespace sparsum::io {

/// Whether the line starts with two numbers.
bool joins_numbers(const Line& line);

/// A name may hold spaces, and commas too if a rarer character separates the fields.
char separator_among_names(const Line& line);

/// What the first line is by itself. Words may be either of the others.
enum class Top { edge, header, two_words, other_words };
Top kind_of_top(const Line& line);

/// Whether one of the line's first two fields is among these names.
bool comes_again(const Line& top, const VertexIds& ids);

/// Whether `top`, the two words that were read as the first edge of `named`, are one rather than a
/// header. Fails if nothing shows which.
bool starts_with_edge(const LabelledEdges& named, const Line& top);

/// Refuses a name such as NA among numbers, which would join every edge that lacks an end.
void check_gaps(const std::vector<std::string>& names, const Records& records, char separator);

/// Refuses a comment that could be an edge from a name such as #tag, which would be lost.
void check_comments(const Source& source, const Columns& columns);

}  // namespace sparsum::io
