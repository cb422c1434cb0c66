// What a preconditioner's builder returns, and the parts that several builders share.
#pragma once

#include "algebra/expr.hpp"
#include "solve/order/arrangement.hpp"
#include "solve/precondition/analyses.hpp"
#include "sparsum/solve.hpp"

namespace sparsum::krylov {

/// An approximate inverse. Exactly one of the first two fields is set. The solver applies a
/// diagonal within its other passes over the vectors.
struct Inverse {
  /// It takes contiguous vectors or row-major columns, which do not overlap.
  LinearFunction apply{};
  std::optional<Dense> diagonal{};
  int64_t nnz = 0;
  double shift = 0;
  int64_t replaced_pivots = 0;
  std::function<bool()> is_singular{};    ///< As in `System`.
  std::function<bool()> is_indefinite{};  ///< As in `System`.
  std::string specification{};
  bool is_hermitian = false;  ///< True only if that is known.
  std::string hierarchy{};
  std::vector<MultigridLevel> levels{};
};

/// Scratch that is kept for as long as the operands keep their shape. Copies share it.
class Room {
 public:
  const Dense& like(const Dense& x) const {
    if (!kept_->buffer || kept_->public_shape() != x.public_shape()) {
      *kept_ = Dense::allocate(x.runtime(), x.public_shape(), x.dtype);
    }
    return *kept_;
  }

 private:
  std::shared_ptr<Dense> kept_ = std::make_shared<Dense>();
};

/// An expression that gives element i of the vector throughout row i of the array.
Expr along_rows(const Dense& vector, const Dense& array);

/// Multiplies vectors by the plan, and columns by the matrix that it was made from.
LinearFunction multiplier(const SparseMatrix& a, const SpmvPlan& plan);
LinearFunction multiplier(const SparseMatrix& a);

/// Turns an inverse of the arranged matrix into an inverse of the original.
LinearFunction in_original_order(LinearFunction inverse, const Arrangement& arrangement,
                                 Runtime& runtime);

std::shared_ptr<const Elimination> elimination_of(const Csr& pattern, Analyses& analyses);

/// Adds the ordering with this name to the arrangement of `a`.
void add_ordering(Arrangement& arrangement, const Csr& a, std::string_view name,
                  Analyses& analyses);

/// The first row whose element is zero, or lacks the sign of the first row's. Elements that are
/// nearly imaginary have no sign.
std::optional<int64_t> first_of_other_sign(const Dense& diagonal);
/// Refuses a matrix with such a row. `user` names the preconditioner.
void require_one_sign(const Dense& diagonal, std::string_view user);

}  // namespace sparsum::krylov
