// Converts the operators and preconditioners that callers give into the `System` that methods take.
#pragma once

#include "solve/krylov/system.hpp"
#include "solve/precondition/inverse.hpp"

namespace sparsum::krylov {

/// The device, length and type of a system's vectors.
struct Vectors {
  Device device;
  int64_t length = 0;
  DType dtype = DType::float64;

  /// Refuses a vector of another device or length, or whose values are of a higher kind.
  void require(std::string_view name, const Array& vector) const;
};

/// The checked right-hand side and options of one solve. A single column counts as a vector.
class Operands {
 public:
  /// `vectors` describes b, and x has `unknowns` rows.
  Operands(const Array& given, const SolveOptions& given_options, const Vectors& vectors,
           int64_t unknowns);

  /// Gives x the shape that the caller expects, and puts it into `out` if there is one.
  Array deliver(const Array& x) const;

  Dense b;
  SolveOptions options;  ///< Without `out`.

 private:
  Shape shape_of_x_;
  std::optional<Array> out_;
};

/// The type of an operator's values. A function has no type, and neither has a matrix without
/// values.
std::optional<DType> value_type_of(const LinearOperator& a);
/// Describes the vectors that the operator works on. Returns nothing if it is a function.
std::optional<Vectors> vectors_of(const LinearOperator& a, std::optional<DType> dtype);

/// Checks the operator and returns a function that applies it. A matrix gets an `SpmvPlan`.
LinearFunction function_of(std::string_view name, const LinearOperator& a, const Vectors& vectors);
/// Refuses a matrix or a plan that does not map these vectors to themselves.
void require_fit(std::string_view name, const LinearOperator& a, const Vectors& vectors);

/// Computes `System::row_sizes` for a matrix.
Dense row_sizes_of(const SparseMatrix& a, DType dtype);

/// The specification, if it is "auto" or "none", and otherwise empty.
std::string_view keyword_in(const Preconditioner& preconditioner);
/// Returns the preconditioner if it is built from the rows of all processes together.
const NamedPreconditioner* spanning(const Preconditioner& preconditioner);
/// Whether the options leave the preconditioner to the solver.
bool leaves_choice(SolverMethod method, const Preconditioner& preconditioner);

/// Fills in the system's preconditioner. A named one is built from its own matrix, or else from
/// `source`. The method decides what "auto" and "none" stand for.
void precondition(System& system, SolverMethod method, const Preconditioner& preconditioner,
                  const std::optional<SparseMatrix>& source, const Vectors& vectors,
                  Analyses& analyses);
void adopt(System& system, Inverse inverse);

/// All processes must take the same steps. So if any has a preconditioner that is a function, the
/// others turn their diagonal, or the identity, into a function too. This call is collective.
void agree_on_preconditioner(System& system);

}  // namespace sparsum::krylov
