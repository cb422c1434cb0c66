// Which reader a file goes to.
#include <numeric>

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

enum class Format { matrix_market, edge_list };

/// The content decides where it can. A Matrix Market file that has lost its banner would pass for
/// an edge list, and only its name tells.
Format format_of(const io::Source& source) {
  const std::string& extension = source.extension();
  if (!io::Lines(source).next()) fail(ErrorKind::value, "{}: the file is empty", source.name());
  if (source.bytes().substr(0, 1024).find('\0') != std::string_view::npos) {
    fail(ErrorKind::value,
         "{}: binary data or UTF-16 is not a supported format; save it as ASCII or UTF-8 text",
         source.name());
  }
  if (io::has_matrix_market_banner(source) || extension == ".mtx" || extension == ".mm") {
    return Format::matrix_market;
  }
  if (names_rutherford_boeing(extension)) {
    fail(ErrorKind::value, "{}: Rutherford-Boeing is not a supported format; use Matrix Market",
         source.name());
  }
  return Format::edge_list;
}

io::Triplets parse(const io::Source& source) {
  return format_of(source) == Format::edge_list ? io::read_edge_list(source)
                                                : io::read_matrix_market(source);
}

io::LabelledEdges parse_graph(const io::Source& source, bool relabel) {
  if (format_of(source) == Format::edge_list) {
    if (relabel) return io::relabel_edge_list(source);
    return {io::read_edge_list(source, "; the relabel option takes any numbers or names as ids")};
  }
  io::Triplets edges = io::read_matrix_market(source);
  const auto [rows, cols] = edges.shape;
  if (rows != cols) {
    fail(ErrorKind::value, "{}: a graph is a square matrix, and this one is {} x {}", source.name(),
         rows, cols);
  }
  if (!relabel) return {std::move(edges)};
  std::vector<int64_t> row_numbers(rows);
  std::iota(row_numbers.begin(), row_numbers.end(), 1);
  return {std::move(edges), std::move(row_numbers)};
}

}  // namespace

SparseMatrix read(const std::filesystem::path& path) {
  const Operation operation("read");
  // A statement of its own, so that the text is freed before assembly needs the room.
  io::Triplets triplets = parse(io::Source(path));
  return io::to_matrix(std::move(triplets));
}

ReadGraphResult read_graph(const std::filesystem::path& path, const ReadGraphOptions& options) {
  const Operation operation("read_graph");
  auto [edges, ids] = parse_graph(io::Source(path), options.relabel);
  return {io::to_graph(std::move(edges), options), std::move(ids)};
}

}  // namespace sparsum
