#include "solve/columns.hpp"

#include <algorithm>
#include <cmath>

#include "core/math.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/precondition/inverse.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::krylov {
namespace {

/// More columns would save little more, and a method keeps several vectors for each.
constexpr int64_t widest_panel = 32;

Dense columns_between(const Dense& array, int64_t begin, int64_t end) {
  return array.transposed().slice(begin, end).transposed();
}

/// Gives each column of a panel the scale at which all columns have the same goal.
struct Panel {
  Panel(const Dense& b, const SolveOptions& options, DType dtype) {
    std::vector<double> tolerances;
    for (int64_t j = 0; j < b.shape[1]; ++j) {
      const double size = read(unwrap(norm(wrap(b.column(j)), {.dtype = dtype}))).front().real();
      // Other columns are left to their own solves.
      const bool takes_part = size > 1 / largest_of(dtype) && std::isfinite(size);
      norms.push_back(takes_part ? size : 0);
      tolerances.push_back(takes_part ? std::max(rtol_of(options, dtype), options.atol / size) : 1);
    }
    const double strictest = std::ranges::min(tolerances);
    for (int64_t j = 0; j < b.shape[1]; ++j) {
      const double weight = tolerances[j] > strictest ? strictest / tolerances[j] : 1;
      scales.push_back(norms[j] > 0 ? weight / norms[j] : 0);
      scaled_norm = std::hypot(scaled_norm, scales[j] * norms[j]);
      whole_norm = std::hypot(whole_norm, norms[j]);
    }
    rtol = scaled_norm > 0 ? strictest / scaled_norm : 1;
  }

  /// An expression that gives each column's scale throughout that column.
  Expr scale_in(const Dense& array) const {
    const Dense narrow = copy_as(unwrap(Array::borrow(std::span(scales))), real_type(array.dtype));
    const Dense row = copy_to(narrow, array.runtime());
    return each({row.buffer, row.dtype, 2, array.shape, {0, 1}});
  }

  Dense scaled(const Dense& array, DType dtype) const {
    const Dense result = Dense::allocate(array.runtime(), array.public_shape(), dtype);
    const Expr scale = scale_in(result);
    map_into(result, where(scale, scale * each(array).as(dtype), 0));
    return result;
  }

  std::vector<double> norms;
  std::vector<double> scales;
  double whole_norm = 0;
  double scaled_norm = 0;
  double rtol;  ///< Of the scaled panel. If the panel meets it, each column meets its own.
};

/// Improves x, which holds the guess. The result's history is relative to the norm of b.
SolveResult solve_together(const ColumnProblem& problem, const Panel& panel, const Dense& b,
                           const Dense& x, const SolveOptions& options, int64_t earlier) {
  SolveOptions shared = options;
  shared.rtol = panel.rtol;
  shared.atol = 0;
  if (options.guess) shared.guess = wrap(panel.scaled(x, problem.dtype));
  if (options.callback) {
    shared.callback = [&](int64_t iterations, double residual) {
      return options.callback(iterations, residual / panel.scaled_norm * panel.whole_norm);
    };
  }
  SolveResult result = problem.solve(panel.scaled(b, problem.dtype), shared, earlier);
  const Expr scale = panel.scale_in(x);
  map_into(x, where(scale, each(as_columns(unwrap(result.x), b.shape[1])) / scale, each(x)));
  for (double& residual : result.history) residual /= panel.scaled_norm;
  return result;
}

/// Adds one column's result to that of the earlier columns. A history keeps its last residual once
/// its column has finished.
void include(SolveResult& all, const SolveResult& column) {
  if (all.converged || column.reason == StopReason::callback) {
    all.converged = column.converged;
    all.reason = column.reason;
  }
  if (column.iterations >= all.iterations) all.method = column.method;
  all.preconditioner = column.preconditioner;
  all.hierarchy = column.hierarchy;
  all.iterations = std::max(all.iterations, column.iterations);
  all.residual = std::hypot(all.residual, column.residual);
  all.backward_error = std::max(all.backward_error, column.backward_error);
  all.history.resize(std::max(all.history.size(), column.history.size()), all.history.back());
  for (size_t n = 0; n < all.history.size(); ++n) {
    all.history[n] =
        std::hypot(all.history[n], column.history[std::min(n, column.history.size() - 1)]);
  }
}

void solve_panel(const ColumnProblem& problem, const Dense& b, const Dense& x, SolveOptions options,
                 int64_t earlier, SolveResult& all) {
  std::vector<double> shared_history;
  std::optional<Panel> panel;
  if (problem.shares_passes && b.shape[1] > 1) panel.emplace(b, options, problem.dtype);
  if (panel && panel->scaled_norm > 0 && all.reason != StopReason::callback) {
    SolveResult together = solve_together(problem, *panel, b, x, options, earlier);
    earlier = together.iterations;
    shared_history = std::move(together.history);
    shared_history.pop_back();
    all.method = together.method;
    if (together.reason == StopReason::callback) {
      all.converged = false;
      all.reason = together.reason;
    }
  }
  for (int64_t j = 0; j < b.shape[1]; ++j) {
    if (options.guess || !shared_history.empty()) options.guess = wrap(x.column(j));
    if (all.reason == StopReason::callback) options.max_iterations = earlier;
    SolveResult column = problem.solve(b.column(j), options, earlier);
    copy_into(x.column(j), unwrap(column.x));
    if (column.iterations == earlier && !shared_history.empty()) column.method = all.method;
    column.history.insert(column.history.begin(), shared_history.begin(), shared_history.end());
    for (size_t n = 0; n < shared_history.size(); ++n) column.history[n] *= panel->norms[j];
    include(all, column);
  }
}

/// The system whose vectors hold `width` interleaved vectors of the given one.
System widened(System system, int64_t width) {
  system.product = on_one_vector(system.product, width);
  system.preconditioner = on_one_vector(system.preconditioner, width);
  for (std::optional<Dense>* const vector : {&system.row_sizes, &system.inverse_diagonal}) {
    if (!*vector) continue;
    const Dense wide = Dense::allocate(*system.runtime, {system.rows, width}, (*vector)->dtype);
    map_into(wide, along_rows(**vector, wide));
    *vector = as_one_vector(wide);
  }
  system.rows *= width;
  system.is_replayable = false;  // A product with columns may allocate.
  return system;
}

}  // namespace

/// With short rows, the vectors cost as much as the matrix. A CPU then loses if one column's work
/// fits in its caches and that of many does not.
bool gains_by_sharing(const SparseMatrix& a) {
  const int64_t bytes = 12 * a.nnz() + 48 * a.rows();
  return a.device() != Device() || a.nnz() > 12 * a.rows() || bytes < 200'000 ||
         bytes > 200'000'000;
}

Dense as_one_vector(const Dense& columns) {
  return Dense::vector(columns.buffer, columns.size(), columns.dtype);
}

Dense as_columns(const Dense& vector, int64_t width) {
  return {vector.buffer, vector.dtype, 2, {vector.size() / width, width}, {width, 1}};
}

LinearFunction on_one_vector(const LinearFunction& function, int64_t width) {
  if (!function || width == 1) return function;
  return [=](const Array& x, const Array& y) {
    function(wrap(as_columns(unwrap(x), width)), wrap(as_columns(unwrap(y), width)));
  };
}

SolveResult solve_columns(const ColumnProblem& problem, const Dense& b, const SolveOptions& options,
                          int64_t earlier) {
  const int64_t width = b.shape[1];
  const Dense x = options.guess ? copy_as(unwrap(*options.guess), problem.dtype)
                                : filled(b.runtime(), {problem.unknowns, width}, problem.dtype, 0);
  SolveResult all{wrap(x), true, StopReason::converged, earlier, 0};
  all.history = {0};
  for (int64_t begin = 0; begin < width; begin += widest_panel) {
    const int64_t end = std::min(begin + widest_panel, width);
    solve_panel(problem, columns_between(b, begin, end), columns_between(x, begin, end), options,
                earlier, all);
  }
  return all;
}

SolveResult ColumnEngine::solve(const Dense& b, const SolveOptions& options, int64_t earlier,
                                const Patience& patience) {
  if (b.rank == 1) return engine_for(1).solve(b, options, earlier, patience);
  const auto run = [&](const Dense& part, SolveOptions own, int64_t done) {
    if (part.rank == 1) return engine_for(1).solve(part, own, done, patience);
    if (own.guess) own.guess = wrap(as_one_vector(unwrap(*own.guess)));
    return engine_for(part.shape[1]).solve(as_one_vector(part), own, done, patience);
  };
  const bool shares_passes = system_.takes_columns && method_ != SolverMethod::direct;
  return solve_columns({system_.rows, system_.dtype, run, shares_passes}, b, options, earlier);
}

Engine& ColumnEngine::engine_for(int64_t width) {
  if (const auto known = engines_.find(width); known != engines_.end()) return known->second;
  if (width > 1) engines_.erase(engines_.upper_bound(1), engines_.end());
  return engines_
      .try_emplace(width, width > 1 ? widened(system_, width) : system_, method_, restart_)
      .first->second;
}

}  // namespace sparsum::krylov
