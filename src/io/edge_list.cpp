#include "io/edge_list.hpp"

#include <algorithm>

#include "core/csr.hpp"
#include "io/edge_columns.hpp"

namespace sparsum::io {
namespace {

/// Moves the cursor to just before the first edge, whose form all the others must have.
Columns find_columns(Lines& lines, std::string_view advice) {
  Lines ahead = lines;
  std::optional<Line> header;
  bool found = ahead.next_record();
  if (found && may_be_header(ahead.line())) {
    header = ahead.line();
    lines = ahead;
    found = ahead.next_record();
  }
  const Line& first = ahead.line();
  if (!found) first.fail(ErrorKind::value, "the file ends without an edge{}", header ? advice : "");
  if (may_be_header(first)) {
    first.fail(ErrorKind::value,
               "expected an edge between whole-number ids, found {}; one header may come first, "
               "and any other text must start with '#'{}",
               excerpt(first.text), advice);
  }
  Columns columns = edge_columns(first, separator_of(first), header);
  columns.advice = advice;
  return columns;
}

int64_t vertex_count(const Triplets& edges) {
  const auto largest = [](const Array& ids) { return std::ranges::max(ids.span<const int32_t>()); };
  return int64_t{std::max(largest(edges.rows), largest(edges.columns))} + 1;
}

}  // namespace

Triplets read_edge_list(const Source& source, std::string_view advice) {
  Lines lines(source);
  const Columns columns = find_columns(lines, advice);
  const Records records(lines);
  const int64_t most_vertices = most_rows();
  const auto locate = [&](int64_t /*index*/, const Line& line, Fields& fields) {
    const Position edge = {fields.whole(0, max_dimension - 1), fields.whole(0, max_dimension - 1)};
    if (const int64_t id = std::max(edge.row, edge.column); id >= most_vertices) {
      line.fail(ErrorKind::memory, "the id {} needs as many rows, and memory holds about {}{}", id,
                most_vertices, advice);
    }
    return edge;
  };
  Triplets edges = parse_edges(records, columns, locate);
  const int64_t vertices = vertex_count(edges);
  edges.shape = {vertices, vertices};
  return edges;
}

}  // namespace sparsum::io
