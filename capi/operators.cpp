#include "operators.hpp"

namespace sparsum::capi {

LinearOperator operator_from(const sparsum_linear_operator* given, const char* name) {
  const auto fields = widened(required(given, name), name);
  if (fields.specification) refuse("{} cannot have a specification here", name);
  if (fields.near_null || fields.coordinates)
    refuse("{} needs the specification of multigrid to take vectors", name);
  if ((fields.matrix ? 1 : 0) + (fields.plan ? 1 : 0) + (fields.apply ? 1 : 0) != 1) {
    refuse("{} needs just one of matrix, plan and apply", name);
  }
  if (fields.matrix) return fields.matrix->object;
  if (fields.plan) return fields.plan->object;
  return LinearFunction([fields, name](const Array& x, const Array& y) {
    const sparsum_array from{x};
    sparsum_array to{y};
    if (const int32_t code = fields.apply(&from, &to, fields.context); code != 0) {
      throw Failure(SPARSUM_ERROR_CALLBACK, fmt::format("{} returned {}", name, code));
    }
  });
}

std::optional<Preconditioner> preconditioner_from(const sparsum_linear_operator* given,
                                                  int64_t jacobi) {
  if (given == nullptr) return jacobi != 0 ? std::optional(Jacobi{jacobi}) : std::nullopt;
  if (const auto fields = widened(given, "the preconditioner"); fields.specification) {
    if (jacobi != 0 || fields.plan || fields.apply) {
      refuse("a preconditioner with a specification may have only a matrix beside it");
    }
    return NamedPreconditioner{fields.specification, if_given(fields.matrix),
                               if_given(fields.near_null), if_given(fields.coordinates)};
  }
  const LinearOperator inverse = operator_from(given, "the preconditioner");
  if (jacobi == 0)
    return std::visit([](const auto& form) { return Preconditioner(form); }, inverse);
  const auto* const matrix = std::get_if<SparseMatrix>(&inverse);
  if (matrix == nullptr) refuse("jacobi takes its blocks from a matrix");
  return Jacobi{jacobi, *matrix};
}

}  // namespace sparsum::capi
