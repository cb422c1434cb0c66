#include "solve/multigrid/choices.hpp"

#include "core/error.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/krylov/probes.hpp"

namespace sparsum::amg {
namespace {

/// Up to this condition number, float32 moves the smallest eigenvalue by less than a quarter.
constexpr double most_condition_in_single = 4e6;

}  // namespace

bool is_hermitian(const Level& level) {
  const LocalRows& a = *level.a;
  const krylov::Space space({
      .runtime = &a.runtime(),
      .dtype = level.dtype(),
      .rows = a.csr().rows,
      .product = [&](const Array& x, const Array& y) { copy_into(unwrap(y), a.apply(unwrap(x))); },
      .join = [&](const Dense& sums) { a.join(sums); },
  });
  return krylov::is_hermitian(space, inverse_or_zero(each(level.row_sums)));
}

bool has_uneven_rows(const Level& level) {
  const LocalRows& a = *level.a;
  const Rows columns = a.with_values(level.mirrored_values());
  const auto imbalance = [&](const Expr& scale) {
    const Dense scales = a.per_row(scale.as(level.dtype()));
    const Expr share =
        each(columns->apply(scales)) * inverse_or_zero(each(scales) * each(level.diagonal));
    return a.sum(where(level.has_neighbours(), call("min", {magnitude(share), 1}), 0));
  };
  return 2 * imbalance(inverse_or_zero(each(level.diagonal))) < imbalance(1);
}

Recipe recipe_for(const Level& finest, bool is_hermitian, const NearNull& near_null,
                  const Parameters& parameters) {
  // The dense inverse then costs about as much as a few products with A.
  const double affordable = std::cbrt(static_cast<double>(finest.a->whole.nnz) / 2);
  Recipe recipe{Coarsening::aggregation,
                is_hermitian,
                {},
                static_cast<int64_t>(std::clamp(affordable, 48.0, 512.0))};
  if (const int64_t rows = parameters.at("max_coarse").whole(); rows > 0) recipe.max_coarse = rows;
  if (const double share = parameters.at("strength").number; share > 0) recipe.threshold = share;

  const std::string_view name = parameters.at("coarsening").word;
  const bool has_vectors = parameters.near_null || !near_null.is_scalar();
  if (name == "classical") {
    if (has_vectors)
      fail(ErrorKind::value, "classical coarsening takes no blocks, near_null or coordinates");
    recipe.coarsening = Coarsening::classical;
  } else if (name == "auto" && !has_vectors && !recipe.is_hermitian &&
             kind_of(finest.dtype()) == Kind::real) {
    recipe.coarsening = Coarsening::by_convection;
  }
  return recipe;
}

Smoother smoother_for(const Recipe& recipe, const Parameters& parameters) {
  auto sweeps = static_cast<int>(parameters.at("sweeps").whole());
  if (sweeps == 0) sweeps = 3;
  const std::string_view name = parameters.at("smoother").word;
  return name == "chebyshev" || (name == "auto" && recipe.is_hermitian) ? chebyshev_smoother(sweeps)
                                                                        : jacobi_smoother(sweeps);
}

/// A cycle in single precision is not quite linear. CG does not mind that, but GMRES does.
DType cycle_type(const Hierarchy& hierarchy, const Recipe& recipe, const Parameters& parameters) {
  const DType full = hierarchy.levels.front().dtype();
  const DType single = single_type(full);
  if (full == single || !recipe.is_hermitian || parameters.at("precision").word == "full")
    return full;
  const double own = hierarchy.inverse ? hierarchy.inverse->condition : 0;
  if (hierarchy.levels.back().a->scan(own <= most_condition_in_single ? 0 : 1).second > 0)
    return full;
  for (const Level& level : hierarchy.levels) {
    const Expr cancellation = call("max", {each(level.bounds), each(level.row_sums)}) *
                              inverse_or_zero(magnitude(each(level.diagonal)));
    if (level.a->largest(cancellation) > most_condition_in_single) return full;
  }
  return single;
}

}  // namespace sparsum::amg
