// Triangular solves, orderings and preconditioners.
#include "sparsum/ordering.hpp"
#include "sparsum/precondition.hpp"
#include "sparsum/triangular.hpp"
#include "values.hpp"

struct sparsum_triangular_plan {
  sparsum::TriangularPlan object;
};

struct sparsum_preconditioner {
  sparsum::BuiltPreconditioner object;
};

namespace sparsum::capi {
namespace {

TriangularOptions triangular_options(const sparsum_triangular_options* options) {
  const auto given = widened(options);
  const int triangle = enumerator<int>(given.triangle, 0, SPARSUM_TRIANGLE_UPPER, "triangle");
  return {triangle == SPARSUM_TRIANGLE_DETECT ? std::nullopt
                                              : std::optional(triangle == SPARSUM_TRIANGLE_LOWER),
          given.unit_diagonal != 0, optional_dtype(given.dtype)};
}

/// Writes either all the outputs or none.
template <size_t Count>
void set_all(const std::array<sparsum_array**, Count>& places,
             const std::array<Array, Count>& arrays) {
  std::array<std::unique_ptr<sparsum_array>, Count> handles;
  for (size_t n = 0; n < Count; ++n) handles[n] = std::make_unique<sparsum_array>(arrays[n]);
  for (size_t n = 0; n < Count; ++n) *places[n] = handles[n].release();
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_solve_triangular(const sparsum_matrix* a, const sparsum_array* b,
                                                    const sparsum_triangular_options* options,
                                                    sparsum_array* out, sparsum_array** x) {
  return guarded(__func__, [&] {
    Result(x, "x", out != nullptr)
        .set(solve_triangular(behind(a, "a"), behind(b, "b"), triangular_options(options),
                              {if_given(out)}));
  });
}

SPARSUM_API sparsum_status sparsum_triangular_plan_create(const sparsum_matrix* a,
                                                          const sparsum_triangular_options* options,
                                                          sparsum_triangular_plan** plan) {
  return guarded(__func__, [&] {
    Result(plan, "plan").set(TriangularPlan(behind(a, "a"), triangular_options(options)));
  });
}

SPARSUM_API sparsum_status sparsum_triangular_plan_run(const sparsum_triangular_plan* plan,
                                                       const sparsum_array* b, sparsum_array* out,
                                                       sparsum_array** x) {
  return guarded(__func__, [&] {
    Result(x, "x", out != nullptr).set(behind(plan, "plan")(behind(b, "b"), {if_given(out)}));
  });
}

SPARSUM_API sparsum_status sparsum_triangular_plan_update(sparsum_triangular_plan* plan,
                                                          const sparsum_matrix* a) {
  return guarded(__func__, [&] { behind(plan, "plan").update(behind(a, "a")); });
}

SPARSUM_API void sparsum_triangular_plan_free(sparsum_triangular_plan* plan) { delete plan; }

SPARSUM_API sparsum_status sparsum_ordering(const sparsum_matrix* a, int32_t method,
                                            sparsum_array** order) {
  return guarded(__func__, [&] {
    Result(order, "order")
        .set(ordering(behind(a, "a"), enumerator(method, 0, Ordering::color, "method")));
  });
}

SPARSUM_API sparsum_status sparsum_equilibrate(const sparsum_matrix* a, sparsum_array** row_scales,
                                               sparsum_array** column_scales) {
  return guarded(__func__, [&] {
    const std::array places = {required(row_scales, "row_scales"),
                               required(column_scales, "column_scales")};
    const Equilibration found = equilibrate(behind(a, "a"));
    set_all(places, {found.row_scales, found.column_scales});
  });
}

SPARSUM_API sparsum_status sparsum_match_diagonal(const sparsum_matrix* a,
                                                  sparsum_array** row_order,
                                                  sparsum_array** row_scales,
                                                  sparsum_array** column_scales) {
  return guarded(__func__, [&] {
    const std::array places = {required(row_order, "row_order"), required(row_scales, "row_scales"),
                               required(column_scales, "column_scales")};
    const DiagonalMatching found = match_diagonal(behind(a, "a"));
    set_all(places, {found.row_order, found.row_scales, found.column_scales});
  });
}

SPARSUM_API sparsum_status sparsum_preconditioner_create(
    const sparsum_matrix* a, const char* specification,
    const sparsum_preconditioner_options* options, sparsum_preconditioner** preconditioner) {
  return guarded(__func__, [&] {
    const auto given = widened(options);
    const NamedPreconditioner description{required(specification, "specification"),
                                          {},
                                          if_given(given.near_null),
                                          if_given(given.coordinates)};
    Result(preconditioner, "preconditioner")
        .set(BuiltPreconditioner(description, behind(a, "a"), optional_dtype(given.dtype)));
  });
}

SPARSUM_API sparsum_status
sparsum_preconditioner_apply(const sparsum_preconditioner* preconditioner, const sparsum_array* r,
                             sparsum_array* out, sparsum_array** z) {
  return guarded(__func__, [&] {
    Result(z, "z", out != nullptr)
        .set(behind(preconditioner, "preconditioner")(behind(r, "r"), if_given(out)));
  });
}

SPARSUM_API sparsum_status sparsum_preconditioner_update(sparsum_preconditioner* preconditioner,
                                                         const sparsum_matrix* a) {
  return guarded(__func__,
                 [&] { behind(preconditioner, "preconditioner").update(behind(a, "a")); });
}

SPARSUM_API sparsum_status sparsum_preconditioner_describe(
    const sparsum_preconditioner* preconditioner, sparsum_preconditioner_info* info) {
  return guarded(__func__, [&] {
    const BuiltPreconditioner& built = behind(preconditioner, "preconditioner");
    thread_local std::string hierarchy;
    hierarchy = built.hierarchy();
    Info(info).set({0, built.nnz(), built.shift(), built.replaced_pivots(), hierarchy.c_str()});
  });
}

SPARSUM_API void sparsum_preconditioner_free(sparsum_preconditioner* preconditioner) {
  delete preconditioner;
}

}  // extern "C"
}  // namespace sparsum::capi
