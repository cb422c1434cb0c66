#include "sparsum/assembly.hpp"
#include "values.hpp"

struct sparsum_spgemm_plan {
  sparsum::SpgemmPlan object;
};

struct sparsum_assembly_plan {
  sparsum::AssemblyPlan object;
};

namespace sparsum::capi {
namespace {

template <class Options>
Options plan_options(const sparsum_plan_options* options) {
  const auto given = widened(options);
  return {optional_dtype(given.dtype), unless_zero(given.memory_limit), if_given(given.workspace)};
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_spmv_plan_create(const sparsum_matrix* a,
                                                    const sparsum_plan_options* options,
                                                    sparsum_spmv_plan** plan) {
  return guarded(__func__, [&] {
    Result(plan, "plan").set(SpmvPlan(behind(a, "a"), plan_options<SpmvPlanOptions>(options)));
  });
}

SPARSUM_API sparsum_status sparsum_spmv_plan_workspace_bytes(int64_t rows, int64_t cols,
                                                             int64_t nnz, int32_t dtype,
                                                             int64_t* bytes) {
  return guarded(__func__, [&] {
    *required(bytes, "bytes") = SpmvPlan::workspace_bytes({rows, cols}, nnz, dtype_from(dtype));
  });
}

SPARSUM_API sparsum_status sparsum_spmv_plan_run(const sparsum_spmv_plan* plan,
                                                 const sparsum_array* x,
                                                 const sparsum_matmul_options* options,
                                                 sparsum_array** result) {
  return guarded(__func__, [&] {
    const auto given = options_from(options);
    Result(result, "result", given.out.has_value())
        .set(behind(plan, "plan")(behind(x, "x"), given));
  });
}

SPARSUM_API sparsum_status sparsum_spmv_plan_update(sparsum_spmv_plan* plan,
                                                    const sparsum_matrix* a) {
  return guarded(__func__, [&] { behind(plan, "plan").update(behind(a, "a")); });
}

SPARSUM_API void sparsum_spmv_plan_free(sparsum_spmv_plan* plan) { delete plan; }

SPARSUM_API sparsum_status sparsum_spgemm_plan_create(const sparsum_matrix* a,
                                                      const sparsum_matrix* b,
                                                      const sparsum_plan_options* options,
                                                      sparsum_spgemm_plan** plan) {
  return guarded(__func__, [&] {
    Result(plan, "plan")
        .set(SpgemmPlan(behind(a, "a"), behind(b, "b"), plan_options<SpgemmPlanOptions>(options)));
  });
}

SPARSUM_API sparsum_status sparsum_spgemm_plan_workspace_bytes(const sparsum_matrix* a,
                                                               const sparsum_matrix* b,
                                                               const sparsum_plan_options* options,
                                                               int64_t* bytes) {
  return guarded(__func__, [&] {
    *required(bytes, "bytes") = SpgemmPlan::workspace_bytes(
        behind(a, "a"), behind(b, "b"), plan_options<SpgemmPlanOptions>(options));
  });
}

SPARSUM_API sparsum_status sparsum_spgemm_plan_run(const sparsum_spgemm_plan* plan,
                                                   const sparsum_matrix* a, const sparsum_matrix* b,
                                                   const sparsum_sparse_matmul_options* options,
                                                   sparsum_matrix** result) {
  return guarded(__func__, [&] {
    const auto given = options_from(options);
    Result(result, "result", given.out.has_value())
        .set(behind(plan, "plan")(behind(a, "a"), behind(b, "b"), given));
  });
}

SPARSUM_API sparsum_status sparsum_spgemm_plan_pattern(const sparsum_spgemm_plan* plan,
                                                       sparsum_matrix** pattern) {
  return guarded(__func__, [&] { Result(pattern, "pattern").set(behind(plan, "plan").pattern()); });
}

SPARSUM_API void sparsum_spgemm_plan_free(sparsum_spgemm_plan* plan) { delete plan; }

SPARSUM_API sparsum_status sparsum_assembly_plan_create(
    int64_t rows, int64_t cols, const sparsum_array* row_indices,
    const sparsum_array* column_indices, const sparsum_assembly_plan_options* options,
    sparsum_assembly_plan** plan) {
  return guarded(__func__, [&] {
    const auto given = widened(options);
    Result(plan, "plan")
        .set(AssemblyPlan(
            {rows, cols}, behind(row_indices, "row_indices"),
            behind(column_indices, "column_indices"),
            {base_from(given.base), combine_from(given.combine), if_given(given.workspace)}));
  });
}

SPARSUM_API sparsum_status sparsum_assembly_plan_workspace_bytes(int64_t count, int64_t* bytes) {
  return guarded(__func__,
                 [&] { *required(bytes, "bytes") = AssemblyPlan::workspace_bytes(count); });
}

SPARSUM_API sparsum_status sparsum_assembly_plan_run(const sparsum_assembly_plan* plan,
                                                     const sparsum_array* values,
                                                     const sparsum_assemble_options* options,
                                                     sparsum_matrix** result) {
  return guarded(__func__, [&] {
    const auto given = widened(options);
    Result(result, "result", given.out != nullptr)
        .set(behind(plan, "plan")(behind(values, "values"), {if_given(given.out)}));
  });
}

SPARSUM_API sparsum_status sparsum_assembly_plan_pattern(const sparsum_assembly_plan* plan,
                                                         sparsum_matrix** pattern) {
  return guarded(__func__, [&] { Result(pattern, "pattern").set(behind(plan, "plan").pattern()); });
}

SPARSUM_API void sparsum_assembly_plan_free(sparsum_assembly_plan* plan) { delete plan; }

}  // extern "C"
}  // namespace sparsum::capi
