// SpSV. The real library gets no analysis that the drop-in has served, so it cannot take over the
// later calls on that descriptor.
#include "backend/scaling.hpp"
#include "call.hpp"
#include "engine/triangular.hpp"
#include "registry.hpp"

namespace sparsum::dropin {
namespace {

using Solvers = Registry<TriangularSolver>;

template <class Value>
Value attribute_of(cusparseConstSpMatDescr_t matrix, cusparseSpMatAttribute_t which) {
  Value value{};
  REAL(cusparseSpMatGetAttribute)(matrix, which, &value, sizeof value);
  return value;
}

TriangularSolver::Form form_of(cusparseConstSpMatDescr_t matrix, cusparseOperation_t op) {
  const bool conjugates = op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
  decline_unless(
      op == CUSPARSE_OPERATION_NON_TRANSPOSE || op == CUSPARSE_OPERATION_TRANSPOSE || conjugates,
      "the operation is unknown");
  return {
      attribute_of<cusparseFillMode_t>(matrix, CUSPARSE_SPMAT_FILL_MODE) ==
          CUSPARSE_FILL_MODE_LOWER,
      attribute_of<cusparseDiagType_t>(matrix, CUSPARSE_SPMAT_DIAG_TYPE) == CUSPARSE_DIAG_TYPE_UNIT,
      op != CUSPARSE_OPERATION_NON_TRANSPOSE, conjugates};
}

cusparseOperation_t operation_of(TriangularSolver::Form form) {
  if (form.conjugates) return CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
  return form.transposes ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
}

/// Runs a call on a descriptor whose analysis was served.
cusparseStatus_t follow_analysis(const char* function, cusparseHandle_t handle,
                                 Call::Capture capture, FunctionRef<void(const Call&)> work) {
  return attempt(function,
                 [&] {
                   try {
                     work(Call(handle, capture));
                   } catch (const Declined& declined) {
                     throw Refused{CUSPARSE_STATUS_INVALID_VALUE, declined.reason};
                   }
                 })
      .value_or(CUSPARSE_STATUS_INTERNAL_ERROR);
}

}  // namespace

ENTRY_POINT cusparseSpSV_analysis(cusparseHandle_t handle, cusparseOperation_t op,
                                  const void* alpha, cusparseConstSpMatDescr_t a,
                                  cusparseConstDnVecDescr_t b, cusparseDnVecDescr_t x,
                                  cudaDataType type, cusparseSpSVAlg_t algorithm,
                                  cusparseSpSVDescr_t descriptor, void* buffer) {
  Solvers::all().erase(descriptor);
  return serve(REAL(cusparseSpSV_analysis),
               std::tuple(handle, op, alpha, a, b, x, type, algorithm, descriptor, buffer),
               [&](const Call& call) {
                 decline_unless(descriptor != nullptr && algorithm == CUSPARSE_SPSV_ALG_DEFAULT,
                                "the descriptor or the algorithm is invalid");
                 const Described matrix = call.matrix(a);
                 decline_unless(matrix.dtype == dtype_for(type), "the types are mixed");
                 decline_unless(matrix.rows == matrix.cols && matrix.nnz > 0,
                                "the matrix is empty or not square");
                 decline_unless(!matrix.is_csc && (!matrix.is_coo || has_ascending_rows(matrix)),
                                "the matrix is not stored by rows");
                 Solvers::all().set(descriptor,
                                    std::make_shared<TriangularSolver>(matrix, form_of(a, op)));
               });
}

ENTRY_POINT cusparseSpSV_solve(cusparseHandle_t handle, cusparseOperation_t op, const void* alpha,
                               cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t b,
                               cusparseDnVecDescr_t x, cudaDataType type,
                               cusparseSpSVAlg_t algorithm, cusparseSpSVDescr_t descriptor) {
  const auto& real = REAL(cusparseSpSV_solve);
  const auto solver = Solvers::all().find(descriptor);
  if (!solver) return real.forward(handle, op, alpha, a, b, x, type, algorithm, descriptor);
  return follow_analysis(real.name, handle, Call::Capture::allowed, [&](const Call& call) {
    const DType dtype = solver->matrix().dtype;
    const Dense from = call.vector(b);
    const Dense to = call.vector(x);
    decline_unless(dtype_for(type) == dtype && from.dtype == dtype && to.dtype == dtype &&
                       from.size() == solver->matrix().rows && to.size() == from.size() &&
                       op == operation_of(solver->form()),
                   "the arguments are not those of the analysis");
    std::optional<Expr> factor;
    if (call.scalars_are_on_device()) {
      factor = at(call.vector(alpha, 1, dtype), 0);
    } else if (const Scaling scaling = Scaling::of(call.scalar(alpha, dtype), {}, dtype);
               scaling.scales) {
      factor = Expr::scalar(scaling.alpha, dtype);
    }
    solver->solve(factor, from, to);
  });
}

ENTRY_POINT cusparseSpSV_updateMatrix(cusparseHandle_t handle, cusparseSpSVDescr_t descriptor,
                                      void* values, cusparseSpSVUpdate_t part) {
  const auto& real = REAL(cusparseSpSV_updateMatrix);
  const auto solver = Solvers::all().find(descriptor);
  if (!solver) return real.forward(handle, descriptor, values, part);
  return follow_analysis(real.name, handle, Call::Capture::declined, [&](const Call& call) {
    const Foreign& a = solver->matrix();
    decline_unless(part == CUSPARSE_SPSV_UPDATE_GENERAL || part == CUSPARSE_SPSV_UPDATE_DIAGONAL,
                   "the part is unknown");
    part == CUSPARSE_SPSV_UPDATE_GENERAL
        ? solver->take_values(call.buffer(values, a.nnz, a.dtype))
        : solver->take_diagonal(call.buffer(values, a.rows, a.dtype));
  });
}

ENTRY_POINT cusparseSpSV_destroyDescr(cusparseSpSVDescr_t descriptor) {
  Solvers::all().erase(descriptor);
  return REAL(cusparseSpSV_destroyDescr).forward(descriptor);
}

}  // namespace sparsum::dropin
