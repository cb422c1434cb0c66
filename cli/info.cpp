#include <fmt/core.h>

#include "commands.hpp"

namespace sparsum::cli {

Report info(const std::string& matrix) {
  const SparseMatrix a = load(matrix);
  const std::optional<Array> values = a.values();
  const std::string dtype(values ? name_of(values->dtype()) : "pattern");
  std::string entries = grouped(a.nnz());
  if (a.rows() > 0) {
    const double mean = static_cast<double>(a.nnz()) / static_cast<double>(a.rows());
    entries += fmt::format(" ({:.1f} a row)", mean);
  }

  Report report{
      .json = {{"rows", a.rows()}, {"cols", a.cols()}, {"nnz", a.nnz()}, {"dtype", dtype}},
      .rows = {{"shape", shape_of(a)},
               {"entries", entries},
               {"type", values ? dtype : "pattern (every entry is one)"}}};
  add_sum(report, "sum", values.value_or(Array::full({1}, a.nnz(), DType::int64)));
  return report;
}

}  // namespace sparsum::cli
