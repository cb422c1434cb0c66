#include "solve/multigrid/summary.hpp"

#include <fmt/format.h>

namespace sparsum::amg {

std::string summary_of(const Hierarchy& hierarchy, const Recipe& recipe, const NearNull& near_null,
                       DType cycle_type) {
  std::string text = recipe.is_classical ? "Classical multigrid" : "Smoothed aggregation";
  if (near_null.block_size > 1)
    text += fmt::format(" of nodes with {} unknowns", near_null.block_size);
  if (near_null.vectors.size() > 1)
    text += fmt::format(", for {} near-null vectors", near_null.vectors.size());
  text += fmt::format(", in {}\n", name_of(cycle_type));

  const LocalRows::Place& finest = hierarchy.levels.front().a->whole;
  const bool is_spread = finest.holders > 1;
  text +=
      fmt::format("level{:>12}{:>13}  per row{}\n", "rows", "entries", is_spread ? "  ranks" : "");
  const auto ratio = [](int64_t above, int64_t below) {
    return static_cast<double>(above) / static_cast<double>(std::max<int64_t>(below, 1));
  };
  int64_t rows = 0;
  int64_t nnz = 0;
  for (int depth = 0; const Level& level : hierarchy.levels) {
    const LocalRows::Place& whole = level.a->whole;
    text += fmt::format("{:>5}{:>12}{:>13}{:>9.1f}{}\n", depth++, whole.rows, whole.nnz,
                        ratio(whole.nnz, whole.rows),
                        is_spread ? fmt::format("{:>7}", whole.holders) : "");
    rows += whole.rows;
    nnz += whole.nnz;
  }
  text += fmt::format("grid complexity {:.2f}, operator complexity {:.2f}",
                      ratio(rows, finest.rows), ratio(nnz, finest.nnz));
  if (!hierarchy.inverse)
    text += "\nThe last level could not be coarsened, so it is only smoothed.";
  return text;
}

}  // namespace sparsum::amg
