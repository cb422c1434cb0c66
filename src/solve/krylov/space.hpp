// The building blocks of the Krylov methods. Vectors and numbers are expressions that stand for
// device memory. An iteration is a routine of fused passes and products that is assembled once.
#pragma once

#include <complex>

#include "ops/primitives/evaluate.hpp"
#include "ops/primitives/fused_pass.hpp"
#include "solve/krylov/system.hpp"

namespace sparsum::krylov {

using Action = std::function<void()>;
using Stores = std::vector<FusedPass::Store>;

/// Returns an action that runs the given actions in order.
Action routine(std::vector<Action> actions);

/// The device keeps the residual estimates of this many iterations.
constexpr int64_t remembered_estimates = 64;

/// The progress of a cycle.
struct Standing {
  int64_t iterations = 0;
  double residual = 1;  ///< The method's estimate.
  std::optional<StopReason> stop{};
  /// The iterations after which the estimate was lowest; 0 for a method whose estimate never rises.
  int64_t best_iteration = 0;
};

/// An expression that gives element `index` of `numbers` at every position.
Expr number_in(const Dense& numbers, int64_t index);

/// The summand of an inner product.
Expr inner(const Expr& x, const Expr& y);
inline Expr real(const Expr& x) { return x.as(real_type(x.dtype())); }
inline Expr is_finite(const Expr& x) { return !(x - x); }
/// A value for `Space::stop`: the code for the reason of the first true condition, or zero.
Expr first_of(const std::vector<std::pair<Expr, StopReason>>& conditions);

/// `read` waits for the device.
std::vector<std::complex<double>> read(const Dense& numbers);
void write(const Expr& number, const Scalar& value);

/// A power of two that brings this norm near to one. Both it and its inverse fit in the type.
double scale_for(double norm, DType dtype);
double epsilon_of(DType dtype);
double largest_of(DType dtype);

/// The sum of a number over all processes, in the precision of the system.
double total_over(const System& system, double number);

class Space {
 public:
  explicit Space(System system);

  const System& system() const { return system_; }
  DType dtype() const { return system_.dtype; }
  bool is_preconditioned() const { return system_.preconditioner || system_.inverse_diagonal; }

  Expr vector() const;
  Dense numbers(int64_t count) const;
  Expr number() const { return number_in(numbers(1), 0); }
  Expr real_number() const;

  /// A pass runs over all rows. Consecutive passes should run in opposite directions. The stores of
  /// the `epilogue` involve only single numbers, and see the totals.
  enum class Direction { up, down };
  Action pass(Stores stores, std::vector<Expr> summands = {}, const Dense& totals = {},
              Direction direction = Direction::up, Stores epilogue = {}) const;
  /// Unlike a pass, a projection is for a method that never sets `stop`.
  Action projection(const Projection& step) const;
  /// Returns the epilogue that ends an iteration. It first records the new residual estimate.
  Stores conclusion(const Expr& estimate, Stores stores) const;
  /// The iterations since the estimate was at its lowest.
  Expr idle_iterations() const;
  /// Runs the actions in order. On a GPU they are recorded once and replayed, if the system allows.
  Action recorded(std::vector<Action> actions) const;
  Action copy(const Dense& to, const Dense& from) const;
  /// to = A from.
  Action product(const Expr& from, const Expr& to) const;
  /// A pass, and then to = M from, if there is a preconditioner.
  Action preconditioned(Stores stores, const Expr& from, const Expr& to) const;

  /// Sets the numbers below for a new cycle.
  void begin(double norm, double first_target) const;
  /// Clears `stop`.
  void resume(std::optional<double> new_target = {}) const;
  /// Also extends `estimates`, which has one residual estimate for each iteration. At most
  /// `remembered_estimates` of them may be missing.
  Standing standing(std::vector<double>& estimates) const;

 private:
  System system_;
  Dense counters_;  ///< The memory of the norms follows theirs, so that one transfer reads both.
  Dense norms_;

 public:
  /// The stop flag. Once it is set, no pass or computation changes anything. The host may therefore
  /// queue iterations beyond the last, and the result does not depend on how many it queues.
  const Expr stop;
  const Expr iterations;
  const Expr residual;
  const Expr target;
};

/// Computes the norm of one vector and returns it to the host. Scaling keeps the squares from
/// overflowing or underflowing.
class Norm {
 public:
  Norm(const Space& space, const Expr& vector);

  double operator()() const;

 private:
  double scaled_by(double factor) const;

  Expr factor_;
  Dense sum_;
  Action add_up_;
};

}  // namespace sparsum::krylov
