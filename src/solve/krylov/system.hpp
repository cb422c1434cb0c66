// All that the methods know of a problem: an operator, a preconditioner and an inner product.
#pragma once

#include "core/dense.hpp"
#include "core/dtype.hpp"
#include "sparsum/solve.hpp"

namespace sparsum::krylov {

class LocalRows;

/// The vectors may be spread over several processes, each with a `System` for its own rows. Every
/// decision depends only on sums that went through `join`, so all processes make the same calls.
struct System {
  Runtime* runtime = nullptr;
  DType dtype = DType::float64;
  int64_t rows = 0;   ///< The number of rows in this process.
  int64_t order = 0;  ///< The number of rows in all processes.

  LinearFunction product{};
  /// The sum of the magnitudes in each of this process's rows, in the real type. If absent, the
  /// sums are estimated.
  std::optional<Dense> row_sizes{};
  /// At most one of these two is the preconditioner. A diagonal is applied within other passes.
  LinearFunction preconditioner{};
  std::optional<Dense> inverse_diagonal{};
  std::string preconditioner_name = "none";
  bool has_hermitian_preconditioner = false;  ///< True only if that is known.
  std::string hierarchy{};                    ///< As in `SolveResult`.
  /// Set with a complete factorisation. It tests whether A is singular to working precision.
  std::function<bool()> is_singular{};
  /// Set with a preconditioner that can be indefinite although A is Hermitian with a positive
  /// diagonal. It tests that, for this process's rows.
  std::function<bool()> is_indefinite{};

  /// Replaces a few sums over this process's rows with the sums over all rows, in place on the
  /// device. Every process must get the same bits.
  std::function<void(const Dense& sums)> join{};
  /// Set with `join`. It returns this process's rows of the matrix, in the system's type.
  std::function<std::shared_ptr<const LocalRows>()> spread{};
  /// Whether iterations are queued in batches. It is the same for all processes.
  bool runs_ahead = false;
  /// Whether the product and the preconditioner launch the same kernels whenever they are applied
  /// to the same vectors. Nothing is known of a user's function.
  bool is_replayable = false;
  /// Whether the product and the preconditioner also take row-major arrays of several columns, and
  /// are faster on those.
  bool takes_columns = false;
};

}  // namespace sparsum::krylov
