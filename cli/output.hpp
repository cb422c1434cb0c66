#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>

#include "sparsum/detail/sink.hpp"
#include "sparsum/io.hpp"

namespace sparsum::cli {

enum class Form { sparse, dense, complex_dense };

/// A file that is written whole or not at all, or "-" for standard output.
struct Output {
  bool is_wanted() const { return name.has_value(); }
  bool is_standard() const;
  std::filesystem::path path() const;
  /// The name as shown in messages.
  std::string shown() const;

  // Call `reserve` before long work. It does nothing unless an output was requested.
  /// Fails if the file cannot be created. If the output is standard output, sends the report to
  /// standard error.
  void reserve() const;
  /// Also fails unless the format and the options suit `form`.
  void reserve(Form form) const;
  bool holds(Form form) const;
  /// Whether a regular file has the name already.
  bool would_replace() const;
  /// Fails if the output is the same file as the input, perhaps through a link.
  void require_apart_from(const std::string& input) const;
  void require_apart_from(const Output& other) const;
  /// Returns the separator for a table of vertices. Fails if the name says another format.
  char table_separator() const;

  void write(const SparseMatrix& a) const;
  void write(const Array& x) const;
  void write(const std::function<void(detail::Sink&)>& fill) const;

  std::optional<std::string> name{};
  WriteOptions options{};
};

/// The stream for the report: standard output, or standard error if a file takes standard output.
std::ostream& report_stream();

}  // namespace sparsum::cli
