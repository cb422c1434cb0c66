// Iterative refinement. A cycle only applies the preconditioner, which is a complete factorisation.
// The engine then computes the true residual, and starts the next cycle from it.
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

class Refinement final : public Method {
 public:
  Refinement(const Space& space, const Expr& r, const Expr& d)
      : image_(space.vector()),
        invert_(routine({space.preconditioned({}, r, d), space.product(d, image_)})),
        residual_(space, r - image_) {}

  int64_t longest_cycle() const override { return 1; }
  bool can_resume() const override { return false; }
  void begin(double /*norm*/, double /*target*/) override {}
  void step() override { invert_(); }

  Standing look(std::vector<double>& estimates) override {
    return {1, estimates.emplace_back(residual_()), StopReason::converged};
  }

 private:
  Expr image_;
  Action invert_;
  Norm residual_;
};

}  // namespace

std::unique_ptr<Method> refinement(const Space& space, const Expr& r, const Expr& d,
                                   int64_t /*restart*/) {
  return std::make_unique<Refinement>(space, r, d);
}

}  // namespace sparsum::krylov
