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

/// What a build leaves for the next one on the same pattern.
struct Setup {
  /// The choices that come before any coarsening.
  struct Premises {
    bool operator==(const Premises&) const = default;

    krylov::Settings settings;
    DType dtype;
    bool is_hermitian;
    bool scales_rows;
  };

  bool has_vectors(const LocalRows& a, const NearNull& given) const {
    return std::ranges::equal(
        given.vectors, near_null.vectors,
        [&](const Dense& u, const Dense& v) { return !a.first(differ(each(u), each(v))); });
  }

  Premises premises;
  NearNull near_null;
  Skeleton skeleton;
  std::shared_ptr<VCycle> cycle{};
};

/// Returns the levels. Replaces `setup` unless it suits them.
std::vector<Level> levels_from(Level finest, const Setup::Premises& premises,
                               const Parameters& parameters, std::shared_ptr<Setup>& setup) {
  const bool is_classical = parameters.at("coarsening").word == "classical";
  const int64_t block_size = std::max(parameters.at("block_size").whole(), int64_t{is_classical});
  const NearNull near_null =
      near_null_of(finest, block_size, parameters.near_null, parameters.coordinates);
  if (setup && setup->premises == premises && setup->has_vectors(*finest.a, near_null)) {
    std::vector<Level> levels = recompute(finest, setup->skeleton);
    if (!levels.empty()) return levels;
  }
  setup = std::make_shared<Setup>(
      premises, near_null,
      Skeleton{recipe_for(finest, premises.is_hermitian, near_null, parameters)});
  return coarsen(std::move(finest), near_null, setup->skeleton);
}

/// A Hermitian cycle is positive definite if all its smoothers and its coarse inverse are.
std::function<bool()> test_of_indefiniteness(const Hierarchy& hierarchy) {
  std::vector<Dense> weights;
  for (const Level& level : hierarchy.levels.subspan(1)) weights.push_back(level.weights);
  return [weights, is_known = hierarchy.inverse && hierarchy.inverse->has_negative_value] {
    return is_known || std::ranges::any_of(weights, [](const Dense& w) {
             return first_without(w.runtime(), w.size(), real(each(w)) >= 0).has_value();
           });
  };
}

}  // namespace

krylov::Inverse build(const Compressed& a, const Parameters& parameters,
                      krylov::Analyses& analyses) {
  const Pool::LooseFit loose_fit;
  Level finest(parameters.spread ? parameters.spread : krylov::all_rows_of(wrap(a.csr, a.values)));
  require_usable(finest);
  Setup::Premises premises{parameters.settings, finest.dtype(), is_hermitian(finest), false};
  premises.scales_rows = !premises.is_hermitian && has_uneven_rows(finest);
  Dense weights = finest.weights;
  if (premises.scales_rows) {
    const Rows given = finest.a;
    const Dense scales = given->per_row(inverse_or_zero(each(finest.diagonal)));
    finest = Level(given->with_values(given->per_entry(given->at_row(scales) * given->value())));
    weights = given->per_row(each(finest.weights) * each(scales));
  }

  // Processes could disagree on whether their patterns have been seen, so they keep nothing.
  std::shared_ptr<Setup> unkept;
  std::shared_ptr<Setup>& kept =
      parameters.spread ? unkept : analyses.slot<Setup>("multigrid", a.csr);
  std::shared_ptr<Setup> setup = kept;
  const std::vector<Level> levels = levels_from(std::move(finest), premises, parameters, setup);
  const Recipe& recipe = setup->skeleton.recipe;
  Hierarchy hierarchy{levels, setup->skeleton.links, weights};
  if (is_small_enough(levels.back(), recipe)) hierarchy.inverse.emplace(levels.back());
  const DType dtype = cycle_type(hierarchy, recipe, parameters);
  krylov::Inverse inverse{.hierarchy = summary_of(hierarchy, setup->near_null, dtype)};
  inverse.is_hermitian = recipe.is_hermitian;
  inverse.is_indefinite = test_of_indefiniteness(hierarchy);
  for (const Level& level : levels) {
    inverse.levels.push_back({level.a->whole.rows, level.a->whole.nnz});
    inverse.nnz += level.a->whole.nnz;
  }
  if (setup->cycle && setup->cycle->dtype() == dtype) {
    setup->cycle->load(hierarchy);
  } else {
    setup->cycle = std::make_shared<VCycle>(hierarchy, smoother_for(recipe, parameters), dtype);
  }
  kept = setup;
  inverse.apply = [cycle = setup->cycle](const Array& r, const Array& z) {
    for (int64_t j = 0; j < unwrap(r).shape[1]; ++j)
      (*cycle)(unwrap(r).column(j), unwrap(z).column(j));
  };
  return inverse;
}

}  // namespace sparsum::amg
