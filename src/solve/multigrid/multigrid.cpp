#include "solve/multigrid/multigrid.hpp"

#include "core/error.hpp"
#include "solve/multigrid/choices.hpp"
#include "solve/multigrid/summary.hpp"

namespace sparsum::amg {
namespace {

void require_usable(const Level& level) {
  const LocalRows& a = *level.a;
  const Expr size = each(level.row_sums);
  const Expr lacks_diagonal = both(size, !each(level.diagonal));
  if (!a.first(either(!krylov::is_finite(size), lacks_diagonal))) return;
  if (const auto row = a.first(!krylov::is_finite(size))) {
    fail(ErrorKind::value, "row {} has a value that is not finite", mention::index(*row));
  }
  fail(ErrorKind::value,
       "multigrid needs a diagonal entry other than zero, and row {} has none; use incomplete_lu",
       mention::index(*a.first(lacks_diagonal)));
}

/// Whether some entry of W A that matters has grown or shrunk sixfold, or has changed its sign.
/// Coefficients that vary by half stay within that, and a new jump does not.
bool has_drifted(const Level& level, const Dense& earlier) {
  const LocalRows& a = *level.a;
  const Expr now = each(level.weighted_values(earlier.dtype));
  const double usual = static_cast<double>(a.whole.rows) / static_cast<double>(a.whole.nnz + 1);
  const Expr size = call("max", {call("max", {magnitude(now), magnitude(each(earlier))}),
                                 number(usual / 5, earlier.dtype)});
  return first_without(a.runtime(), a.csr().nnz, 5.0 / 6 * size >= magnitude(now - each(earlier)))
      .has_value();
}

/// What a build leaves for the next one on the same pattern.
struct Setup {
  bool suits(const Level& finest, const Parameters& parameters, const NearNull& given) const {
    const LocalRows& a = *finest.a;
    const auto same = [&](const Dense& u, const Dense& v) {
      return !a.first(differ(each(u), each(v)));
    };
    return parameters.settings == settings && finest.dtype() == near_null.vectors.front().dtype &&
           std::ranges::equal(given.vectors, near_null.vectors, same) &&
           !has_drifted(finest, coarsened_values);
  }

  krylov::Settings settings;
  NearNull near_null;
  Recipe recipe;
  Dense coarsened_values;  ///< Of W A, when the links were made.
  std::vector<Link> links{};
  std::shared_ptr<VCycle> cycle{};
};

}  // namespace

krylov::Inverse build(const Compressed& a, const Parameters& parameters,
                      krylov::Analyses& analyses) {
  const Pool::LooseFit loose_fit;
  Level finest(parameters.spread ? parameters.spread : krylov::all_rows_of(wrap(a.csr, a.values)));
  require_usable(finest);
  const bool is_classical = parameters.at("coarsening").word == "classical";
  const int64_t block_size = std::max(parameters.at("block_size").whole(), int64_t{is_classical});
  NearNull near_null =
      near_null_of(finest, block_size, parameters.near_null, parameters.coordinates);

  // Processes could disagree on whether their patterns have been seen, so they keep nothing.
  std::shared_ptr<Setup> unkept;
  std::shared_ptr<Setup>& kept =
      parameters.spread ? unkept : analyses.slot<Setup>("multigrid", a.csr);
  std::shared_ptr<Setup> setup = kept;
  std::vector<Level> levels;
  if (setup && setup->suits(finest, parameters, near_null)) {
    levels = recompute(std::move(finest), setup->links);
  } else {
    setup = std::make_shared<Setup>(parameters.settings, near_null,
                                    recipe_for(finest, near_null, parameters),
                                    finest.weighted_values(single_type(finest.dtype())));
    levels = coarsen(std::move(finest), near_null, setup->recipe, setup->links);
  }

  Hierarchy hierarchy{levels, setup->links, {}};
  if (is_small_enough(levels.back(), setup->recipe)) hierarchy.inverse.emplace(levels.back());
  const DType dtype = cycle_type(hierarchy, setup->recipe, parameters);
  krylov::Inverse inverse{.hierarchy = summary_of(hierarchy, near_null, dtype)};
  inverse.is_hermitian = setup->recipe.is_hermitian;
  for (const Level& level : levels) {
    inverse.levels.push_back({level.a->whole.rows, level.a->whole.nnz});
    inverse.nnz += level.a->whole.nnz;
  }
  if (setup->cycle && setup->cycle->dtype() == dtype) {
    setup->cycle->load(hierarchy);
  } else {
    setup->cycle =
        std::make_shared<VCycle>(hierarchy, smoother_for(setup->recipe, parameters), dtype);
  }
  kept = setup;
  inverse.apply = [cycle = setup->cycle](const Array& r, const Array& z) {
    for (int64_t j = 0; j < unwrap(r).shape[1]; ++j)
      (*cycle)(unwrap(r).column(j), unwrap(z).column(j));
  };
  return inverse;
}

}  // namespace sparsum::amg
