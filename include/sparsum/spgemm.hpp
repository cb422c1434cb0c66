#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "sparsum/mask.hpp"

namespace sparsum {

namespace detail {
struct SpgemmPlanState;
}

/// The options of a product with a sparse result: alpha · product + beta · out.
struct SparseMatmulOptions {
  /// "plus_times" by default.
  std::optional<Semiring> semiring{};
  /// The entries outside it are not computed.
  std::optional<Mask> mask{};
  /// One by default. Like `beta`, it belongs to "plus_times".
  std::optional<Scalar> alpha{};
  /// Zero by default, and then `out` is never read. Any other value needs `out`.
  std::optional<Scalar> beta{};
  /// Combines `out` with the product. With this or a `beta`, `out` stays as it is outside the mask.
  std::optional<Operator> accumulate{};
  /// The type to compute in. By default the operands and scalars promote as in NumPy.
  std::optional<DType> dtype{};
  /// A matrix of the result's type whose values are rewritten. It has the product's pattern or,
  /// with `beta` or `accumulate`, any that includes it. It may overlap an operand.
  std::optional<SparseMatrix> out{};
  /// The most bytes of scratch: by default those of the operands and the result, and 64 MB.
  /// A limit that is too low is refused with the bytes needed; the default never is.
  std::optional<int64_t> memory_limit{};
  /// Keeps the largest entries of each row, this many at most; the lower column wins a tie. It
  /// follows the mask, `alpha` and the threshold.
  std::optional<int64_t> top_k{};
  /// Keeps the entries that are at least this. With either, NaN is dropped, and memory follows
  /// what is kept.
  std::optional<Scalar> threshold{};
};

/// Sparse matrix times sparse matrix. Each sum runs in ascending k, so every device gives the bits
/// of the serial loop. An entry whose products cancel stays.
SPARSUM_API SparseMatrix matmul(const SparseMatrix& a, const SparseMatrix& b,
                                const SparseMatmulOptions& options = {});

/// Dense times dense, computed only at the entries of the mask, which is a sparse matrix (SDDMM).
SPARSUM_API SparseMatrix matmul(const Array& a, const Array& b, const SparseMatmulOptions& options);

struct SpgemmPlanOptions {
  /// The type to compute in. By default the operands promote, and give float64 if neither has
  /// values.
  std::optional<DType> dtype{};
  /// The most bytes that the analysis may use and the plan hold, beside the product's pattern.
  /// The default is as for `matmul`.
  std::optional<int64_t> memory_limit{};
  /// A contiguous array of any type, on the operands' device, into which the plan moves once the
  /// analysis is done. It belongs to the plan from then on. The pattern stays outside.
  std::optional<Array> workspace{};
};

/// The symbolic phase of a product, done once for many sets of values.
/// It runs one call at a time, and a copy of the handle is the same plan.
class SPARSUM_API SpgemmPlan {
 public:
  /// Analyses the patterns of `a` and `b`, which may be `T` or `H` views.
  SpgemmPlan(const SparseMatrix& a, const SparseMatrix& b, const SpgemmPlanOptions& options = {});

  /// The number of entries in the product, found without storing any of them.
  static int64_t count(const SparseMatrix& a, const SparseMatrix& b,
                       const SpgemmPlanOptions& options = {});

  /// The size of a workspace for this plan, at the present thread count. It takes an analysis.
  static int64_t workspace_bytes(const SparseMatrix& a, const SparseMatrix& b,
                                 const SpgemmPlanOptions& options = {});

  /// As `matmul(a, b, options)`, bit for bit, for operands whose patterns equal those analysed.
  /// `out` may not overlap them. With operands of the plan's type on the very patterns analysed,
  /// and an `out` on `pattern()`, nothing is allocated. A plan takes no semiring, mask,
  /// `accumulate`, `top_k` or `threshold`.
  SparseMatrix operator()(const SparseMatrix& a, const SparseMatrix& b,
                          const SparseMatmulOptions& options = {}) const;

  /// The pattern that all its results share, without values.
  SparseMatrix pattern() const;
  Device device() const { return pattern().device(); }
  DType dtype() const;
  /// The memory that the plan holds beside that pattern and the operands' own.
  int64_t bytes() const;

 private:
  std::shared_ptr<detail::SpgemmPlanState> state_;
};

}  // namespace sparsum
