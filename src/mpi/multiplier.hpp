#pragma once

#include "backend/spmv.hpp"
#include "mpi/layout.hpp"

namespace sparsum::mpi {

/// A planned distributed SpMV: y = L x + U r, where r is what this rank receives of the other
/// ranks' P x.
///
/// P picks the elements that other ranks need, L is the rank's own block, and U holds the entries
/// in ghost columns. The transposed product transposes all three, swaps P and U, and reverses the
/// route. Partial sums are therefore added in rank order.
class Multiplier {
 public:
  /// Collective. The multiplier keeps a snapshot of the values.
  Multiplier(const Layout& layout, const SparseMatrix& local, bool transposes, DType dtype);

  /// Collective. `x` and `y` are local vectors of the multiplier's type, and must not overlap.
  void operator()(const Array& x, const Array& y, const std::optional<Scalar>& alpha = {},
                  const std::optional<Scalar>& beta = {}) const;

  /// The same, with the last step that an `SpmvLayout` takes.
  void operator()(const SpmvVectors& vectors) const;

  std::string layout() const { return local_.layout(); }

 private:
  struct Parts;
  Multiplier(Group& group, const Parts& parts, DType dtype);

  SpmvPlan pack_;
  SpmvPlan local_;
  Transfer transfer_;
  /// If few rows of U have entries, this lists them. `unpack_` then holds only those rows, and
  /// their elements of y are gathered into `busy_part_` for the update.
  std::optional<Dense> busy_rows_;
  SpmvPlan unpack_;
  Dense busy_part_;
};

}  // namespace sparsum::mpi
