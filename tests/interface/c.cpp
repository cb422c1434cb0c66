// A use of each name of the C interface. It is C++, which holds designated fields to their order.
#include <sparsum.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

// Programs that were built against an earlier release hold these numbers.
constexpr bool count_up(int first, std::initializer_list<int> constants) {
  return std::ranges::all_of(constants, [&](int constant) { return constant == first++; });
}
static_assert(count_up(0, {SPARSUM_OK, SPARSUM_ERROR_VALUE, SPARSUM_ERROR_TYPE, SPARSUM_ERROR_INDEX,
                           SPARSUM_ERROR_MEMORY, SPARSUM_ERROR_DEVICE, SPARSUM_ERROR_FILE,
                           SPARSUM_ERROR_CALLBACK, SPARSUM_ERROR_INTERNAL}));
static_assert(count_up(0,
                       {SPARSUM_NO_TYPE, SPARSUM_BOOL, SPARSUM_INT32, SPARSUM_UINT32, SPARSUM_INT64,
                        SPARSUM_FLOAT32, SPARSUM_FLOAT64, SPARSUM_COMPLEX64, SPARSUM_COMPLEX128}));
static_assert(count_up(0, {SPARSUM_CPU, SPARSUM_CUDA, SPARSUM_OPENCL}));
static_assert(count_up(1, {SPARSUM_COMBINE_PLUS, SPARSUM_COMBINE_MIN, SPARSUM_COMBINE_MAX,
                           SPARSUM_COMBINE_FIRST, SPARSUM_COMBINE_LAST}));
static_assert(count_up(0, {SPARSUM_METHOD_CG, SPARSUM_METHOD_BICGSTAB, SPARSUM_METHOD_GMRES}));
static_assert(count_up(4, {SPARSUM_METHOD_MINRES, SPARSUM_METHOD_FGMRES, SPARSUM_METHOD_DIRECT,
                           SPARSUM_METHOD_LSMR}));
static_assert(count_up(0,
                       {SPARSUM_TRIANGLE_DETECT, SPARSUM_TRIANGLE_LOWER, SPARSUM_TRIANGLE_UPPER}));
static_assert(count_up(0, {SPARSUM_ORDERING_RCM, SPARSUM_ORDERING_AMD, SPARSUM_ORDERING_COLOR}));
static_assert(count_up(0, {SPARSUM_STOP_CONVERGED, SPARSUM_STOP_ITERATION_LIMIT,
                           SPARSUM_STOP_STAGNATION, SPARSUM_STOP_BREAKDOWN, SPARSUM_STOP_INDEFINITE,
                           SPARSUM_STOP_NOT_FINITE, SPARSUM_STOP_CALLBACK,
                           SPARSUM_STOP_INCONSISTENT}));
static_assert(count_up(0, {SPARSUM_SYMMETRY_GENERAL, SPARSUM_SYMMETRY_SYMMETRIC,
                           SPARSUM_SYMMETRY_SKEW, SPARSUM_SYMMETRY_HERMITIAN}));

// And these places: a struct with a size grows only at its end, and the other two not at all.
static_assert(sizeof(sparsum_scalar) == 16 && sizeof(sparsum_mask) == 32);
static_assert(offsetof(sparsum_device_info, peak_bytes) == 56);
static_assert(offsetof(sparsum_borrow_options, context) == 40);
static_assert(offsetof(sparsum_array_info, read_only) == 64);
static_assert(offsetof(sparsum_matrix_options, context) == 56);
static_assert(offsetof(sparsum_matrix_info, is_csc) == 48);
static_assert(offsetof(sparsum_matmul_options, winners) == 120);
static_assert(offsetof(sparsum_sparse_matmul_options, threshold) == 120);
static_assert(offsetof(sparsum_add_options, out) == 88);
static_assert(offsetof(sparsum_transpose_options, conjugate) == 8);
static_assert(offsetof(sparsum_plan_options, workspace) == 24);
static_assert(offsetof(sparsum_assembly_plan_options, workspace) == 24);
static_assert(offsetof(sparsum_assemble_options, out) == 8);
static_assert(offsetof(sparsum_linear_operator, context) == 32);
static_assert(offsetof(sparsum_solver_options, dtype) == 40);
static_assert(offsetof(sparsum_solve_options, callback_interval) == 64);
static_assert(offsetof(sparsum_solve_info, residual) == 32);
static_assert(offsetof(sparsum_solve_info, method) == 48);
static_assert(offsetof(sparsum_solve_info, message) == 72);
static_assert(offsetof(sparsum_eigen_options, device) == 96);
static_assert(offsetof(sparsum_eigen_info, explained_variance_ratio) == 64);
static_assert(offsetof(sparsum_svd_options, scales) == 80);
static_assert(count_up(0,
                       {SPARSUM_WHICH_MAGNITUDE, SPARSUM_WHICH_LARGEST, SPARSUM_WHICH_SMALLEST}));
static_assert(count_up(0, {SPARSUM_SVD_LANCZOS, SPARSUM_SVD_RANDOMIZED}));
static_assert(offsetof(sparsum_lstsq_options, dtype) == 16);
static_assert(offsetof(sparsum_triangular_options, dtype) == 24);
static_assert(offsetof(sparsum_preconditioner_info, replaced_pivots) == 24);
static_assert(offsetof(sparsum_read_options, decimal) == 40);
static_assert(offsetof(sparsum_read_options, vector) == 104);
static_assert(offsetof(sparsum_file_details, repeats) == 64);
static_assert(count_up(0, {SPARSUM_HEADER_DETECT, SPARSUM_HEADER_YES, SPARSUM_HEADER_NO}));
static_assert(offsetof(sparsum_write_options, layout) == 24);

using Numbers = std::vector<double>;
constexpr int32_t real = SPARSUM_FLOAT64;

void ok(sparsum_status status) {
  if (status == SPARSUM_OK) return;
  std::fprintf(stderr, "%s\n", sparsum_last_error());
  std::abort();
}

/// Owns a handle, and offers its place to the call that makes the next.
template <class Handle, void (*Free)(Handle*)>
class Owned {
 public:
  Owned() = default;
  ~Owned() { Free(handle_); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  operator Handle*() const { return handle_; }
  Handle** next() {
    Free(handle_);
    return &(handle_ = nullptr);
  }

 private:
  Handle* handle_ = nullptr;
};

using Array = Owned<sparsum_array, sparsum_array_free>;
using Matrix = Owned<sparsum_matrix, sparsum_matrix_free>;

bool is(const sparsum_array* x, const Numbers& wanted) {
  Numbers found(wanted.size());
  ok(sparsum_array_to_host(x, real, std::ssize(found), found.data()));
  return found == wanted;
}

/// Its values, row by row.
bool is(const sparsum_matrix* a, const Numbers& wanted) {
  Array values;
  ok(sparsum_matrix_to_csr(a, 0, nullptr, nullptr, values.next()));
  return is(values, wanted);
}

/// `a` has the rows (2, 0) and (1, 3), and `x` is (1, 10). The others are for results.
struct Uses {
  Uses() {
    ok(sparsum_device_named("cpu", &cpu));
    const sparsum_matrix_options options = {.size = sizeof options,
                                            .base = 0,
                                            .offset_type = SPARSUM_INT32,
                                            .borrow = 0,
                                            .trusted = 1,
                                            .combine = 0,
                                            .release = nullptr,
                                            .context = nullptr};
    ok(sparsum_matrix_from_csr(cpu, 2, 2, 3, SPARSUM_INT32, offsets.data(), indices.data(), real,
                               values.data(), &options, a.next()));
    ok(sparsum_array_from_host(cpu, real, 1, shape.data(), Numbers{1, 10}.data(), x.next()));
  }

  void devices() const;
  void arrays();
  void matrices();
  void operations();
  void plans();
  void solvers();
  void solver_parts();
  void spectra();
  void files();

  std::array<int64_t, 2> shape = {2, 2};
  std::array<int32_t, 3> offsets = {0, 1, 3};
  std::array<int32_t, 3> indices = {0, 0, 1};
  Numbers values = {2, 1, 3};
  const sparsum_device* cpu = nullptr;
  Matrix a;
  Matrix c;
  Array x;
  Array y;
};

void Uses::devices() const {
  int32_t count = 0;
  const sparsum_device* device = nullptr;
  ok(sparsum_device_best(&device));
  ok(sparsum_device_count(&count));
  ok(sparsum_device_at(0, &device));
  assert(count > 0 && device == cpu && std::string_view(sparsum_version()).size() >= 5);
  ok(sparsum_set_thread_count(1));
  ok(sparsum_thread_count(&count));
  void* context = &count;
  ok(sparsum_device_native_context(cpu, &context));
  assert(count == 1 && context == nullptr);

  sparsum_set_interrupt([](void*) { return 0; }, nullptr);
  ok(sparsum_device_set_allocator(cpu, nullptr, nullptr, nullptr));
  ok(sparsum_push_stream(cpu, nullptr));
  ok(sparsum_device_synchronize(cpu));
  ok(sparsum_pop_stream());
  ok(sparsum_device_trim(cpu));
  ok(sparsum_device_reset_peak(cpu));
  sparsum_device_info info = {.size = sizeof info,
                              .kind = -1,
                              .name = nullptr,
                              .model = nullptr,
                              .total_bytes = 0,
                              .in_use_bytes = 0,
                              .cached_bytes = -1,
                              .peak_bytes = 0};
  ok(sparsum_device_describe(cpu, &info));
  assert(info.kind == SPARSUM_CPU && info.cached_bytes == 0 &&
         info.peak_bytes == info.in_use_bytes);
}

void Uses::arrays() {
  const int64_t stride = 1;
  const sparsum_borrow_options options = {.size = sizeof options,
                                          .strides = &stride,
                                          .byte_offset = 8,
                                          .read_only = 1,
                                          .release = nullptr,
                                          .context = nullptr};
  Array view;
  ok(sparsum_array_borrow(cpu, real, 1, shape.data(), values.data(), &options, view.next()));
  ok(sparsum_array_empty(cpu, real, 1, shape.data(), y.next()));
  ok(sparsum_array_assign(y, view));
  void* data = nullptr;
  int64_t byte_offset = -1;
  ok(sparsum_array_data(view, &data, &byte_offset));
  sparsum_array_info info = {.size = sizeof info,
                             .device = nullptr,
                             .dtype = 0,
                             .ndim = 0,
                             .shape = {},
                             .strides = {},
                             .read_only = 0};
  ok(sparsum_array_describe(view, &info));
  assert(is(y, {1, 3}) && data == &values[1] && byte_offset == 0 && info.read_only == 1);
}

void Uses::matrices() {
  ok(sparsum_matrix_from_csc(cpu, 2, 2, 3, SPARSUM_INT32, offsets.data(), indices.data(), real,
                             values.data(), nullptr, c.next()));
  sparsum_matrix_info info = {.size = sizeof info,
                              .device = nullptr,
                              .dtype = 0,
                              .rows = 0,
                              .cols = 0,
                              .nnz = 0,
                              .is_csc = 0};
  ok(sparsum_matrix_describe(c, &info));
  assert(info.nnz == 3 && info.is_csc == 1);
  ok(sparsum_matrix_from_coo(cpu, 2, 2, 3, SPARSUM_INT32, indices.data(), indices.data(), real,
                             values.data(), nullptr, c.next()));
  ok(sparsum_matrix_to_coo(c, 1, y.next(), nullptr, nullptr));
  assert(is(y, {1, 2}));
  Matrix other;
  ok(sparsum_matrix_with_values(c, x, other.next()));
  ok(sparsum_matrix_copy(other, cpu, SPARSUM_INT32, c.next()));
  assert(is(c, {1, 10}));
  ok(sparsum_matrix_view_transposed(a, other.next()));
  ok(sparsum_matrix_view_adjoint(other, c.next()));
  ok(sparsum_matrix_to_csc(c, 0, y.next(), nullptr, nullptr));
  assert(is(y, {0, 2, 3}));
}

void Uses::operations() {
  const sparsum_scalar two = {.dtype = real, .value = values.data()};
  const sparsum_mask mask = {.matrix = a, .array = nullptr, .where = "x > 1", .complement = 0};
  const sparsum_matmul_options dense = {.size = sizeof dense,
                                        .semiring = "plus_times",
                                        .mask = {},
                                        .alpha = two,
                                        .beta = {},
                                        .accumulate = nullptr,
                                        .fill = {},
                                        .dtype = real,
                                        .out = nullptr,
                                        .winners = nullptr};
  ok(sparsum_matmul_sparse_dense(a, x, &dense, y.next()));
  assert(is(y, {4, 62}));
  ok(sparsum_matmul_dense_sparse(x, a, nullptr, y.next()));
  assert(is(y, {12, 30}));

  const sparsum_sparse_matmul_options sparse = {.size = sizeof sparse,
                                                .semiring = nullptr,
                                                .mask = mask,
                                                .alpha = two,
                                                .beta = {},
                                                .accumulate = nullptr,
                                                .dtype = real,
                                                .out = nullptr,
                                                .memory_limit = 0,
                                                .top_k = 0,
                                                .threshold = {}};
  ok(sparsum_matmul_sparse_sparse(a, a, &sparse, c.next()));
  assert(is(c, {8, 18}));
  ok(sparsum_array_from_host(cpu, real, 2, shape.data(), Numbers{2, 0, 1, 3}.data(), y.next()));
  ok(sparsum_matmul_sampled(y, y, &sparse, c.next()));
  assert(is(c, {8, 18}));

  const sparsum_add_options sum = {.size = sizeof sum,
                                   .op = "plus",
                                   .mask = mask,
                                   .alpha = two,
                                   .beta = two,
                                   .dtype = real,
                                   .out = c};
  ok(sparsum_add(a, a, &sum, nullptr));
  assert(is(c, {8, 12}));
  const sparsum_transpose_options adjoint = {.size = sizeof adjoint, .conjugate = 1};
  ok(sparsum_transpose(a, &adjoint, c.next()));
  assert(is(c, {2, 1, 3}));
}

void Uses::plans() {
  int64_t bytes = 0;
  ok(sparsum_spmv_plan_workspace_bytes(2, 2, 3, real, &bytes));
  const sparsum_plan_options options = {
      .size = sizeof options, .dtype = real, .memory_limit = bytes, .workspace = nullptr};
  Owned<sparsum_spmv_plan, sparsum_spmv_plan_free> times;
  ok(sparsum_spmv_plan_create(a, &options, times.next()));
  ok(sparsum_spmv_plan_update(times, a));
  ok(sparsum_spmv_plan_run(times, x, nullptr, y.next()));
  assert(is(y, {2, 31}));

  Owned<sparsum_spgemm_plan, sparsum_spgemm_plan_free> square;
  ok(sparsum_spgemm_plan_workspace_bytes(a, a, nullptr, &bytes));
  ok(sparsum_spgemm_plan_create(a, a, nullptr, square.next()));
  ok(sparsum_spgemm_plan_pattern(square, c.next()));
  ok(sparsum_spgemm_plan_run(square, a, a, nullptr, c.next()));
  assert(is(c, {4, 5, 9}));

  const sparsum_assembly_plan_options how = {
      .size = sizeof how, .base = 0, .combine = SPARSUM_COMBINE_LAST, .workspace = nullptr};
  const sparsum_assemble_options fresh = {.size = sizeof fresh, .out = nullptr};
  Owned<sparsum_assembly_plan, sparsum_assembly_plan_free> assemble;
  ok(sparsum_array_from_host(cpu, SPARSUM_INT32, 1, shape.data(), indices.data(), y.next()));
  ok(sparsum_assembly_plan_workspace_bytes(2, &bytes));
  ok(sparsum_assembly_plan_create(1, 1, y, y, &how, assemble.next()));
  ok(sparsum_assembly_plan_pattern(assemble, c.next()));
  ok(sparsum_assembly_plan_run(assemble, x, &fresh, c.next()));
  assert(is(c, {10}));
}

void Uses::solvers() {
  assert(sparsum_solver_create(nullptr, nullptr, nullptr) == SPARSUM_ERROR_VALUE);
  assert(!sparsum_last_error_option() && !sparsum_last_error_path() && !sparsum_last_error_index());
  const sparsum_linear_operator op = {.size = sizeof op,
                                      .matrix = a,
                                      .plan = nullptr,
                                      .apply = nullptr,
                                      .context = nullptr,
                                      .specification = nullptr,
                                      .near_null = nullptr,
                                      .coordinates = nullptr};
  const sparsum_solver_options how = {.size = sizeof how,
                                      .method = SPARSUM_METHOD_GMRES,
                                      .preconditioner = nullptr,
                                      .jacobi = 2,
                                      .restart = 2,
                                      .dtype = real};
  const sparsum_solve_options options = {.size = sizeof options,
                                         .rtol = nullptr,
                                         .atol = 0,
                                         .max_iterations = 5,
                                         .guess = x,
                                         .out = nullptr,
                                         .callback = nullptr,
                                         .context = nullptr,
                                         .callback_interval = 1};
  sparsum_solve_info info = {.size = sizeof info,
                             .converged = 0,
                             .reason = -1,
                             .iterations = 0,
                             .residual = 1,
                             .backward_error = 1,
                             .method = -1,
                             .preconditioner = nullptr,
                             .history = nullptr,
                             .message = nullptr,
                             .hierarchy = nullptr};
  ok(sparsum_solve(&op, x, &how, &options, &info, y.next()));
  assert(info.converged == 1 && info.iterations == 1);
  assert(info.backward_error < 1e-9 && info.method >= 0);
  assert(std::string_view(info.preconditioner) == "jacobi:block_size=2" && *info.message == 0);
  assert(info.history[1] == info.residual);
  const sparsum_lstsq_options damped = {.size = sizeof damped, .damp = 1, .dtype = real};
  ok(sparsum_lstsq(a, x, &damped, nullptr, &info, y.next()));
  assert(info.converged == 1 && info.method == SPARSUM_METHOD_LSMR);

  Owned<sparsum_solver, sparsum_solver_free> solver;
  ok(sparsum_solver_create(&op, &how, solver.next()));
  ok(sparsum_solver_update(solver, &op, nullptr, 1));
  ok(sparsum_solver_run(solver, x, nullptr, &info, y.next()));
  assert(info.reason == SPARSUM_STOP_CONVERGED && info.iterations == 2);
}

void Uses::spectra() {
  sparsum_linear_operator op{};
  op.size = sizeof op;
  op.matrix = a;
  const sparsum_eigen_options how = {.size = sizeof how,
                                     .k = 1,
                                     .which = SPARSUM_WHICH_LARGEST,
                                     .near = {},
                                     .mass = nullptr,
                                     .preconditioner = nullptr,
                                     .rtol = nullptr,
                                     .max_iterations = 0,
                                     .seed = 0,
                                     .dtype = real,
                                     .order = 2,
                                     .device = cpu};
  sparsum_eigen_info info{};
  info.size = sizeof info;
  assert(sparsum_eigsh(&op, &how, &info, y.next(), nullptr) == SPARSUM_ERROR_VALUE);
  ok(sparsum_eigs(&op, &how, &info, y.next(), nullptr));
  assert(info.converged == 1 && info.iterations == 0 && info.residuals[0] < 1e-12);
  assert(info.method == std::string_view("dense") &&
         info.preconditioner == std::string_view("none"));
  Array means;
  const sparsum_svd_options pca = {.size = sizeof pca,
                                   .k = 1,
                                   .center = 1,
                                   .scale = 0,
                                   .method = SPARSUM_SVD_LANCZOS,
                                   .rtol = nullptr,
                                   .max_iterations = 0,
                                   .seed = 0,
                                   .dtype = real,
                                   .means = means.next(),
                                   .scales = nullptr};
  ok(sparsum_svds(a, &pca, &info, nullptr, y.next(), nullptr));
  assert(is(means, {1.5, 1.5}) && *info.message == 0);
  assert(info.explained_variance[0] > 4.999 && info.explained_variance_ratio[0] > 0.999);
}

void Uses::solver_parts() {
  const sparsum_triangular_options how = {
      .size = sizeof how, .triangle = SPARSUM_TRIANGLE_LOWER, .unit_diagonal = 1, .dtype = real};
  ok(sparsum_solve_triangular(a, x, &how, nullptr, y.next()));
  assert(is(y, {1, 9}));
  Owned<sparsum_triangular_plan, sparsum_triangular_plan_free> plan;
  ok(sparsum_triangular_plan_create(a, &how, plan.next()));
  ok(sparsum_triangular_plan_update(plan, a));
  ok(sparsum_triangular_plan_run(plan, y, y, nullptr));
  assert(is(y, {1, 8}));

  Owned<sparsum_preconditioner, sparsum_preconditioner_free> inverse;
  const sparsum_preconditioner_options options = {
      .size = sizeof options, .dtype = real, .near_null = nullptr, .coordinates = nullptr};
  ok(sparsum_preconditioner_create(a, "incomplete_lu", &options, inverse.next()));
  ok(sparsum_preconditioner_update(inverse, a));
  ok(sparsum_preconditioner_apply(inverse, y, y, nullptr));
  assert(is(y, {0.5, 2.5}));
  sparsum_preconditioner_info info = {
      .size = sizeof info, .nnz = 0, .shift = 1, .replaced_pivots = 1, .hierarchy = nullptr};
  ok(sparsum_preconditioner_describe(inverse, &info));
  assert(info.nnz == 3 && info.shift == 0 && info.replaced_pivots == 0 && *info.hierarchy == 0);

  Array rows;
  Array columns;
  ok(sparsum_ordering(a, SPARSUM_ORDERING_COLOR, y.next()));
  ok(sparsum_equilibrate(a, rows.next(), columns.next()));
  assert(is(y, {0, 1}) && is(rows, {0.5, 0.5}));
  ok(sparsum_match_diagonal(a, y.next(), rows.next(), columns.next()));
  assert(is(y, {0, 1}));
}

void Uses::files() {
  const char* const path = "c.data";
  const sparsum_write_options writing = {.size = sizeof writing,
                                         .format = "mtx",
                                         .symmetry = SPARSUM_SYMMETRY_GENERAL,
                                         .layout = nullptr,
                                         .vector = nullptr};
  sparsum_file_details details = {.size = sizeof details,
                                  .format = nullptr,
                                  .separator = nullptr,
                                  .header = nullptr,
                                  .columns = nullptr,
                                  .ignored = nullptr,
                                  .layout = nullptr,
                                  .base = 0,
                                  .repeats = 0};
  const sparsum_read_options reading = {.size = sizeof reading,
                                        .format = "mtx",
                                        .member = nullptr,
                                        .layout = nullptr,
                                        .size_limit = 0,
                                        .decimal = '.',
                                        .separator = nullptr,
                                        .header = SPARSUM_HEADER_DETECT,
                                        .columns = nullptr,
                                        .base = nullptr,
                                        .bipartite = 0,
                                        .pattern = 0,
                                        .details = &details,
                                        .vector = nullptr};
  ok(sparsum_generate("poisson:1", c.next()));
  ok(sparsum_write_matrix(path, c, &writing));
  ok(sparsum_read_array(path, &reading, y.next()));
  assert(is(y, {6}));
  ok(sparsum_write_array(path, x, &writing));
  ok(sparsum_read_matrix(path, &reading, c.next()));
  assert(is(c, {1, 10}));
  std::remove(path);
}

}  // namespace

int main() {
  Uses uses;
  uses.devices();
  uses.arrays();
  uses.matrices();
  uses.operations();
  uses.plans();
  uses.solvers();
  uses.solver_parts();
  uses.spectra();
  uses.files();
}
