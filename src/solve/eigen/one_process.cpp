// The public `eigsh`, `eigs` and `svds`. They check the operands, and describe the problem.
#include "core/error.hpp"
#include "ops/base/systems.hpp"
#include "solve/eigen/problem.hpp"
#include "solve/eigen/svd.hpp"
#include "solve/operators.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/structure.hpp"

namespace sparsum {
namespace spectral {
namespace {

/// The cost of a function is unknown. It counts as a matrix with this many entries in a row.
constexpr double entries_of_a_function = 20;

/// The place of the vectors. A function takes it from the other operand, or else from the options.
krylov::Vectors vectors_for(const LinearOperator& a, const EigenOptions& options) {
  const DType dtype = type_for(options, krylov::value_type_of(a),
                               options.mass ? krylov::value_type_of(*options.mass) : std::nullopt);
  if (const auto* const matrix = std::get_if<SparseMatrix>(&a))
    require_square("A", matrix->shape());
  auto vectors = krylov::vectors_of(a, dtype);
  if (!vectors && options.mass) vectors = krylov::vectors_of(*options.mass, dtype);
  if (!vectors && !options.size)
    fail(ErrorKind::value, "A is a function, so its size must be given");
  if (!vectors) return {options.device, *options.size, dtype};
  if (options.size.value_or(vectors->length) != vectors->length)
    fail(ErrorKind::value, "the size is {}, but the matrix has {} rows", *options.size,
         vectors->length);
  return *vectors;
}

Apply apply_of(std::string_view name, const LinearOperator& a, const krylov::Vectors& vectors,
               const Request& request) {
  krylov::require_fit(name, a, vectors);
  const auto* const matrix = std::get_if<SparseMatrix>(&a);
  return matrix != nullptr ? multiplier(*matrix, vectors.dtype, request.block())
                           : by_columns(krylov::function_of(name, a, vectors));
}

/// The product is planned at its first use, because a preconditioner needs only the matrix.
Square square_of(const Side& side, const SparseMatrix& a) {
  Square square{side.system([a, dtype = side.dtype, plan = std::make_shared<LinearFunction>()](
                                const Array& x, const Array& y) {
                  if (!*plan) *plan = krylov::multiplier(a, SpmvPlan(a, {.dtype = dtype}));
                  (*plan)(x, y);
                }),
                a};
  square.system.row_sizes = krylov::row_sizes_of(a, side.dtype);
  square.system.is_replayable = true;
  return square;
}

Square shifted_function(const Side& side, const Apply& a, const Apply& mass, Complex shift) {
  return {side.system(
      on_vectors([=, room = side.columns(mass ? 1 : 0)](const Dense& x, const Dense& y) {
        a(x, y);
        if (mass) mass(x, room);
        side.combine(y, mass ? room : x, Small::Constant(1, 1, -shift), 1);
      }))};
}

EigenResult eigenpairs(const LinearOperator& a, const EigenOptions& options, bool is_hermitian) {
  const krylov::Vectors vectors = vectors_for(a, options);
  const Side side = Side::whole(unwrap(vectors.device), vectors.dtype, vectors.length);
  const Request request(options.k, options.rtol, options.max_iterations, options.seed, side);
  const auto* const matrix = std::get_if<SparseMatrix>(&a);
  const auto* const mass = options.mass ? std::get_if<SparseMatrix>(&*options.mass) : nullptr;

  Problem problem{
      side, apply_of("A", a, vectors, request),
      options.mass ? apply_of("the mass matrix", *options.mass, vectors, request) : Apply(),
      matrix != nullptr ? static_cast<double>(matrix->nnz())
                        : entries_of_a_function * static_cast<double>(side.order)};
  problem.shifted = [&](Complex shift) {
    if (matrix == nullptr || (options.mass && mass == nullptr))
      return shifted_function(side, problem.a, problem.mass, shift);
    const SparseMatrix m =
        mass != nullptr ? *mass
                        : identity(side.order, {.dtype = side.dtype, .device = vectors.device});
    return square_of(
        side, add(*matrix, m, {.beta = scalar_for(-shift, side.dtype), .dtype = side.dtype}));
  };
  problem.mass_alone = [&] {
    return mass != nullptr ? square_of(side, mass->astype(side.dtype))
                           : Square{side.system(on_vectors(problem.mass))};
  };
  return solve_eigenproblem({problem, request, options, is_hermitian});
}

}  // namespace
}  // namespace spectral

EigenResult eigsh(const LinearOperator& a, const EigenOptions& options) {
  return operation("eigsh", [&] { return spectral::eigenpairs(a, options, true); });
}

EigenResult eigs(const LinearOperator& a, const EigenOptions& options) {
  return operation("eigs", [&] { return spectral::eigenpairs(a, options, false); });
}

SvdResult svds(const SparseMatrix& a, const SvdOptions& options) {
  using spectral::Side;
  return operation("svds", [&] {
    require_floating(options.dtype);
    const DType dtype = options.dtype.value_or(computed_as(a.dtype()));
    require_kind("A", a.dtype().value_or(dtype), dtype);
    const Side left = Side::whole(unwrap(a.device()), dtype, a.rows());
    const Side right = Side::whole(unwrap(a.device()), dtype, a.cols());
    const spectral::Request request(options.k, options.rtol, options.max_iterations, options.seed,
                                    a.rows() < a.cols() ? left : right);
    const SparseMatrix typed = a.dtype().value_or(dtype) == dtype ? a : a.astype(dtype);
    const int64_t block = std::max<int64_t>(request.block(), 8);
    return spectral::singular_triplets({left, right, spectral::multiplier(typed, dtype, block),
                                        spectral::multiplier(typed.H(), dtype, block),
                                        static_cast<double>(a.nnz()), [&] { return a; }},
                                       request, options);
  });
}

}  // namespace sparsum
