#include "output.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <functional>
#include <memory>
#include <system_error>

#include "elements.hpp"
#include "report.hpp"
#include "sparsum/error.hpp"

namespace sparsum::cli {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

File open(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  check(file != nullptr);
  return file;
}

/// Text on its way to a file.
class Text {
 public:
  explicit Text(const File& file) : file_(file.get()) {}

  template <class Format, class... Args>
  void print(const Format& format, const Args&... args) {
    fmt::format_to(fmt::appender(buffer_), format, args...);
    if (buffer_.size() >= piece_bytes) flush();
  }

  /// {fmt} prints the fewest digits that give the same double again.
  template <class T>
  void end_line_with(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      print(FMT_COMPILE("{}\n"), value);
    } else {
      print(FMT_COMPILE("{} {}\n"), value.real(), value.imag());
    }
  }

  void flush() {
    check(std::fwrite(buffer_.data(), 1, buffer_.size(), file_) == buffer_.size());
    check(std::fflush(file_) == 0);
    buffer_.clear();
  }

 private:
  static constexpr size_t piece_bytes = 1 << 20;

  FILE* file_;
  fmt::memory_buffer buffer_;
};

using Content = std::function<void(Text&)>;

void put(const File& file, const Content& content) {
  Text text(file);
  content(text);
  text.flush();
}

/// Writes a draft beside the file and renames it, so that nobody ever sees a part.
void replace(const fs::path& path, const Content& content) {
  const fs::path draft = path.parent_path() / fmt::format(".sparsum-{}.tmp", getpid());
  const File file = open(draft, "wbx");
  try {
    if (fs::exists(path)) fs::permissions(draft, fs::status(path).permissions());
    put(file, content);
    check(fsync(fileno(file.get())) == 0);
    fs::rename(draft, path);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

void write_file(const fs::path& path, const Content& content) {
  try {
    // Renaming would destroy a pipe or a link. The first is written to, the second followed.
    if (fs::exists(path) && !fs::is_regular_file(path)) {
      put(open(path, "wb"), content);
    } else {
      replace(fs::weakly_canonical(path), content);
    }
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::file,
                fmt::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

/// Calls `body(text, elements)` after the banner, with the values in a type that holds them all.
template <class Body>
void write_market(const fs::path& path, std::string_view format, const Array& values,
                  const Body& body) {
  write_file(path, [&](Text& text) {
    const auto write = [&]<class T>(std::string_view field, Elements<T> elements) {
      text.print(FMT_COMPILE("%%MatrixMarket matrix {} {} general\n"), format, field);
      body(text, elements);
    };
    if (is_complex(values.dtype())) {
      write("complex", Elements<std::complex<double>>(values));
    } else if (is_integer(values.dtype())) {
      write("integer", Elements<int64_t>(values));
    } else {
      write("real", Elements<double>(values));
    }
  });
}

}  // namespace

void write_vector(const fs::path& path, const Array& vector) {
  write_market(path, "array", vector, [&](Text& text, auto& values) {
    text.print(FMT_COMPILE("{} 1\n"), vector.size());
    while (!values.done()) text.end_line_with(values.next());
  });
}

void write_matrix(const fs::path& path, const SparseMatrix& matrix) {
  write_market(path, "coordinate", matrix.values().value(), [&](Text& text, auto& values) {
    text.print(FMT_COMPILE("{} {} {}\n"), matrix.rows(), matrix.cols(), matrix.nnz());
    Elements<int64_t> offsets(matrix.offsets());
    Elements<int32_t> columns(matrix.indices());
    for (int64_t row = 1, entry = offsets.next(); !offsets.done(); ++row) {
      for (const int64_t end = offsets.next(); entry < end; ++entry) {
        text.print(FMT_COMPILE("{} {} "), row, columns.next() + 1);
        text.end_line_with(values.next());
      }
    }
  });
}

void write_table(const fs::path& path, std::string_view header, int64_t rows, const Cells& cells) {
  write_file(path, [&](Text& text) {
    text.print(FMT_COMPILE("{}\n"), header);
    for (int64_t row = 0; row < rows; ++row) text.print(FMT_COMPILE("{}\n"), cells(row));
  });
}

}  // namespace sparsum::cli
