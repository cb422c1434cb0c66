#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>

#include "sparsum/detail/sink.hpp"
#include "sparsum/io.hpp"

namespace sparsum::cli {

enum class Form { sparse, dense };

/// A file that is written whole or not at all, or "-" for standard output.
struct Output {
  bool is_wanted() const { return name.has_value(); }
  bool is_standard() const;
  /// For people.
  std::string shown() const;

  // These two come before the long work, and do nothing unless a file is wanted.
  /// Fails if no file can be made there. Keeps the report off standard output if this needs it.
  void reserve() const;
  /// The same, and fails unless the format and the options suit that form.
  void reserve(Form form) const;
  bool holds(Form form) const;

  void write(const SparseMatrix& a) const;
  void write(const Array& x) const;
  void write(const std::function<void(detail::Sink&)>& fill) const;

  std::optional<std::string> name{};
  WriteOptions options{};
};

/// Standard output, or standard error if a file goes there.
std::ostream& report_stream();

}  // namespace sparsum::cli
