// The V-cycle. Each level's equations are multiplied by its weights beforehand, so a sweep of the
// smoother is one product, and so is a residual. That also keeps all values near one.
#pragma once

#include "solve/multigrid/coarse_solver.hpp"
#include "solve/multigrid/hierarchy.hpp"
#include "solve/multigrid/smoother.hpp"

namespace sparsum::amg {

/// What a cycle is made from.
struct Hierarchy {
  std::span<const Level> levels;
  std::span<const Link> links;
  /// Those of the finest level, times any scales that the rows of A were given beforehand.
  Dense weights;
  std::optional<CoarseInverse> inverse{};
};

class VCycle {
 public:
  /// The cycle stores its levels in `dtype`, which may be narrower than the matrix's type.
  VCycle(const Hierarchy& hierarchy, Smoother smoother, DType dtype);

  DType dtype() const { return dtype_; }

  /// Takes the values of a hierarchy with the same links.
  void load(const Hierarchy& hierarchy);

  /// Applies the cycle to a vector of any stride, and launches the same kernels every time.
  void operator()(const Dense& r, const Dense& z) const;

 private:
  struct Stage {
    krylov::PlannedProduct a;  ///< On a level with a dense inverse, this is the inverse.
    krylov::PlannedProduct r{};
    krylov::PlannedProduct p{};
    Dense b{};
    std::array<Dense, 2> work{};
  };

  /// The values of each stage's `a`, each followed by those of its `r` if it has one.
  std::vector<Dense> scaled_values(const Hierarchy& hierarchy) const;
  /// Solves for the stage's b, and returns the work vector that holds x.
  const Dense& descend(size_t depth) const;

  DType dtype_;
  Smoother smoother_;
  bool has_inverse_;
  Rows processes_;  ///< A small matrix, through which sums are joined.
  Dense weights_;
  Dense scale_;
  std::vector<Stage> stages_;
};

}  // namespace sparsum::amg
