#pragma once

#include <memory>
#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

namespace detail {
struct AssemblyPlanState;
}

struct AssemblyPlanOptions {
  /// This and `combine` are as in `CooOptions`.
  int base = 0;
  std::optional<Combine> combine{};
  /// A contiguous array of any type, on the indices' device, into which the plan moves once the
  /// analysis is done. It belongs to the plan from then on. The pattern stays outside.
  std::optional<Array> workspace{};
};

struct AssembleOptions {
  /// A matrix on the plan's pattern, of the values' type, whose values are rewritten.
  std::optional<SparseMatrix> out{};
};

/// The positions of triplets, analysed once, to turn many sets of values into matrices.
/// A copy of the handle is the same plan.
class SPARSUM_API AssemblyPlan {
 public:
  /// As for `SparseMatrix::from_coo`. The plan does not keep the arrays.
  AssemblyPlan(MatrixShape shape, const Array& rows, const Array& columns,
               const AssemblyPlanOptions& options = {});

  /// The size of a workspace for the plan of any `count` triplets.
  static int64_t workspace_bytes(int64_t count);

  /// What `from_coo` gives for these values, one for each triplet, bit for bit. With `out` and
  /// contiguous values, nothing is allocated.
  SparseMatrix operator()(const Array& values, const AssembleOptions& options = {}) const;

  /// The pattern that all its results share, without values.
  SparseMatrix pattern() const;
  Device device() const { return pattern().device(); }
  /// For each triplet, the entry that it goes to, as int64.
  Array entries() const;

 private:
  std::shared_ptr<detail::AssemblyPlanState> state_;
};

}  // namespace sparsum
