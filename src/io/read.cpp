// Which reader a file goes to.
#include "io/edge_list.hpp"
#include "io/matrix_market.hpp"
#include "sparsum/io.hpp"

namespace sparsum {
namespace {

/// ".rb", or the type code of the matrix, as in ".rua".
bool names_rutherford_boeing(std::string_view extension) {
  const auto among = [&](size_t at, std::string_view letters) {
    return letters.find(extension[at]) != std::string_view::npos;
  };
  return extension == ".rb" || extension == ".hb" ||
         (extension.size() == 4 && among(1, "rcip") && among(2, "suhzr") && among(3, "ae"));
}

/// The content decides where it can. A Matrix Market file that has lost its banner would pass for
/// an edge list, and only its name tells.
io::Triplets parse(const io::Source& source) {
  const std::string& extension = source.extension();
  if (!io::Lines(source).next()) fail(ErrorKind::value, "{}: the file is empty", source.name());
  if (source.bytes().substr(0, 1024).find('\0') != std::string_view::npos) {
    fail(ErrorKind::value,
         "{}: binary data or UTF-16 is not a supported format; save it as ASCII or UTF-8 text",
         source.name());
  }
  if (io::has_matrix_market_banner(source) || extension == ".mtx" || extension == ".mm") {
    return io::read_matrix_market(source);
  }
  if (names_rutherford_boeing(extension)) {
    fail(ErrorKind::value, "{}: Rutherford-Boeing is not a supported format; use Matrix Market",
         source.name());
  }
  return io::read_edge_list(source);
}

}  // namespace

SparseMatrix read(const std::filesystem::path& path) {
  const Operation operation("read");
  // A statement of its own, so that the text is freed before assembly needs the room.
  io::Triplets triplets = parse(io::Source(path));
  return io::to_matrix(std::move(triplets));
}

}  // namespace sparsum
