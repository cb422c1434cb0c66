// Iterative refinement. A cycle only applies the preconditioner, which is a complete factorisation.
// The engine then computes the true residual, and starts the next cycle from it.
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

class Refinement final : public Method {
 public:
  explicit Refinement(Action invert) : invert_(std::move(invert)) {}

  int64_t longest_cycle() const override { return 1; }
  bool can_resume() const override { return false; }
  void begin(double /*norm*/, double /*target*/) override {}
  void step() override { invert_(); }

  /// The factors are exact but for rounding, so the estimate is zero.
  Standing look(std::vector<double>& estimates) override {
    estimates.push_back(0);
    return {1, 0, StopReason::converged};
  }

 private:
  Action invert_;
};

}  // namespace

std::unique_ptr<Method> refinement(const Space& space, const Expr& r, const Expr& d,
                                   int64_t /*restart*/) {
  return std::make_unique<Refinement>(space.preconditioned({}, r, d));
}

}  // namespace sparsum::krylov
