#pragma once

#include "solve/direct/eigen_factors.hpp"
#include "solve/precondition/inverse.hpp"
#include "sparsum/error.hpp"

namespace sparsum::krylov {

/// A complete factorisation that has been ordered and estimated, but not yet computed.
class Direct {
 public:
  /// `a` is square and has rows. It may be on any device, and in any real or complex type.
  /// `refusal` is the kind of error for factors that would not fit.
  Direct(const Compressed& a, Analyses& analyses, ErrorKind refusal = ErrorKind::memory);

  /// Estimates of the nanoseconds that `factor` takes, and that its result takes for each column.
  double factor_cost() const;
  double solve_cost() const { return 3 * static_cast<double>(elimination_->entries); }
  /// Refuses factors that would not fit. A `memory_limit` of zero stands for the default.
  void require_room(int64_t memory_limit) const;

  /// The result takes arrays of the device and the type of `a`. The first shift that is tried is
  /// `shift`.
  Inverse factor(double shift, int64_t memory_limit);
  /// Makes `factor` try slower factorisations unless the first is accurate almost to rounding.
  /// Refinement cannot mend larger errors on a matrix that is nearly singular.
  void insist_on_stability() { insists_ = true; }

 private:
  void arrange(bool as_hermitian);
  void shift_by(double shift);
  /// Returns nothing if the matrix needs a larger shift.
  std::optional<Inverse> stable_factors(int64_t memory_limit);
  int64_t entries() const { return (is_hermitian_ ? 1 : 2) * elimination_->entries; }

  Analyses& analyses_;
  ErrorKind refusal_;
  Runtime& runtime_;
  DType dtype_;
  Compressed given_;  ///< On the host, in double precision.
  Compressed host_;   ///< The same with the shift.
  double shift_ = 0;
  bool is_hermitian_ = false;
  bool insists_ = false;
  bool has_mild_scales_ = false;  ///< Whether equilibration has replaced the matching's scales.
  Arrangement arrangement_;
  std::shared_ptr<const Elimination> elimination_;
};

}  // namespace sparsum::krylov
