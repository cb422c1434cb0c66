#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report.hpp"
#include "sparsum/io.hpp"
#include "wording.hpp"

namespace sparsum::cli {

/// A graph's vertices as the user knows them: by the ids of a relabelled file, or by number.
class Vertices {
 public:
  Vertices(int64_t count, std::optional<VertexIds> ids) : count_(count), ids_(std::move(ids)) {}

  int64_t count() const { return count_; }

  std::optional<int64_t> find(std::string_view id) const;
  /// The same, or an error that begins with `place` and says what the vertices are.
  int64_t at(std::string_view id, std::string_view place) const;

  /// For a terminal.
  std::string shown(int64_t vertex) const;
  /// A field of CSV, which no spreadsheet takes for a formula.
  std::string cell(int64_t vertex) const;
  /// A number, if no id is too long for the doubles that many parsers use; else a string.
  Json json(int64_t vertex) const;

  /// A message of the library's, with an id in place of the number in each "vertex 12".
  std::string translate(const std::string& message) const;

 private:
  std::string text(int64_t vertex) const;

  int64_t count_;
  std::optional<VertexIds> ids_;
};

}  // namespace sparsum::cli
