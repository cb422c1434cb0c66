// Solves with a triangular matrix, by forward or backward substitution.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

namespace detail {
struct TriangularPlanState;
}

struct TriangularOptions {
  /// Selects the lower or the upper triangle. The entries of the other triangle are then ignored.
  /// By default the matrix must be triangular, and its pattern tells which kind it is.
  std::optional<bool> lower{};
  /// If true, every diagonal element counts as one, whatever the matrix stores there.
  bool unit_diagonal = false;
  /// The real or complex type to compute in. By default `solve_triangular` promotes the matrix and
  /// b as in NumPy, and a plan takes the matrix's type. Integers give float64.
  std::optional<DType> dtype{};
};

struct SubstitutionOptions {
  /// Where x goes. The array must have the shape of b and the type of the solve, and may be b.
  std::optional<Array> out{};
};

/// A triangular matrix that is analysed for many solves. The plan holds a snapshot of the values,
/// and treats changed values as a `Solver` does. A plan runs one call at a time, and a copy of the
/// handle refers to the same plan.
class SPARSUM_API TriangularPlan {
 public:
  /// Analyses `a`, which may be a `T` or `H` view. `lower` describes the view. Fails if a diagonal
  /// element is zero or absent, unless the diagonal is a unit one.
  explicit TriangularPlan(const SparseMatrix& a, const TriangularOptions& options = {});

  /// Solves A x = b, where b is a vector or has one column for each right-hand side. A GPU does not
  /// wait for the result.
  Array operator()(const Array& b, const SubstitutionOptions& options = {}) const;

  /// Takes a new snapshot of the values from `a`, whose pattern must equal the analysed pattern.
  void update(const SparseMatrix& a);

  Device device() const;
  MatrixShape shape() const;
  DType dtype() const;

 private:
  std::shared_ptr<detail::TriangularPlanState> state_;
};

/// Solves A x = b once, with a new `TriangularPlan`.
SPARSUM_API Array solve_triangular(const SparseMatrix& a, const Array& b,
                                   const TriangularOptions& how = {},
                                   const SubstitutionOptions& options = {});

}  // namespace sparsum
