#include <numeric>
#include <span>

#include "cpu/edges/edges.hpp"

namespace sparsum::cpu {
namespace {

/// One half of a table.
struct Half {
  Half(int32_t* start, int64_t lines, int64_t edges)
      : offsets(start, lines + 1),
        others(start + lines + 1, edges),
        order(others.data() + edges, edges) {}

  std::span<int32_t> offsets;
  std::span<int32_t> others;
  std::span<int32_t> order;
};

/// Fills a half whose offsets are known. `for_each` gives its argument each entry's line, other
/// index and edge. The entries of a line stay in the order in which they come.
void distribute(const Half& to, const auto& for_each) {
  for_each([&](int64_t line, int64_t other, int64_t edge) {
    const int32_t place = to.offsets[line]++;
    to.others[place] = static_cast<int32_t>(other);
    to.order[place] = static_cast<int32_t>(edge);
  });
  std::ranges::copy_backward(to.offsets.first(to.offsets.size() - 1), to.offsets.end());
  to.offsets[0] = 0;
}

void transpose(const Half& to, const Half& from) {
  distribute(to, [&](const auto& visit) {
    for (int64_t line = 0; line + 1 < std::ssize(from.offsets); ++line) {
      for (int32_t entry = from.offsets[line]; entry < from.offsets[line + 1]; ++entry)
        visit(from.others[entry], line, from.order[entry]);
    }
  });
}

template <class Index>
bool arrange_indices(const Arrangement& job) {
  const int64_t given = job.indices.size() / 2;
  const int64_t edges = given + job.loops.value_or(0);
  const std::span rows(buffer_of(job.indices).as<const Index>(), given);
  const std::span columns(rows.data() + given, given);
  const auto are_below = [](std::span<const Index> indices, int64_t bound) {
    return std::ranges::all_of(indices, [&](Index index) { return index >= 0 && index < bound; });
  };
  if (!are_below(rows, job.rows) || !are_below(columns, job.cols)) return false;

  const auto for_each_edge = [&](const auto& visit) {
    for (int64_t edge = 0; edge < given; ++edge) {
      if (!job.loops || rows[edge] != columns[edge]) visit(rows[edge], columns[edge], edge);
    }
    for (int64_t edge = given; edge < edges; ++edge) visit(edge - given, edge - given, edge);
  };
  auto* const table = buffer_of(job.table).as<int32_t>();
  std::fill_n(table, job.table.size(), 0);
  const Half by_rows(table, job.rows, edges);
  const Half by_columns(by_rows.order.data() + edges, job.cols, edges);
  for_each_edge([&](int64_t row, int64_t column, int64_t) {
    ++by_rows.offsets[row + 1];
    ++by_columns.offsets[column + 1];
  });
  for (const auto offsets : {by_rows.offsets, by_columns.offsets})
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  // A transpose has sorted lines, so the second one sorts the rows.
  distribute(by_rows, for_each_edge);
  transpose(by_columns, by_rows);
  transpose(by_rows, by_columns);
  return true;
}

}  // namespace

bool arrange(const Arrangement& job) {
  return job.indices.dtype() == DType::int32 ? arrange_indices<int32_t>(job)
                                             : arrange_indices<int64_t>(job);
}

}  // namespace sparsum::cpu
