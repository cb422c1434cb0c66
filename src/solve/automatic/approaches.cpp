#include "solve/automatic/approaches.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sparsum::krylov {
namespace {

constexpr unsigned with_whole_diagonal = shifted_definite | indefinite_hermitian | general;

constexpr auto approach_table = std::to_array<Approach>({
    {SolverMethod::cg, "jacobi", definite, Work::diagonal, 1},
    {SolverMethod::cg, "incomplete_cholesky", definite, Work::pattern_factors, 3},
    {SolverMethod::cg, "multigrid", definite, Work::levels, 0},
    {SolverMethod::minres, "jacobi", shifted_definite, Work::diagonal, 0.5},
    {SolverMethod::minres, "none", indefinite_hermitian | hermitian_with_zeros, Work::none, 0.2},
    {SolverMethod::bicgstab, "jacobi", indefinite_hermitian | general, Work::diagonal, 1.5},
    {SolverMethod::bicgstab, "none", general_with_zeros, Work::none, 0.2},
    {SolverMethod::bicgstab, "incomplete_lu", with_whole_diagonal, Work::pattern_factors, 6},
    {SolverMethod::bicgstab, "multigrid", general, Work::levels, 0},
    {SolverMethod::gmres, "incomplete_lu:drop_tolerance=1e-4", ~definite, Work::threshold_factors,
     20},
});

/// The entries of threshold factors, as a multiple of those of A.
constexpr double typical_fill = 6;

/// About how many vectors a method goes through for each of its products.
double vectors_of_a_product(SolverMethod method) {
  if (method == SolverMethod::gmres) return 30;
  return method == SolverMethod::cg ? 6 : 9;
}

/// A nonsymmetric matrix may get classical coarsening, whose levels are larger.
double levels_factor(SolverMethod method) { return method == SolverMethod::cg ? 1 : 1.8; }

}  // namespace

double Scale::of_passes(double numbers) const {
  const double work = arithmetic * numbers;
  return is_gpu ? 2e4 + work / 200 : 2e3 + 0.5 * work / std::clamp(work / 2e5, 1.0, 4.0);
}

double Scale::of_sweeps(double entries, double depth) const {
  const double work = arithmetic * (entries + 5 * order);
  return is_gpu ? 1e3 * depth * std::cbrt(order) + work / 100
                : 0.8 * work / std::clamp(work / 5e5, 1.0, 3.0);
}

Family family_of(const Traits& traits, bool cg_has_failed) {
  if (!traits.is_hermitian) return traits.has_zero_on_diagonal ? general_with_zeros : general;
  if (traits.has_one_sign && !cg_has_failed) return definite;
  if (traits.has_one_sign && !traits.has_zero_on_diagonal) return shifted_definite;
  return traits.has_zero_on_diagonal ? hermitian_with_zeros : indefinite_hermitian;
}

double Approach::setup_cost(const Scale& scale) const {
  const double mean_row = scale.nnz / scale.order;
  switch (work) {
    case Work::pattern_factors:
      return scale.is_gpu ? scale.of_sweeps(scale.nnz * (20 + mean_row), 100)
                          : scale.nnz * (20 + mean_row) / std::clamp(scale.nnz / 1e6, 1.0, 4.0);
    case Work::threshold_factors:
      return scale.nnz * scale.arithmetic * (1500 + 30 * mean_row);
    case Work::levels:
      // On a GPU, the set-up also makes some 500 launches and waits 50 times.
      return levels_factor(method) *
             ((scale.is_gpu ? 3e6 : 0) +
              (scale.is_gpu ? 70 : 150) * scale.of_passes(scale.nnz + 10 * scale.order));
    default:
      return 0;
  }
}

double Approach::iterations(const Scale& scale, const Traits& traits, double hardness) const {
  if (work != Work::levels) return 2 + hardness * std::cbrt(scale.order) / strength;
  // On other matrices, multigrid is tried only after a simpler approach has proved slow.
  if (!traits.is_like_a_mesh && hardness <= usual_hardness) return INFINITY;
  return (traits.is_like_a_mesh ? 5 : 20) * std::sqrt(hardness);
}

double Approach::iteration_cost(const Scale& scale, double width) const {
  // A further column shares the reading of the entries.
  const double entries = scale.nnz * (3 + width) / 4;
  double cost = scale.of_passes(entries + vectors_of_a_product(method) * scale.order * width);
  if (work == Work::pattern_factors) cost += scale.of_sweeps(entries, 6);
  if (work == Work::threshold_factors) cost += scale.of_sweeps(typical_fill * entries, 40);
  if (work == Work::levels)
    cost += 7 * levels_factor(method) * width * scale.of_passes(scale.nnz + 6 * scale.order);
  return method == SolverMethod::bicgstab ? 2 * cost : cost;
}

std::span<const Approach> approaches() { return approach_table; }

double least_direct_cost(const Scale& scale) { return 80 * scale.nnz + 300 * scale.order; }

}  // namespace sparsum::krylov
