// Each pointer that a C function requires, left out of a call that is otherwise good.
#include <tuple>

#include "capi/capi_support.hpp"

namespace sparsum::test {
namespace {

template <class... Parameters>
void refuses_nulls(const std::string& name, sparsum_status (*function)(Parameters...),
                   const std::tuple<std::type_identity_t<Parameters>...>& good) {
  for (size_t omitted = 0; omitted < sizeof...(Parameters); ++omitted) {
    auto arguments = good;
    size_t position = 0;
    bool changed = false;
    const auto omit = [&]<class T>(T& argument) {
      if constexpr (std::is_pointer_v<T>) {
        if (position == omitted) changed = std::exchange(argument, nullptr) != nullptr;
      }
      ++position;
    };
    std::apply([&](auto&... each) { (omit(each), ...); }, arguments);
    if (!changed) continue;
    EXPECT_EQ(std::apply(function, arguments), SPARSUM_ERROR_VALUE) << name << ", " << omitted;
    EXPECT_THAT(sparsum_last_error(), testing::MatchesRegex(name + ": .* is (NULL|null)"));
  }
}

/// The pointers that may be NULL are given so.
#define REFUSES_NULLS(function, ...) refuses_nulls(#function, function, {__VA_ARGS__})

TEST(CBoundary, RefusesEachNull) {
  constexpr auto none = nullptr;
  constexpr int32_t i32 = SPARSUM_INT32;
  const auto* cpu = c_device({});
  const int64_t one = 1;
  std::array<int32_t, 2> items = {0, 1};
  int32_t* const p = items.data();
  CArray x;
  CMatrix a;
  CSpmvPlan spmv;
  Owned<sparsum_spgemm_plan, sparsum_spgemm_plan_free> spgemm;
  Owned<sparsum_assembly_plan, sparsum_assembly_plan_free> assembly;
  Owned<sparsum_solver, sparsum_solver_free> solver;
  Owned<sparsum_triangular_plan, sparsum_triangular_plan_free> triangle;
  Owned<sparsum_preconditioner, sparsum_preconditioner_free> inverse;
  OK(sparsum_array_from_host(cpu, i32, 1, &one, p, x.out()));
  OK(sparsum_matrix_from_csr(cpu, 1, 1, 1, i32, p, p, i32, p, none, a.out()));
  const sparsum_linear_operator op{sizeof op, a, none, none, none, none, none, none};
  OK(sparsum_spmv_plan_create(a, none, spmv.out()));
  OK(sparsum_spgemm_plan_create(a, a, none, spgemm.out()));
  OK(sparsum_assembly_plan_create(1, 1, x, x, none, assembly.out()));
  OK(sparsum_solver_create(&op, none, solver.out()));
  const sparsum_triangular_options unit{sizeof unit, 0, 1, 0};
  OK(sparsum_triangular_plan_create(a, &unit, triangle.out()));
  OK(sparsum_preconditioner_create(a, "incomplete_lu", nullptr, inverse.out()));

  struct {
    sparsum_array* x;
    sparsum_matrix* a;
    sparsum_spmv_plan* spmv;
    sparsum_spgemm_plan* spgemm;
    sparsum_assembly_plan* assembly;
    sparsum_solver* solver;
    sparsum_triangular_plan* triangle;
    sparsum_preconditioner* inverse;
    void* data;
    int64_t bytes;
  } out{};
  auto device_info = sized<sparsum_device_info>();
  auto array_info = sized<sparsum_array_info>();
  auto matrix_info = sized<sparsum_matrix_info>();
  auto solve_info = sized<sparsum_solve_info>();
  auto inverse_info = sized<sparsum_preconditioner_info>();

  REFUSES_NULLS(sparsum_device_count, p);
  REFUSES_NULLS(sparsum_device_at, 0, &cpu);
  REFUSES_NULLS(sparsum_device_named, "cpu", &cpu);
  REFUSES_NULLS(sparsum_device_best, &cpu);
  REFUSES_NULLS(sparsum_device_describe, cpu, &device_info);
  REFUSES_NULLS(sparsum_device_native_context, cpu, &out.data);
  REFUSES_NULLS(sparsum_device_synchronize, cpu);
  REFUSES_NULLS(sparsum_device_reset_peak, cpu);
  REFUSES_NULLS(sparsum_device_trim, cpu);
  REFUSES_NULLS(sparsum_device_set_allocator, cpu, none, none, none);
  REFUSES_NULLS(sparsum_push_stream, cpu, none);
  REFUSES_NULLS(sparsum_thread_count, p);
  REFUSES_NULLS(sparsum_array_empty, cpu, i32, 1, &one, &out.x);
  REFUSES_NULLS(sparsum_array_from_host, cpu, i32, 1, &one, p, &out.x);
  REFUSES_NULLS(sparsum_array_borrow, cpu, i32, 1, &one, p, none, &out.x);
  REFUSES_NULLS(sparsum_array_to_host, x, i32, 1, p);
  REFUSES_NULLS(sparsum_array_assign, x, x);
  REFUSES_NULLS(sparsum_array_describe, x, &array_info);
  REFUSES_NULLS(sparsum_array_data, x, &out.data, none);
  REFUSES_NULLS(sparsum_matrix_from_csr, cpu, 1, 1, 1, i32, p, p, i32, p, none, &out.a);
  REFUSES_NULLS(sparsum_matrix_from_csc, cpu, 1, 1, 1, i32, p, p, i32, p, none, &out.a);
  REFUSES_NULLS(sparsum_matrix_from_coo, cpu, 1, 1, 1, i32, p, p, i32, p, none, &out.a);
  REFUSES_NULLS(sparsum_matrix_to_csr, a, 0, none, none, none);
  REFUSES_NULLS(sparsum_matrix_to_csc, a, 0, none, none, none);
  REFUSES_NULLS(sparsum_matrix_to_coo, a, 0, none, none, none);
  REFUSES_NULLS(sparsum_matrix_describe, a, &matrix_info);
  REFUSES_NULLS(sparsum_matrix_copy, a, cpu, 0, &out.a);
  REFUSES_NULLS(sparsum_matrix_with_values, a, none, &out.a);
  REFUSES_NULLS(sparsum_matrix_view_transposed, a, &out.a);
  REFUSES_NULLS(sparsum_matrix_view_adjoint, a, &out.a);
  REFUSES_NULLS(sparsum_matmul_sparse_dense, a, x, none, &out.x);
  REFUSES_NULLS(sparsum_matmul_dense_sparse, x, a, none, &out.x);
  REFUSES_NULLS(sparsum_matmul_sparse_sparse, a, a, none, &out.a);
  REFUSES_NULLS(sparsum_matmul_sampled, x, x, none, &out.a);
  REFUSES_NULLS(sparsum_add, a, a, none, &out.a);
  REFUSES_NULLS(sparsum_transpose, a, none, &out.a);
  REFUSES_NULLS(sparsum_spmv_plan_create, a, none, &out.spmv);
  REFUSES_NULLS(sparsum_spmv_plan_workspace_bytes, 1, 1, 1, i32, &out.bytes);
  REFUSES_NULLS(sparsum_spmv_plan_run, spmv, x, none, &out.x);
  REFUSES_NULLS(sparsum_spmv_plan_update, spmv, a);
  REFUSES_NULLS(sparsum_spgemm_plan_create, a, a, none, &out.spgemm);
  REFUSES_NULLS(sparsum_spgemm_plan_workspace_bytes, a, a, none, &out.bytes);
  REFUSES_NULLS(sparsum_spgemm_plan_run, spgemm, a, a, none, &out.a);
  REFUSES_NULLS(sparsum_spgemm_plan_pattern, spgemm, &out.a);
  REFUSES_NULLS(sparsum_assembly_plan_create, 1, 1, x, x, none, &out.assembly);
  REFUSES_NULLS(sparsum_assembly_plan_workspace_bytes, 1, &out.bytes);
  REFUSES_NULLS(sparsum_assembly_plan_run, assembly, x, none, &out.a);
  REFUSES_NULLS(sparsum_assembly_plan_pattern, assembly, &out.a);
  REFUSES_NULLS(sparsum_solve, &op, x, none, none, &solve_info, &out.x);
  REFUSES_NULLS(sparsum_solver_create, &op, none, &out.solver);
  REFUSES_NULLS(sparsum_solver_run, solver, x, none, &solve_info, &out.x);
  REFUSES_NULLS(sparsum_solver_update, solver, &op, none, 0);
  REFUSES_NULLS(sparsum_lstsq, a, x, none, none, &solve_info, &out.x);
  auto eigen_info = sized<sparsum_eigen_info>();
  REFUSES_NULLS(sparsum_eigsh, &op, none, &eigen_info, &out.x, none);
  REFUSES_NULLS(sparsum_eigs, &op, none, &eigen_info, &out.x, none);
  REFUSES_NULLS(sparsum_svds, a, none, &eigen_info, none, &out.x, none);
  REFUSES_NULLS(sparsum_solve_triangular, a, x, none, none, &out.x);
  REFUSES_NULLS(sparsum_triangular_plan_create, a, none, &out.triangle);
  REFUSES_NULLS(sparsum_triangular_plan_run, triangle, x, none, &out.x);
  REFUSES_NULLS(sparsum_triangular_plan_update, triangle, a);
  REFUSES_NULLS(sparsum_ordering, a, 0, &out.x);
  REFUSES_NULLS(sparsum_equilibrate, a, &out.x, &out.x);
  REFUSES_NULLS(sparsum_match_diagonal, a, &out.x, &out.x, &out.x);
  REFUSES_NULLS(sparsum_preconditioner_create, a, "incomplete_lu", nullptr, &out.inverse);
  REFUSES_NULLS(sparsum_preconditioner_apply, inverse, x, none, &out.x);
  REFUSES_NULLS(sparsum_preconditioner_update, inverse, a);
  REFUSES_NULLS(sparsum_preconditioner_describe, inverse, &inverse_info);
  const TemporaryFolder folder;
  const std::string path = folder.path() / "a.mtx";
  REFUSES_NULLS(sparsum_read_matrix, path.c_str(), none, &out.a);
  REFUSES_NULLS(sparsum_read_array, path.c_str(), none, &out.x);
  REFUSES_NULLS(sparsum_write_matrix, path.c_str(), a, none);
  REFUSES_NULLS(sparsum_write_array, path.c_str(), x, none);
  REFUSES_NULLS(sparsum_generate, "stencil7:2", &out.a);
  EXPECT_THAT((std::vector<void*>{out.x, out.a, out.spmv, out.spgemm, out.assembly, out.solver,
                                  out.triangle, out.inverse}),
              testing::Each(nullptr));
}

}  // namespace
}  // namespace sparsum::test
