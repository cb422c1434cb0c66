#pragma once

#include "solve/eigen/inverses.hpp"

namespace sparsum::spectral {

/// The preconditioner of LOBPCG. It approximates the inverse of A − σ M, for a σ below the
/// spectrum.
class Preconditioning {
 public:
  explicit Preconditioning(const Task& task);

  /// False if none is wanted, or if the choice is open and none suits A.
  bool exists() const { return static_cast<bool>(apply_); }
  const std::string& name() const { return name_; }
  /// Returns the preconditioner if it is the inverse itself. Lanczos then needs fewer solves.
  std::optional<ShiftedInverse> exact_inverse() const;
  /// The sums of the magnitudes in the rows of A, or estimates of them.
  const Dense& row_sizes() const { return row_sizes_; }

  void operator()(const Dense& r, const Dense& w) const { apply_(r, w); }

  /// Moves the shift, or turns to complete factors, if the run so far suggests that. `values` are
  /// the Ritz values. Returns whether the preconditioner has changed.
  bool review(int64_t iterations, const Reals& values);

 private:
  /// Builds at the shift. While the result is not positive definite, it moves the shift down by
  /// growing multiples of `step`.
  void build(double shift, double step);
  bool builds_from(Square square);
  bool factors_cost_less(const Square& square, double iterations, int64_t width);

  const Task& task_;
  bool chooses_;
  bool builds_ = false;  ///< Whether the preconditioner is made from the shifted matrix.
  Preconditioner description_;
  krylov::Analyses analyses_;
  double shift_ = 0;
  Apply apply_;
  std::string name_;
  Dense row_sizes_;
};

}  // namespace sparsum::spectral
