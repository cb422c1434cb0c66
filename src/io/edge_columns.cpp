#include "io/edge_columns.hpp"

#include <algorithm>
#include <array>

namespace sparsum::io {
namespace {

constexpr std::array<std::string_view, 3> roles = {"source", "target", "weight"};

/// A name may hold spaces, so any other separator goes first.
std::vector<std::string_view> names_in(const Line& line) {
  const size_t separator = line.text.find_first_of(",;\t");
  return split(line, separator == std::string_view::npos ? ' ' : line.text[separator]);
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

}  // namespace

char separator_of(const Line& line) {
  const size_t next = line.text.find_first_not_of(" \t", line.text.find_first_of(" \t,;"));
  const char found = next == std::string_view::npos ? ' ' : line.text[next];
  return found == ',' || found == ';' ? found : ' ';
}

bool may_be_header(const Line& line) {
  return std::ranges::none_of(names_in(line), is_number) && !is_number(split(line).front());
}

bool names_the_ends(const Line& line) {
  const auto names = names_in(line);
  if (names.size() < 2 || std::ranges::any_of(line.text, is_digit)) return false;
  const auto first = column_named(names[0]);
  const auto second = column_named(names[1]);
  return first && second && *first + *second == 1;
}

Columns edge_columns(const Line& first, char separator, const std::optional<Line>& header) {
  const size_t fields = split(first, separator).size();
  if (fields < 2 || fields > roles.size()) {
    first.fail(ErrorKind::value,
               "expected 2 or 3 fields (source, target and perhaps weight), found {}: {}", fields,
               excerpt(first.text));
  }
  if (header) check_header(*header, fields);
  return {{roles.begin(), roles.begin() + fields}, separator, first.number};
}

}  // namespace sparsum::io
