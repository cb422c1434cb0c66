#include "solve/multigrid/hierarchy.hpp"

#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "solve/multigrid/coarsening.hpp"

namespace sparsum::amg {
namespace {

/// A level must have fewer rows than this share of the one before it.
constexpr double most_kept_rows = 0.85;
/// All levels together may have this many times the entries of the finest.
constexpr int64_t most_complexity = 8;
/// A matrix with no more entries than this is cheap, however dense it is.
constexpr int64_t few_entries = 1 << 14;
/// The processes that hold a coarse level do the products that restrict to it. Each needs this many
/// entries of the fine level, or it spends longer on its messages than on its arithmetic.
constexpr int64_t least_entries_each = 1 << 12;

/// Whether some region differs from its transpose by half, as it does from a cell Péclet number of
/// about two. Each aggregation triples that number, and no smoother converges once it is large.
bool is_convective(const Level& level) {
  const LocalRows& a = *level.a;
  const Dense skew =
      a.with_values(a.per_entry(magnitude(a.value() - each(level.mirrored_values()))))
          ->reduce_rows("plus");
  return a.count(both(level.has_neighbours(), each(skew) > each(level.row_sums) / 2)) >
         a.whole.rows / 50;
}

std::optional<Interpolation> interpolation_to(Level& level, const NearNull& near_null,
                                              const Recipe& recipe, bool is_classical,
                                              double threshold) {
  const LocalRows& a = *level.a;
  // Returns false if the groups would not make a useful level.
  const auto adopt = [&](Groups& groups) {
    level.drop_scratch();
    const int64_t rows = groups.count * std::ssize(near_null.vectors);
    groups.concentrate(a,
                       rows <= recipe.max_coarse ? 1 : ceil_div(a.whole.nnz, least_entries_each));
    return rows > 0 &&
           static_cast<double>(rows) < most_kept_rows * static_cast<double>(a.whole.rows);
  };
  if (is_classical) {
    Splitting splitting = split(level, threshold);
    if (!adopt(splitting.coarse_points)) return std::nullopt;
    return extended_interpolation(level, splitting);
  }
  Aggregates aggregates = aggregate(level, near_null.block_size, threshold);
  if (!adopt(aggregates.groups)) return std::nullopt;
  return smoothed_interpolation(level, aggregates, near_null);
}

/// Returns R A P. With a limit on the multiplications in each product, it may return null.
Rows galerkin(const LocalRows& a, const Link& link, std::optional<int64_t> limit) {
  if (limit && a.products_with(*link.p) > *limit) return nullptr;
  const Rows ap = a.times(*link.p);
  if (limit && link.r->products_with(*ap) > *limit) return nullptr;
  return link.r->times(*ap);
}

bool takes_classical(const Level& level, const Recipe& recipe) {
  return recipe.coarsening == Coarsening::classical ||
         (recipe.coarsening == Coarsening::by_convection && is_convective(level));
}

/// The bounds of the coarse level are |R| B |P| 1, where B has those of the fine level. That is far
/// too much for orthonormal columns, whose bounds are a mean of the fine ones.
Level level_below(const Level& fine, const Link& link, Rows coarse) {
  const auto magnitudes = [](const LocalRows& m) {
    return m.with_values(m.per_entry(magnitude(m.value())));
  };
  const Rows r = magnitudes(*link.r);
  if (link.has_unit_columns) {
    return Level(std::move(coarse), r->per_row(each(r->apply(fine.bounds)) *
                                               inverse_or_zero(each(r->reduce_rows("plus")))));
  }
  const Expr spread = each(fine.bounds) * each(magnitudes(*link.p)->reduce_rows("plus"));
  return Level(std::move(coarse), r->apply(fine.a->per_row(spread)));
}

}  // namespace

std::vector<Level> coarsen(Level finest, NearNull near_null, Skeleton& skeleton) {
  const Recipe& recipe = skeleton.recipe;
  std::vector<Link>& links = skeleton.links;
  int64_t room = (most_complexity - 1) * finest.a->whole.nnz + few_entries;
  std::vector<Level> levels;
  levels.push_back(std::move(finest));
  while (!is_small_enough(levels.back(), recipe)) {
    Interrupts::poll();
    Level& level = levels.back();
    const LocalRows& a = *level.a;
    skeleton.snapshots.emplace_back(level, near_null);
    const bool is_classical = takes_classical(level, recipe);
    // Smoothing spreads an aggregate's links over many sizes, and so does the sum over a node.
    const bool has_even_links = is_classical || (links.empty() && near_null.block_size == 1);
    auto interpolation = interpolation_to(level, near_null, recipe, is_classical,
                                          recipe.threshold.value_or(has_even_links ? 0.25 : 0.1));
    if (!interpolation) break;

    const auto link_with = [&](const Rows& p) {
      return Link{p, p->transposed(recipe.is_hermitian), is_classical,
                  near_null.vectors.size() > 1};
    };
    Link link = link_with(interpolation->p);
    const int64_t usual = std::max(a.whole.nnz, few_entries);
    const int64_t limit = most_products_per_entry * std::ssize(near_null.vectors) * usual;
    Rows coarse = galerkin(a, link, interpolation->sparser ? std::optional(limit) : std::nullopt);
    if (interpolation->sparser && (!coarse || coarse->whole.nnz > usual)) {
      link = link_with(interpolation->sparser);
      coarse = galerkin(a, link, std::nullopt);
    }
    room -= coarse->whole.nnz;
    if (room < 0) break;
    near_null = std::move(interpolation->near_null);
    levels.push_back(level_below(level, link, std::move(coarse)));
    links.push_back(std::move(link));
  }
  return levels;
}

std::vector<Level> recompute(const Level& finest, Skeleton& skeleton) {
  std::vector<Level> levels = {finest};
  for (size_t depth = 0; depth < skeleton.snapshots.size(); ++depth) {
    Interrupts::poll();
    Level& level = levels.back();
    if (!skeleton.snapshots[depth].resembles(level, depth == 0)) return {};
    if (depth == skeleton.links.size()) break;
    Link& link = skeleton.links[depth];
    if (!link.is_classical && takes_classical(level, skeleton.recipe)) return {};
    level.drop_scratch();
    const SparseMatrix& a = level.a->local;
    if (!link.plans) {
      const SpgemmPlan ap(a, link.p->local);
      link.plans.emplace(ap, SpgemmPlan(link.r->local, ap.pattern()));
    }
    const SparseMatrix coarse =
        link.plans->second(link.r->local, link.plans->first(a, link.p->local));
    levels.push_back(level_below(level, link, krylov::all_rows_of(coarse)));
  }
  return levels;
}

}  // namespace sparsum::amg
