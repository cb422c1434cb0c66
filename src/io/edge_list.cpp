#include "io/edge_list.hpp"

#include <algorithm>
#include <array>

#include "core/csr.hpp"

namespace sparsum::io {
namespace {

constexpr std::array<std::string_view, 3> roles = {"source", "target", "weight"};

/// Whatever ends the first field, so that a decimal comma further on is not taken for it.
char separator_of(const Line& line) {
  const size_t next = line.text.find_first_not_of(" \t", line.text.find_first_of(" \t,;"));
  const char found = next == std::string_view::npos ? ' ' : line.text[next];
  return found == ',' || found == ';' ? found : ' ';
}

/// A name may hold spaces, so any other separator goes first.
std::vector<std::string_view> names_in(const Line& line) {
  const size_t separator = line.text.find_first_of(",;\t");
  return split(line, separator == std::string_view::npos ? ' ' : line.text[separator]);
}

bool is_header(const Line& line) {
  return std::ranges::none_of(names_in(line), is_number) && !is_number(split(line).front());
}

/// The column that a name such as "Source", "from_id" or "dst" belongs in, if it says.
std::optional<size_t> column_named(std::string_view name) {
  constexpr auto known = std::to_array<std::pair<std::string_view, size_t>>({{"source", 0},
                                                                             {"src", 0},
                                                                             {"from", 0},
                                                                             {"row", 0},
                                                                             {"target", 1},
                                                                             {"dst", 1},
                                                                             {"to", 1},
                                                                             {"dest", 1},
                                                                             {"destination", 1},
                                                                             {"col", 1},
                                                                             {"weight", 2},
                                                                             {"value", 2}});
  const std::string word = lowered(name.substr(0, name.find_first_of(" _-.")));
  for (const auto& [spelling, column] : known) {
    if (word == spelling) return column;
  }
  return std::nullopt;
}

/// Columns go by position. A header that shows them to be something else stops the reading, since
/// row numbers or swapped columns would parse well and give another graph.
void check_header(const Line& header, size_t fields) {
  const auto names = names_in(header);
  if (names.size() < fields || names[0].empty()) {
    header.fail(ErrorKind::value,
                "the header {} leaves a column without a name; save the table without row "
                "numbers, and start a title with '#'",
                excerpt(header.text));
  }
  for (size_t column = 0; column < names.size(); ++column) {
    if (const auto meant = column_named(names[column]); meant && *meant != column) {
      header.fail(ErrorKind::value, "{} heads column {}, but the {} must be column {}",
                  excerpt(names[column]), column + 1, roles[*meant], *meant + 1);
    }
  }
}

/// Moves the cursor to just before the first edge, whose form all the others must have.
Columns find_columns(Lines& lines) {
  Lines ahead = lines;
  std::optional<Line> header;
  bool found = ahead.next_record();
  if (found && is_header(ahead.line())) {
    header = ahead.line();
    lines = ahead;
    found = ahead.next_record();
  }
  const Line& first = ahead.line();
  if (!found) first.fail(ErrorKind::value, "the file ends without an edge");
  if (is_header(first)) {
    first.fail(ErrorKind::value,
               "expected an edge between whole-number ids, found {}; one header may come first, "
               "and any other text must start with '#'",
               excerpt(first.text));
  }
  const char separator = separator_of(first);
  const size_t fields = split(first, separator).size();
  if (fields < 2 || fields > roles.size()) {
    first.fail(ErrorKind::value,
               "expected 2 or 3 fields (source, target and perhaps weight), found {}: {}", fields,
               excerpt(first.text));
  }
  if (header) check_header(*header, fields);
  return {{roles.begin(), roles.begin() + fields}, separator, first.number};
}

int64_t vertex_count(const Triplets& edges) {
  const auto largest = [](const Array& ids) { return std::ranges::max(ids.span<const int32_t>()); };
  return int64_t{std::max(largest(edges.rows), largest(edges.columns))} + 1;
}

}  // namespace

Triplets read_edge_list(const Source& source) {
  Lines lines(source);
  const Columns columns = find_columns(lines);
  const Records records(lines);
  const int64_t most_vertices = most_rows();
  const auto locate = [&](int64_t /*index*/, const Line& line, Fields& fields) {
    const Position edge = {fields.whole(0, max_dimension - 1), fields.whole(0, max_dimension - 1)};
    if (const int64_t id = std::max(edge.row, edge.column); id >= most_vertices) {
      line.fail(ErrorKind::memory, "the id {} needs as many rows, and memory holds about {}", id,
                most_vertices);
    }
    return edge;
  };
  Triplets edges = columns.names.size() == roles.size()
                       ? parse_triplets<int64_t>(records, columns, Symmetry::general, locate)
                       : parse_triplets<NoValue>(records, columns, Symmetry::general, locate);
  const int64_t vertices = vertex_count(edges);
  edges.shape = {vertices, vertices};
  return edges;
}

}  // namespace sparsum::io
