// Solves with many right-hand sides. Up to 32 columns first form one long vector, on which the
// method runs as on any other. Each of its products then reads A once for all the columns. This is
// a global Krylov method (Jbilou, Messaoudi and Sadok, 1999), which needs no care for columns that
// depend on each other. Each column is then checked alone, and finished if it misses its own goal.
#pragma once

#include "solve/krylov/engine.hpp"

namespace sparsum::krylov {

/// Takes b, the options, and the iterations that count as already done.
using Procedure = std::function<SolveResult(const Dense&, const SolveOptions&, int64_t)>;

/// A contiguous array as one vector, and the reverse.
Dense as_one_vector(const Dense& columns);
Dense as_columns(const Dense& vector, int64_t width);

/// Turns a function on `width` columns into one on their single vector.
LinearFunction on_one_vector(const LinearFunction& function, int64_t width);

/// Whether columns that share their passes over this matrix are solved faster.
bool gains_by_sharing(const SparseMatrix& a);

struct ColumnProblem {
  int64_t unknowns;
  DType dtype;
  /// Solves for a vector. If `shares_passes`, it also takes several contiguous columns with a
  /// contiguous guess, treats them as one vector, and returns x as one vector.
  Procedure solve;
  bool shares_passes;
};

/// `b` has two dimensions, and so have the guess and the result's x.
SolveResult solve_columns(const ColumnProblem& problem, const Dense& b, const SolveOptions& options,
                          int64_t earlier);

/// An `Engine` that takes any number of columns.
class ColumnEngine {
 public:
  ColumnEngine(System system, SolverMethod method, std::optional<int64_t> restart = {})
      : system_(std::move(system)), method_(method), restart_(restart) {}

  const System& system() const { return system_; }
  SolveResult solve(const Dense& b, const SolveOptions& options, int64_t earlier,
                    const Patience& patience = {});

 private:
  Engine& engine_for(int64_t width);

  System system_;
  SolverMethod method_;
  std::optional<int64_t> restart_;
  std::map<int64_t, Engine> engines_;  ///< For one column, and for the last other width.
};

}  // namespace sparsum::krylov
