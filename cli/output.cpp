#include "output.hpp"

#include <fmt/compile.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "report.hpp"
#include "sparsum/error.hpp"

namespace sparsum::cli {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

/// {fmt} prints the fewest digits that give the same double again.
template <class T>
std::string as_text(const Array& vector, std::string_view field) {
  std::string text =
      fmt::format("%%MatrixMarket matrix array {} general\n{} 1\n", field, vector.size());
  for (const T& value : vector.to_vector<T>()) {
    if constexpr (std::is_arithmetic_v<T>) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\n"), value);
    } else {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} {}\n"), value.real(), value.imag());
    }
  }
  return text;
}

std::string as_text(const Array& vector) {
  if (is_complex(vector.dtype())) return as_text<std::complex<double>>(vector, "complex");
  if (is_integer(vector.dtype())) return as_text<int64_t>(vector, "integer");
  return as_text<double>(vector, "real");
}

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

File open(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  check(file != nullptr);
  return file;
}

void put(const File& file, std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size());
  check(std::fflush(file.get()) == 0);
}

/// Writes a draft beside the file and renames it, so that nobody ever sees a part.
void replace(const fs::path& path, std::string_view bytes) {
  const fs::path draft = path.parent_path() / fmt::format(".sparsum-{}.tmp", getpid());
  const File file = open(draft, "wbx");
  try {
    if (fs::exists(path)) fs::permissions(draft, fs::status(path).permissions());
    put(file, bytes);
    check(fsync(fileno(file.get())) == 0);
    fs::rename(draft, path);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace

void write_vector(const fs::path& path, const Array& vector) {
  const std::string text = as_text(vector);
  try {
    // Renaming would destroy a pipe or a link. The first is written to, the second followed.
    if (fs::exists(path) && !fs::is_regular_file(path)) {
      put(open(path, "wb"), text);
    } else {
      replace(fs::weakly_canonical(path), text);
    }
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::file,
                fmt::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace sparsum::cli
