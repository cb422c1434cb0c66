#include "solve/multigrid/groups.hpp"

#include <bit>
#include <numeric>

#include "core/math.hpp"
#include "solve/multigrid/near_null.hpp"

namespace sparsum::amg {

/// Each step permutes the numbers of 30 bits, so two rows tie only if they are 2^30 apart.
Expr hash_of_row(const LocalRows& a, int bits) {
  Expr hash = global_row(a);
  for (const int64_t odd : {0x2C1B3C6D, 0x297A2D39}) {
    hash = call("band", {hash * odd, (1 << 30) - 1});
    hash = call("bxor", {hash, call("shift_right", {hash, 15})});
  }
  return call("band", {hash, (1 << bits) - 1}).as(DType::int32);
}

Groups Groups::founded_by(const LocalRows& a, const Expr& condition) {
  const Subset founders = subset_where(a.runtime(), a.csr().rows, condition);
  const auto [before, count] = a.scan(founders.members);
  const Expr group = rank_in(founders, position()) + Expr::scalar(before);
  return {a.per_row(where(condition, group, none)), founders.members, count};
}

Groups Groups::of_nodes(const LocalRows& a, int64_t size) {
  const int64_t first = a.whole.first_row;
  return {a.per_row(call("floor_div", {global_row(a), Expr::scalar(size)})),
          ceil_div(first + a.csr().rows, size) - ceil_div(first, size), a.whole.rows / size};
}

void Groups::concentrate(const LocalRows& a, int64_t holders) {
  const std::vector<int64_t> all = a.gather(own);
  const size_t run = std::bit_ceil(static_cast<size_t>(ceil_div(std::ssize(all), holders)));
  const std::span later = std::span(all).subspan(a.whole.process);
  const std::span taken = later.first(a.whole.process % run == 0 ? std::min(run, later.size()) : 0);
  own = std::reduce(taken.begin(), taken.end());
}

Rows Groups::matrix(const LocalRows& a, int64_t width) const {
  Runtime& runtime = a.runtime();
  const Subset members = subset_where(runtime, of_row.size(), none > each(of_row));
  const Dense groups = compacted(members, each(of_row));
  const Dense columns = Dense::allocate(runtime, {members.members, width}, DType::int64);
  for (int64_t k = 0; k < width; ++k) {
    map_into(columns.column(k), each(groups) * Expr::scalar(width) + Expr::scalar(k));
  }
  const Expr offset = rank_in(members, position()) * Expr::scalar(width);
  return a.with_columns(evaluated(runtime, of_row.size() + 1, offset),
                        Dense::vector(columns.buffer, columns.size(), columns.dtype), own * width);
}

}  // namespace sparsum::amg
