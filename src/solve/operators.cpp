#include "solve/operators.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/krylov/space.hpp"
#include "solve/precondition/named.hpp"
#include "sparsum/apply.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::krylov {
namespace {

/// Where a matrix or a plan lives, and its shape.
std::optional<std::pair<Device, MatrixShape>> place_of(const LinearOperator& a) {
  if (const auto* const matrix = std::get_if<SparseMatrix>(&a)) {
    return std::pair(matrix->device(), matrix->shape());
  }
  const auto* const plan = std::get_if<SpmvPlan>(&a);
  return plan ? std::optional(std::pair(plan->device(), plan->shape())) : std::nullopt;
}

void require_place(std::string_view name, Device device, MatrixShape shape,
                   const Vectors& vectors) {
  require_same_device("the solver", unwrap(vectors.device), name, unwrap(device));
  if (shape == MatrixShape{vectors.length, vectors.length}) return;
  fail(ErrorKind::value, "{0} must be {1} x {1}, not {2} x {3}{4}", name, vectors.length,
       shape.rows, shape.cols, name == "the operator" ? "; lstsq takes any shape" : "");
}

Inverse inverse_from(const NamedPreconditioner& named, const std::optional<SparseMatrix>& source,
                     const Vectors& vectors, Analyses& analyses) {
  if (!named.matrix && !source) {
    fail(ErrorKind::value, "the operator is no matrix, so {} must be given one",
         name_in(named.specification));
  }
  const SparseMatrix& matrix = named.matrix ? *named.matrix : *source;
  require_fit("the preconditioner's matrix", matrix, vectors);
  return build(named, matrix, vectors.dtype, analyses);
}

/// The preconditioner may have a lower precision than the solver.
Inverse inverse_from(const BuiltPreconditioner& built, const Vectors& vectors) {
  require_place("the preconditioner", built.device(), built.shape(), vectors);
  if (kind_of(built.dtype()) != kind_of(vectors.dtype)) {
    fail(ErrorKind::type, "the preconditioner was built in {}, but the solver computes in {}",
         name_of(built.dtype()), name_of(vectors.dtype));
  }
  const auto apply = [built](const Array& x, const Array& y) {
    y.dtype() == built.dtype() ? void(built(x, y)) : copy_into(unwrap(y), unwrap(built(x)));
  };
  return {.apply = apply, .specification = built.specification(), .hierarchy = built.hierarchy()};
}

Array as_vector(const Array& x) {
  const Dense& dense = unwrap(x);
  return dense.rank == 2 && dense.shape[1] == 1 ? wrap(dense.column(0)) : x;
}

}  // namespace

void Vectors::require(std::string_view name, const Array& vector) const {
  require_same_device("the operator", unwrap(device), name, unwrap(vector).runtime());
  if (vector.shape() != Shape{length}) {
    fail(ErrorKind::value, "{} must be a vector of length {}, but has shape ({})", name, length,
         fmt::join(vector.shape(), ", "));
  }
  require_kind(name, vector.dtype(), dtype);
}

Operands::Operands(const Array& given, const SolveOptions& given_options, const Vectors& vectors,
                   int64_t unknowns)
    : b(unwrap(as_vector(given))),
      options(given_options),
      shape_of_x_(given.shape()),
      out_(given_options.out) {
  Runtime& runtime = unwrap(vectors.device);
  require_columns("b", unwrap(given), runtime, vectors.length);
  require_kind("b", given.dtype(), vectors.dtype);
  shape_of_x_[0] = unknowns;
  sparsum::require_fit(out_, runtime, shape_of_x_, vectors.dtype);
  options.out.reset();
  if (!options.guess) return;
  const Array guess = *options.guess;
  require_same_device("the operator", runtime, "the guess", unwrap(guess).runtime());
  require_kind("the guess", guess.dtype(), vectors.dtype);
  if (guess.shape() != shape_of_x_ && (b.rank > 1 || guess.shape() != Shape{unknowns})) {
    fail(ErrorKind::value, "the guess must have the shape of x, which is ({}), but has shape ({})",
         fmt::join(shape_of_x_, ", "), fmt::join(guess.shape(), ", "));
  }
  options.guess = as_vector(guess);
}

Array Operands::deliver(const Array& x) const {
  return sparsum::deliver(unwrap(x.reshape(shape_of_x_)), out_);
}

std::optional<DType> value_type_of(const LinearOperator& a) {
  if (const auto* const plan = std::get_if<SpmvPlan>(&a)) return plan->dtype();
  const auto* const matrix = std::get_if<SparseMatrix>(&a);
  return matrix ? matrix->dtype() : std::nullopt;
}

std::optional<Vectors> vectors_of(const LinearOperator& a, std::optional<DType> dtype) {
  const auto place = place_of(a);
  if (!place) return std::nullopt;
  return Vectors{place->first, place->second.rows, dtype.value_or(computed_as(value_type_of(a)))};
}

void require_fit(std::string_view name, const LinearOperator& a, const Vectors& vectors) {
  const auto place = place_of(a);
  if (!place) {
    if (!std::get<LinearFunction>(a)) fail(ErrorKind::value, "{} is an empty function", name);
    return;
  }
  require_place(name, place->first, place->second, vectors);
  const DType given = value_type_of(a).value_or(vectors.dtype);
  if (std::holds_alternative<SpmvPlan>(a) && given != vectors.dtype) {
    fail(ErrorKind::type, "{} is a plan in {}, but the solver computes in {}", name, name_of(given),
         name_of(vectors.dtype));
  }
  require_kind(name, given, vectors.dtype);
}

LinearFunction function_of(std::string_view name, const LinearOperator& a, const Vectors& vectors) {
  require_fit(name, a, vectors);
  if (const auto* const function = std::get_if<LinearFunction>(&a)) return *function;
  const auto* const matrix = std::get_if<SparseMatrix>(&a);
  return [plan = matrix ? SpmvPlan(*matrix, {.dtype = vectors.dtype}) : std::get<SpmvPlan>(a)](
             const Array& x, const Array& y) { plan(x, {.out = y}); };
}

Dense row_sizes_of(const SparseMatrix& a, DType dtype) {
  const SparseMatrix magnitudes = sparsum::apply(a.astype(dtype), "abs");
  return unwrap(reduce(magnitudes, {.per = Per::row}));
}

std::string_view keyword_in(const Preconditioner& preconditioner) {
  if (std::holds_alternative<std::monostate>(preconditioner)) return "none";
  const auto* const named = std::get_if<NamedPreconditioner>(&preconditioner);
  if (named == nullptr || !is_keyword(named->specification)) return "";
  if (named->near_null || named->coordinates)
    fail(ErrorKind::value, "only multigrid takes near_null or coordinates");
  if (named->matrix)
    fail(ErrorKind::value, "the preconditioner {} takes no matrix", named->specification);
  return named->specification;
}

const NamedPreconditioner* spanning(const Preconditioner& preconditioner) {
  const auto* const named = std::get_if<NamedPreconditioner>(&preconditioner);
  const bool spans =
      named != nullptr && !named->matrix && name_in(named->specification) == "multigrid";
  return spans ? named : nullptr;
}

bool leaves_choice(SolverMethod method, const Preconditioner& preconditioner) {
  return keyword_in(preconditioner) == "auto" && method == SolverMethod::automatic;
}

void precondition(System& system, SolverMethod method, const Preconditioner& preconditioner,
                  const std::optional<SparseMatrix>& source, const Vectors& vectors,
                  Analyses& analyses) {
  const bool is_direct = method == SolverMethod::direct;
  if (!keyword_in(preconditioner).empty()) {
    if (!is_direct) return;
    if (!source) fail(ErrorKind::value, "the direct solver needs A as a matrix");
    return adopt(system, inverse_from({"complete_lu"}, source, vectors, analyses));
  }
  if (const auto* const named = spanning(preconditioner); named != nullptr && system.spread)
    return adopt(system, build(*named, source.value(), vectors.dtype, analyses, system.spread));
  std::visit(
      [&]<class Given>(const Given& given) {
        if constexpr (std::same_as<Given, NamedPreconditioner>) {
          adopt(system, inverse_from(given, source, vectors, analyses));
        } else if constexpr (std::same_as<Given, BuiltPreconditioner>) {
          adopt(system, inverse_from(given, vectors));
          system.is_replayable = false;  // A replay would bypass its lock.
        } else if constexpr (!std::same_as<Given, std::monostate>) {
          adopt(system, {.apply = function_of("the preconditioner", given, vectors),
                         .specification = "given"});
          system.is_replayable = system.takes_columns = false;
        }
      },
      preconditioner);
  if (is_direct && name_in(system.preconditioner_name) != "complete_lu") {
    fail(ErrorKind::value, "the direct solver takes no preconditioner but complete_lu");
  }
}

void adopt(System& system, Inverse inverse) {
  system.preconditioner = std::move(inverse.apply);
  system.inverse_diagonal = std::move(inverse.diagonal);
  system.preconditioner_name = std::move(inverse.specification);
  system.has_hermitian_preconditioner = inverse.is_hermitian;
  system.hierarchy = std::move(inverse.hierarchy);
  system.is_singular = std::move(inverse.is_singular);
  system.is_indefinite = std::move(inverse.is_indefinite);
  // Complete factors are applied on the host.
  if (system.is_singular) system.is_replayable = false;
}

void agree_on_preconditioner(System& system) {
  system.has_hermitian_preconditioner =
      total_over(system, system.has_hermitian_preconditioner ? 0 : 1) == 0;
  if (total_over(system, system.preconditioner ? 1 : 0) == 0 || system.preconditioner) return;
  system.preconditioner = [diagonal = std::exchange(system.inverse_diagonal, {})](const Array& x,
                                                                                  const Array& y) {
    map_into(unwrap(y), diagonal ? each(*diagonal) * each(unwrap(x)) : each(unwrap(x)));
  };
}

}  // namespace sparsum::krylov
