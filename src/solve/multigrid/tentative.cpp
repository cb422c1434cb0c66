// Within each aggregate, the near-null vectors are factorised as Q R by modified Gram-Schmidt. Q is
// the aggregate's block of the interpolation, and R holds the coarse level's vectors. All
// aggregates are factorised at once, so an aggregate may have any size and may span processes.
#include "ops/primitives/copy.hpp"
#include "solve/multigrid/coarsening.hpp"

namespace sparsum::amg {
namespace {

/// Overwrites the vectors with Q, and returns the columns of R. A vector that depends on the
/// earlier ones within an aggregate becomes zero there, and so does its coarse row.
std::vector<Dense> factorise(const LocalRows& groups_of_rows, const std::vector<Dense>& vectors) {
  const Rows members = groups_of_rows.transposed(false);
  const int64_t width = std::ssize(vectors);
  const DType dtype = vectors.front().dtype;
  const auto dot = [&](const Dense& u, const Dense& v) {
    return members->apply(groups_of_rows.per_row(krylov::inner(each(u), each(v))));
  };
  const auto spread = [&](const Dense& numbers) { return each(groups_of_rows.apply(numbers)); };

  std::vector<Dense> coarse_vectors;
  for (int64_t j = 0; j < width; ++j) {
    const Dense& v = vectors[j];
    const Dense r = filled(v.runtime(), {members->csr().rows, width}, dtype, 0);
    const Expr noise = number(krylov::epsilon_of(dtype), dtype) * real(each(dot(v, v)));
    for (int64_t k = 0; k < j; ++k) {
      const Dense projection = dot(vectors[k], v);
      copy_into(r.column(k), projection);
      map_into(v, each(v) - spread(projection) * each(vectors[k]));
    }
    const Expr square = real(each(dot(v, v)));
    map_into(r.column(j), where(square > noise, call("sqrt", {square}), 0));
    map_into(v, each(v) * spread(members->per_row(inverse_or_zero(each(r.column(j))))));
    coarse_vectors.push_back(Dense::vector(r.buffer, r.size(), dtype));
  }
  return coarse_vectors;
}

}  // namespace

Interpolation tentative_interpolation(const Level& level, const Aggregates& aggregates,
                                      const NearNull& near_null) {
  const LocalRows& a = *level.a;
  const int64_t width = std::ssize(near_null.vectors);
  std::vector<Dense> vectors;
  vectors.reserve(width);
  for (const Dense& vector : near_null.vectors) {
    vectors.push_back(a.per_row(where(each(aggregates.is_coupled), each(vector), 0)));
  }
  const Rows groups_of_rows = aggregates.groups.matrix(a);
  // A single vector needs no factorisation, and a constant then stays a constant.
  NearNull coarse =
      width > 1 ? NearNull{width, factorise(*groups_of_rows, vectors)}
                : NearNull::constant(a.runtime(), groups_of_rows->whole.own_columns, level.dtype());

  const Dense values =
      Dense::allocate(a.runtime(), {groups_of_rows->csr().nnz, width}, level.dtype());
  for (int64_t k = 0; k < width; ++k)
    map_into(values.column(k), groups_of_rows->at_row(vectors[k]));
  const Rows pattern = width > 1 ? aggregates.groups.matrix(a, width) : groups_of_rows;
  return {.p = pattern->with_values(Dense::vector(values.buffer, values.size(), values.dtype)),
          .near_null = std::move(coarse)};
}

}  // namespace sparsum::amg
