#include "solve/multigrid/summary.hpp"

#include <fmt/format.h>

namespace sparsum::amg {

std::string summary_of(const Hierarchy& hierarchy, const NearNull& near_null, DType cycle_type) {
  std::string text = fmt::format("Multigrid in {}", name_of(cycle_type));
  if (near_null.block_size > 1)
    text += fmt::format(", on nodes with {} unknowns", near_null.block_size);
  if (near_null.vectors.size() > 1)
    text += fmt::format(", for {} near-null vectors", near_null.vectors.size());

  const LocalRows::Place& finest = hierarchy.levels.front().a->whole;
  const bool is_spread = finest.holders > 1;
  text += fmt::format("\nlevel{:>12}{:>13}  per row{}  then\n", "rows", "entries",
                      is_spread ? "  ranks" : "");
  const auto ratio = [](int64_t above, int64_t below) {
    return static_cast<double>(above) / static_cast<double>(std::max<int64_t>(below, 1));
  };
  int64_t rows = 0;
  int64_t nnz = 0;
  for (size_t depth = 0; depth < hierarchy.levels.size(); ++depth) {
    const LocalRows::Place& whole = hierarchy.levels[depth].a->whole;
    const char* step = hierarchy.inverse ? "dense inverse" : "smoothing only";
    if (depth < hierarchy.links.size())
      step = hierarchy.links[depth].is_classical ? "classical coarsening" : "aggregation";
    text += fmt::format("{:>5}{:>12}{:>13}{:>9.1f}{}  {}\n", depth, whole.rows, whole.nnz,
                        ratio(whole.nnz, whole.rows),
                        is_spread ? fmt::format("{:>7}", whole.holders) : "", step);
    rows += whole.rows;
    nnz += whole.nnz;
  }
  text += fmt::format("grid complexity {:.2f}, operator complexity {:.2f}",
                      ratio(rows, finest.rows), ratio(nnz, finest.nnz));
  return text;
}

}  // namespace sparsum::amg
