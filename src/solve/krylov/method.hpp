#pragma once

#include "solve/krylov/space.hpp"

#include "sparsum/detail/tables.hpp"

namespace sparsum::krylov {

/// Solves A d = r from d = 0, for an r whose norm is near one. One such attempt is a cycle.
class Method {
 public:
  Method() = default;
  virtual ~Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;

  virtual int64_t longest_cycle() const { return INT64_MAX; }
  /// Whether r holds the method's residual, and the method can continue to a lower target after it
  /// has met one.
  virtual bool can_resume() const { return true; }
  /// Starts a cycle, given the norm of r and the norm to reach. `Space::begin` has already been
  /// called with the same two numbers.
  virtual void begin(double norm, double target) = 0;
  /// Queues an iteration. Only the first iteration of a cycle may wait for the device.
  virtual void step() = 0;
  /// Waits for the queued iterations, and returns the state of the cycle. Adds the residual
  /// estimate of each new iteration to `estimates`.
  virtual Standing look(std::vector<double>& estimates) = 0;
  /// Completes d, using the iterations that `look` last reported.
  virtual void finish() {}
};

/// Makes a method, which overwrites r. The space must outlive the method. Only a method that
/// restarts uses `restart`.
using MakeMethod = std::unique_ptr<Method>(const Space& space, const Expr& r, const Expr& d,
                                           int64_t restart);
MakeMethod cg, minres, bicgstab, gmres, fgmres, refinement;

struct MethodRow : detail::MethodInfo {
  MakeMethod* make;  ///< Null for `SolverMethod::automatic`.
};

/// Returns the method's row of the table in method.cpp. Fails unless a caller may name the method.
const MethodRow& row_of(SolverMethod method);

/// A power of two that undoes the scale of A M, so that the squares of the vectors A M v stay in
/// range. It is measured on the first such vector of each cycle.
class Gain {
 public:
  Gain(const Space& space, const Expr& image) : factor(space.real_number()), norm_(space, image) {}

  double measure() const {
    const double value = scale_for(norm_(), factor.dtype());
    write(factor, value);
    return value;
  }

  const Expr factor;

 private:
  Norm norm_;
};

}  // namespace sparsum::krylov
