// Edge lists with any ids. Those are read as int64, failing that as uint64, and else as names.
#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "io/edge_columns.hpp"
#include "io/edge_list.hpp"
#include "io/named_edges.hpp"
#include "io/numbering.hpp"

namespace sparsum::io {
namespace {

/// A header's names are plainer than an edge's, so its comma or semicolon is the better guide.
char separator_below(const std::optional<Line>& header, const Line& first) {
  const char above = header ? separator_among_names(*header) : ' ';
  return !is_blank(above) && split(first, above).size() > 1 ? above : separator_among_names(first);
}

/// The edges from a cursor on.
struct Body {
  Body(Lines lines, const std::optional<Line>& header) : header(header), records(lines) {
    const bool found = lines.next_record();
    const Line& first = lines.line();
    if (!found) first.fail(ErrorKind::value, "the file ends without an edge");
    columns = edge_columns(first, separator_below(header, first), header);
  }

  std::optional<Line> header;
  Records records;
  Columns columns;
};

/// Reads each id with `take(line, fields)`.
template <class Id, class Take>
LabelledEdges parse_ids(const Body& body, const Take& take) {
  const int64_t count = 2 * body.records.size();
  const Array room = Array::empty({count, sizeof(Id)}, DType::boolean);
  const std::span ends(static_cast<Id*>(room.data()), count);
  Triplets edges =
      parse_edges(body.records, body.columns, [&](int64_t edge, const Line& line, Fields& fields) {
        ends[2 * edge] = take(line, fields);
        ends[2 * edge + 1] = take(line, fields);
        return Position{};
      });
  VertexIds ids = number_vertices<Id>(ends, edges);
  return {std::move(edges), std::move(ids)};
}

template <class Id>
std::optional<LabelledEdges> parse_as(const Body& body) {
  struct Misfit : std::exception {};
  try {
    return parse_ids<Id>(body, [](const Line& /*line*/, Fields& fields) {
      if (const std::optional<Id> id = fields.id<Id>()) return *id;
      throw Misfit();
    });
  } catch (const Misfit&) {
    return std::nullopt;
  }
}

std::optional<LabelledEdges> parse_numbers(const Body& body) {
  if (auto edges = parse_as<int64_t>(body)) return edges;
  return parse_as<uint64_t>(body);
}

std::string unescaped(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) name += text[i];
  return name;
}

LabelledEdges parse_names(const Source& source, const Body& body) {
  check_comments(source, body.columns);
  // Names are views of the text, except the few that are not spelled there as they are meant.
  std::unordered_set<std::string> respelled;
  std::mutex mutex;
  LabelledEdges named =
      parse_ids<std::string_view>(body, [&](const Line& line, Fields& fields) -> std::string_view {
        if (body.header && line.text == body.header->text) {
          line.fail(ErrorKind::value, "the header {} comes again", excerpt(line.text));
        }
        const auto [text, is_escaped] = fields.name();
        if (!is_escaped) return text;
        const std::scoped_lock lock(mutex);
        return *respelled.insert(unescaped(text)).first;
      });
  check_gaps(std::get<std::vector<std::string>>(*named.ids), body.records, body.columns.separator);
  return named;
}

LabelledEdges parse_any(const Source& source, const Body& body) {
  if (auto edges = parse_numbers(body)) return std::move(*edges);
  return parse_names(source, body);
}

}  // namespace

LabelledEdges relabel_edge_list(const Source& source) {
  const Lines all(source);
  Lines rest = all;
  const Top kind = rest.next_record() ? kind_of_top(rest.line()) : Top::edge;
  const Line top = rest.line();
  if (kind == Top::edge) return parse_any(source, {all, {}});
  if (kind != Top::two_words) {
    LabelledEdges below = parse_any(source, {rest, top});
    if (kind == Top::header || !comes_again(top, *below.ids)) return below;
    top.fail(ErrorKind::value,
             "{} names a vertex, but has no number for a weight; if it is a header, name the "
             "columns source and target",
             excerpt(top.text));
  }

  // Two words may be a header or an edge, and only the ids below them can tell.
  if (Lines ahead = rest; ahead.next_record() && joins_numbers(ahead.line())) {
    if (auto edges = parse_numbers({rest, top})) return std::move(*edges);
  }
  if (LabelledEdges named = parse_names(source, {all, {}}); starts_with_edge(named, top)) {
    return named;
  }
  return parse_names(source, {rest, top});
}

}  // namespace sparsum::io
