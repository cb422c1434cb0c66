// Sparsum's C interface, in C99. Each function does what its C++ counterpart does; docs/c.md has
// the rules that they share. In short:
//
// - A call returns a status. Its outputs come last, and are written only if it succeeds.
//   Where a comment says that such a call returns something else, that is one of its outputs.
// - A handle is freed by its owner, at any time. Objects made from it keep the data they need.
// - A struct that begins with `size` may grow. Zero it, and set `size` to its `sizeof`. A field
//   that is zero has its default, and a NULL pointer to the options selects all the defaults.
// - Every field is 64 bits wide, so no struct has padding.
#ifndef SPARSUM_H
#define SPARSUM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef int32_t sparsum_status;

enum {
  SPARSUM_OK = 0,
  SPARSUM_ERROR_VALUE = 1,     ///< An argument, or the content of a file, is invalid.
  SPARSUM_ERROR_TYPE = 2,      ///< A value type does not suit the operation or the device.
  SPARSUM_ERROR_INDEX = 3,     ///< An index lies outside its dimension.
  SPARSUM_ERROR_MEMORY = 4,    ///< Memory ran out, or a limit on it is too low.
  SPARSUM_ERROR_DEVICE = 5,    ///< A device is missing, or its driver failed.
  SPARSUM_ERROR_FILE = 6,      ///< A file cannot be opened, read or written.
  SPARSUM_ERROR_CALLBACK = 7,  ///< An operator or an interrupt check has ended the call.
  SPARSUM_ERROR_INTERNAL = 8   ///< Anything else.
};

/// Value types. A bool is one byte, and a complex number two reals.
enum {
  SPARSUM_NO_TYPE = 0,  ///< No values, or the default type.
  SPARSUM_BOOL = 1,
  SPARSUM_INT32 = 2,
  SPARSUM_UINT32 = 3,
  SPARSUM_INT64 = 4,
  SPARSUM_FLOAT32 = 5,
  SPARSUM_FLOAT64 = 6,
  SPARSUM_COMPLEX64 = 7,
  SPARSUM_COMPLEX128 = 8
};

typedef struct sparsum_device sparsum_device;
typedef struct sparsum_array sparsum_array;
typedef struct sparsum_matrix sparsum_matrix;
typedef struct sparsum_spmv_plan sparsum_spmv_plan;
typedef struct sparsum_spgemm_plan sparsum_spgemm_plan;
typedef struct sparsum_assembly_plan sparsum_assembly_plan;
typedef struct sparsum_triangular_plan sparsum_triangular_plan;
typedef struct sparsum_preconditioner sparsum_preconditioner;
typedef struct sparsum_solver sparsum_solver;

/// A number in host memory. If both fields are zero, no number is given. `dtype` sets the number's
/// kind but not its width, so a float64 factor does not promote float32 operands.
typedef struct sparsum_scalar {
  int64_t dtype;
  const void* value;
} sparsum_scalar;

/// The positions that an operation may write. They come from `matrix` or from `array`. If both are
/// NULL, all positions may be written.
typedef struct sparsum_mask {
  const sparsum_matrix* matrix;
  const sparsum_array* array;
  /// The condition on a value, such as "x > 0.5". By default every entry of a matrix counts, and
  /// every nonzero element of an array.
  const char* where;
  int64_t complement;  ///< If nonzero, the mask allows exactly the other positions.
} sparsum_mask;

/// Returns the version of the loaded library, such as "0.1.0".
const char* sparsum_version(void);
/// Returns the message of this thread's last failed call, or "" if no call has failed. The string
/// is valid until the thread's next failed call.
const char* sparsum_last_error(void);
/// These three functions return the option, the file and the index that the last error names. Each
/// returns NULL if the error names none. A result is valid until the thread's next failed call.
const char* sparsum_last_error_option(void);
const char* sparsum_last_error_path(void);
const int64_t* sparsum_last_error_index(void);

/// Makes this thread's long calls run `check` about twenty times a second. A call ends with
/// SPARSUM_ERROR_CALLBACK once `check` returns nonzero. Passing NULL removes the check.
void sparsum_set_interrupt(int32_t (*check)(void* context), void* context);

// Devices. Each device has exactly one handle, which is never freed.

enum { SPARSUM_CPU = 0, SPARSUM_CUDA = 1, SPARSUM_OPENCL = 2 };

typedef struct sparsum_device_info {
  int64_t size;
  int64_t kind;
  const char* name;   ///< "cpu", "cuda:N" or "opencl:N". `name` and `model` never expire.
  const char* model;  ///< The manufacturer's name for the hardware.
  int64_t total_bytes;
  int64_t in_use_bytes;  ///< Held by arrays, matrices and plans, excluding borrowed memory.
  int64_t cached_bytes;  ///< Kept by the pool for reuse.
  int64_t peak_bytes;    ///< The most in use at once since `sparsum_device_reset_peak`.
} sparsum_device_info;

/// Returns the number of usable devices.
sparsum_status sparsum_device_count(int32_t* count);
/// Returns the device at `index`. The CPU comes first, then each CUDA device, then each OpenCL
/// device.
sparsum_status sparsum_device_at(int32_t index, const sparsum_device** device);
/// Returns the device with this name: "cpu", "cuda:N", "opencl:N", or "gpu" for the best GPU.
sparsum_status sparsum_device_named(const char* name, const sparsum_device** device);
/// Returns the best GPU, or the CPU if there is no GPU.
sparsum_status sparsum_device_best(const sparsum_device** device);
/// Fills `info` with the device's kind, names and memory use.
sparsum_status sparsum_device_describe(const sparsum_device* device, sparsum_device_info* info);
/// Returns the `CUcontext` or `cl_context` that Sparsum works in, or NULL on the CPU.
sparsum_status sparsum_device_native_context(const sparsum_device* device, void** context);
/// Waits for the work on this thread's current stream.
sparsum_status sparsum_device_synchronize(const sparsum_device* device);
/// Resets `peak_bytes` to the memory that is in use now.
sparsum_status sparsum_device_reset_peak(const sparsum_device* device);
/// Gives the pool's cached memory back to the system.
sparsum_status sparsum_device_trim(const sparsum_device* device);
/// Makes later allocations come from `allocate`, which returns NULL or memory that is aligned to 16
/// and ready for work on `stream`. Passing NULL for both functions restores the pool.
sparsum_status sparsum_device_set_allocator(
    const sparsum_device* device, void* (*allocate)(int64_t bytes, void* stream, void* context),
    void (*release)(void* memory, void* context), void* context);

/// Sends this thread's work on `device` to `stream` until the matching pop. The stream is a
/// `cudaStream_t`, or an in-order `cl_command_queue` of the native context.
sparsum_status sparsum_push_stream(const sparsum_device* device, void* stream);
/// Undoes this thread's most recent `sparsum_push_stream`.
sparsum_status sparsum_pop_stream(void);

/// Returns the number of threads that CPU work may use.
sparsum_status sparsum_thread_count(int32_t* count);
/// Sets the thread count for the whole process. A count of 0 restores OpenMP's default.
sparsum_status sparsum_set_thread_count(int32_t count);

// Arrays. They are dense and strided, with an `ndim` of 1 or 2. New arrays are row-major. A pointer
// to a device's memory is a host pointer, a CUDA device pointer or a `cl_mem`.

typedef struct sparsum_borrow_options {
  int64_t size;
  const int64_t* strides;  ///< Each dimension's stride in elements. Row-major by default.
  int64_t byte_offset;     ///< The distance from the pointer to the first element.
  int64_t read_only;
  /// Sparsum calls `release` once, on any thread, when no handle or queued work needs the memory
  /// any more. It is not called if the borrowing call fails. It must not call Sparsum.
  void (*release)(void* context);
  void* context;
} sparsum_borrow_options;

typedef struct sparsum_array_info {
  int64_t size;
  const sparsum_device* device;
  int64_t dtype;
  int64_t ndim;
  int64_t shape[2];    ///< A vector has one column.
  int64_t strides[2];  ///< In elements.
  int64_t read_only;
} sparsum_array_info;

/// Creates an array whose elements are not initialised.
sparsum_status sparsum_array_empty(const sparsum_device* device, int32_t dtype, int32_t ndim,
                                   const int64_t* shape, sparsum_array** array);
/// Creates an array on `device` by copying row-major elements from host memory.
sparsum_status sparsum_array_from_host(const sparsum_device* device, int32_t dtype, int32_t ndim,
                                       const int64_t* shape, const void* elements,
                                       sparsum_array** array);
/// Creates a view of the caller's memory on `device`.
sparsum_status sparsum_array_borrow(const sparsum_device* device, int32_t dtype, int32_t ndim,
                                    const int64_t* shape, void* data,
                                    const sparsum_borrow_options* options, sparsum_array** array);
/// Copies all `count` elements to host memory, in row-major order and converted to `dtype`.
sparsum_status sparsum_array_to_host(const sparsum_array* array, int32_t dtype, int64_t count,
                                     void* elements);
/// Copies `source` into `target`, from any device and layout. The target keeps its type.
sparsum_status sparsum_array_assign(sparsum_array* target, const sparsum_array* source);
/// Fills `info` with the array's device, type and layout.
sparsum_status sparsum_array_describe(const sparsum_array* array, sparsum_array_info* info);
/// Returns the location of the first element, as a pointer and a byte offset. Except on OpenCL, the
/// offset is 0 and `byte_offset` may be NULL. Work queued on the current stream after this call
/// sees the finished array.
sparsum_status sparsum_array_data(const sparsum_array* array, void** data, int64_t* byte_offset);
void sparsum_array_free(sparsum_array* array);

// Matrices.

/// How triplets at the same position are combined. By default their values are summed, and triplets
/// without values collapse into one entry. SPARSUM_COMBINE_PLUS counts triplets without values.
enum {
  SPARSUM_COMBINE_PLUS = 1,
  SPARSUM_COMBINE_MIN = 2,
  SPARSUM_COMBINE_MAX = 3,
  SPARSUM_COMBINE_FIRST = 4,
  SPARSUM_COMBINE_LAST = 5
};

typedef struct sparsum_matrix_options {
  int64_t size;
  int64_t base;         ///< The index of the first row, column and entry: 0 or 1.
  int64_t offset_type;  ///< CSR and CSC: the offsets' type, if it differs from `index_type`.
  /// CSR and CSC: if nonzero, the matrix uses the caller's memory. The indices must then be sorted
  /// and int32, and must never change. With a base of 1, only the values are borrowed.
  int64_t borrow;
  /// CSR and CSC: if nonzero, the caller guarantees that the indices are in range, ascending and
  /// free of repeats.
  int64_t trusted;
  int64_t combine;  ///< COO: a SPARSUM_COMBINE constant, or 0 for the default.
  /// Sparsum calls `release` by the same rules as in `sparsum_borrow_options`. If `release` is
  /// NULL, a call that copies the arrays waits until the copy is complete.
  void (*release)(void* context);
  void* context;
} sparsum_matrix_options;

typedef struct sparsum_matrix_info {
  int64_t size;
  const sparsum_device* device;
  int64_t dtype;
  int64_t rows;
  int64_t cols;
  int64_t nnz;
  int64_t is_csc;  ///< Nonzero if the matrix is stored by columns.
} sparsum_matrix_info;

/// Creates a matrix from CSR arrays in the memory of `device`. There are `count` indices of
/// `index_type`, which is int32 or int64. There are also `count` values, or none if `dtype` is
/// SPARSUM_NO_TYPE. Unsorted rows are sorted, and repeated entries are summed.
sparsum_status sparsum_matrix_from_csr(const sparsum_device* device, int64_t rows, int64_t cols,
                                       int64_t count, int32_t index_type, const void* offsets,
                                       const void* indices, int32_t dtype, const void* values,
                                       const sparsum_matrix_options* options, sparsum_matrix** a);
/// Creates a matrix from CSC arrays, by the rules of `sparsum_matrix_from_csr`.
sparsum_status sparsum_matrix_from_csc(const sparsum_device* device, int64_t rows, int64_t cols,
                                       int64_t count, int32_t index_type, const void* offsets,
                                       const void* indices, int32_t dtype, const void* values,
                                       const sparsum_matrix_options* options, sparsum_matrix** a);
/// Creates a matrix from `count` triplets in any order, in the memory of `device`.
sparsum_status sparsum_matrix_from_coo(const sparsum_device* device, int64_t rows, int64_t cols,
                                       int64_t count, int32_t index_type, const void* row_indices,
                                       const void* column_indices, int32_t dtype,
                                       const void* values, const sparsum_matrix_options* options,
                                       sparsum_matrix** a);

/// These two functions return the CSR or CSC arrays, on the matrix's device and counting from
/// `base`. Pass NULL for any array that you do not need. `*values` is set to NULL if the matrix has
/// no values. If the matrix is stored in the requested format, the arrays are its own and not
/// copies, except for indices that count from 1 and conjugated values.
sparsum_status sparsum_matrix_to_csr(const sparsum_matrix* a, int32_t base, sparsum_array** offsets,
                                     sparsum_array** indices, sparsum_array** values);
sparsum_status sparsum_matrix_to_csc(const sparsum_matrix* a, int32_t base, sparsum_array** offsets,
                                     sparsum_array** indices, sparsum_array** values);
/// Returns a copy of the entries as triplets, in the order in which they are stored.
sparsum_status sparsum_matrix_to_coo(const sparsum_matrix* a, int32_t base,
                                     sparsum_array** row_indices, sparsum_array** column_indices,
                                     sparsum_array** values);

/// Fills `info` with the matrix's device, type, shape, entry count and storage order.
sparsum_status sparsum_matrix_describe(const sparsum_matrix* a, sparsum_matrix_info* info);
/// Copies the matrix to `device`, and converts the values to `dtype` if a type is given.
sparsum_status sparsum_matrix_copy(const sparsum_matrix* a, const sparsum_device* device,
                                   int32_t dtype, sparsum_matrix** copy);
/// Creates a matrix that has the pattern of `a` and uses `values` without copying them. The values
/// are in the order of the entries of `a`. If `values` is NULL, the result has no values.
sparsum_status sparsum_matrix_with_values(const sparsum_matrix* a, const sparsum_array* values,
                                          sparsum_matrix** result);
/// Returns the transpose as a view, which costs nothing.
sparsum_status sparsum_matrix_view_transposed(const sparsum_matrix* a, sparsum_matrix** view);
/// Returns the conjugate transpose as a view, which costs nothing.
sparsum_status sparsum_matrix_view_adjoint(const sparsum_matrix* a, sparsum_matrix** view);
void sparsum_matrix_free(sparsum_matrix* a);

// Operations. If the option `out` is set, `result` may be NULL. Otherwise `result` receives a new
// handle. If both are given, the new handle refers to the same object as `out`.

/// The options of a product with a dense result: alpha · product + beta · out.
typedef struct sparsum_matmul_options {
  int64_t size;
  const char* semiring;  ///< Such as "min_plus". By default "plus_times".
  sparsum_mask mask;
  sparsum_scalar alpha;
  sparsum_scalar beta;
  const char* accumulate;  ///< An operator that combines `out` with each sum.
  sparsum_scalar fill;     ///< The value of a sum that is masked out or has no products.
  int64_t dtype;           ///< The type to compute in.
  sparsum_array* out;
  /// For sums by "min" or "max": an int32 array that receives the inner index k of the product that
  /// won each sum.
  sparsum_array* winners;
} sparsum_matmul_options;

/// The options of a product with a sparse result.
typedef struct sparsum_sparse_matmul_options {
  int64_t size;
  const char* semiring;
  sparsum_mask mask;
  sparsum_scalar alpha;
  sparsum_scalar beta;
  const char* accumulate;
  int64_t dtype;
  sparsum_matrix* out;   ///< A matrix whose values are overwritten with the result.
  int64_t memory_limit;  ///< The most bytes of scratch.
  int64_t top_k;         ///< If nonzero, each row keeps at most this many of its largest entries.
  sparsum_scalar threshold;  ///< Keeps the entries that are at least this value.
} sparsum_sparse_matmul_options;

typedef struct sparsum_add_options {
  int64_t size;
  const char* op;  ///< By default "plus".
  sparsum_mask mask;
  sparsum_scalar alpha;
  sparsum_scalar beta;
  int64_t dtype;
  sparsum_matrix* out;
} sparsum_add_options;

typedef struct sparsum_transpose_options {
  int64_t size;
  int64_t conjugate;  ///< If nonzero, the result is the conjugate transpose.
} sparsum_transpose_options;

/// Multiplies a sparse matrix by a dense vector or 2-D array (SpMV and SpMM).
sparsum_status sparsum_matmul_sparse_dense(const sparsum_matrix* a, const sparsum_array* x,
                                           const sparsum_matmul_options* options,
                                           sparsum_array** result);
/// Multiplies a dense vector or 2-D array by a sparse matrix.
sparsum_status sparsum_matmul_dense_sparse(const sparsum_array* x, const sparsum_matrix* a,
                                           const sparsum_matmul_options* options,
                                           sparsum_array** result);
/// Multiplies two sparse matrices (SpGEMM).
sparsum_status sparsum_matmul_sparse_sparse(const sparsum_matrix* a, const sparsum_matrix* b,
                                            const sparsum_sparse_matmul_options* options,
                                            sparsum_matrix** result);
/// Multiplies two dense arrays, but only at the entries of the mask's matrix (SDDMM).
sparsum_status sparsum_matmul_sampled(const sparsum_array* a, const sparsum_array* b,
                                      const sparsum_sparse_matmul_options* options,
                                      sparsum_matrix** result);
/// Computes alpha · a + beta · b, or the result of `op`, on the union of the patterns.
sparsum_status sparsum_add(const sparsum_matrix* a, const sparsum_matrix* b,
                           const sparsum_add_options* options, sparsum_matrix** result);
/// Returns the transpose in CSR, with values of its own.
sparsum_status sparsum_transpose(const sparsum_matrix* a, const sparsum_transpose_options* options,
                                 sparsum_matrix** result);

// Plans. A workspace is a contiguous array of any type on the plan's device. A plan owns the
// workspace that it is given, and stores in it everything that it keeps on the device except
// patterns.

typedef struct sparsum_plan_options {
  int64_t size;
  int64_t dtype;         ///< The type to compute in.
  int64_t memory_limit;  ///< The most bytes that the plan may hold.
  sparsum_array* workspace;
} sparsum_plan_options;

typedef struct sparsum_assembly_plan_options {
  int64_t size;
  int64_t base;
  int64_t combine;
  sparsum_array* workspace;
} sparsum_assembly_plan_options;

typedef struct sparsum_assemble_options {
  int64_t size;
  sparsum_matrix* out;  ///< A matrix with the plan's pattern, whose values are overwritten.
} sparsum_assemble_options;

/// Creates a plan that lays out `a` for products with vectors. The plan holds a snapshot of the
/// values, which `sparsum_spmv_plan_update` renews.
sparsum_status sparsum_spmv_plan_create(const sparsum_matrix* a,
                                        const sparsum_plan_options* options,
                                        sparsum_spmv_plan** plan);
/// Returns a workspace size that is enough for the plan of any matrix with this shape, entry count
/// and type.
sparsum_status sparsum_spmv_plan_workspace_bytes(int64_t rows, int64_t cols, int64_t nnz,
                                                 int32_t dtype, int64_t* bytes);
/// Multiplies the plan's matrix by `x`.
sparsum_status sparsum_spmv_plan_run(const sparsum_spmv_plan* plan, const sparsum_array* x,
                                     const sparsum_matmul_options* options, sparsum_array** result);
/// Takes a new snapshot of the values from `a`, whose pattern must equal the analysed pattern.
sparsum_status sparsum_spmv_plan_update(sparsum_spmv_plan* plan, const sparsum_matrix* a);
void sparsum_spmv_plan_free(sparsum_spmv_plan* plan);

/// Creates a plan by running the symbolic phase of a product. The plan serves any operands that
/// have the patterns of `a` and `b`.
sparsum_status sparsum_spgemm_plan_create(const sparsum_matrix* a, const sparsum_matrix* b,
                                          const sparsum_plan_options* options,
                                          sparsum_spgemm_plan** plan);
/// Returns the workspace size that this plan needs at the current thread count. The call has to
/// analyse the product.
sparsum_status sparsum_spgemm_plan_workspace_bytes(const sparsum_matrix* a, const sparsum_matrix* b,
                                                   const sparsum_plan_options* options,
                                                   int64_t* bytes);
/// Multiplies `a` by `b`, whose patterns must equal those that were analysed.
sparsum_status sparsum_spgemm_plan_run(const sparsum_spgemm_plan* plan, const sparsum_matrix* a,
                                       const sparsum_matrix* b,
                                       const sparsum_sparse_matmul_options* options,
                                       sparsum_matrix** result);
/// Returns the pattern that all results of the plan share, as a matrix without values.
sparsum_status sparsum_spgemm_plan_pattern(const sparsum_spgemm_plan* plan,
                                           sparsum_matrix** pattern);
void sparsum_spgemm_plan_free(sparsum_spgemm_plan* plan);

/// Creates a plan that analyses the positions of triplets once, and then turns many sets of values
/// into matrices.
sparsum_status sparsum_assembly_plan_create(int64_t rows, int64_t cols,
                                            const sparsum_array* row_indices,
                                            const sparsum_array* column_indices,
                                            const sparsum_assembly_plan_options* options,
                                            sparsum_assembly_plan** plan);
/// Returns a workspace size that is enough for the plan of any `count` triplets.
sparsum_status sparsum_assembly_plan_workspace_bytes(int64_t count, int64_t* bytes);
/// Assembles a matrix from one value for each triplet.
sparsum_status sparsum_assembly_plan_run(const sparsum_assembly_plan* plan,
                                         const sparsum_array* values,
                                         const sparsum_assemble_options* options,
                                         sparsum_matrix** result);
/// Returns the pattern that all results of the plan share, as a matrix without values.
sparsum_status sparsum_assembly_plan_pattern(const sparsum_assembly_plan* plan,
                                             sparsum_matrix** pattern);
void sparsum_assembly_plan_free(sparsum_assembly_plan* plan);

// Triangular solves. `b` is a vector, or has one column for each right-hand side.

enum { SPARSUM_TRIANGLE_DETECT = 0, SPARSUM_TRIANGLE_LOWER = 1, SPARSUM_TRIANGLE_UPPER = 2 };

typedef struct sparsum_triangular_options {
  int64_t size;
  /// The triangle to use. By default the matrix must be triangular, and its pattern tells its kind.
  int64_t triangle;
  int64_t unit_diagonal;  ///< If nonzero, every diagonal element counts as one.
  int64_t dtype;
} sparsum_triangular_options;

/// Solves A x = b once. If `out` is not NULL, x goes there and `x` may be NULL. `out` may be `b`.
sparsum_status sparsum_solve_triangular(const sparsum_matrix* a, const sparsum_array* b,
                                        const sparsum_triangular_options* options,
                                        sparsum_array* out, sparsum_array** x);
/// Creates a plan for many solves. The plan holds a snapshot of the values.
sparsum_status sparsum_triangular_plan_create(const sparsum_matrix* a,
                                              const sparsum_triangular_options* options,
                                              sparsum_triangular_plan** plan);
/// Solves with the plan's matrix. `out` and `x` are as in `sparsum_solve_triangular`.
sparsum_status sparsum_triangular_plan_run(const sparsum_triangular_plan* plan,
                                           const sparsum_array* b, sparsum_array* out,
                                           sparsum_array** x);
/// Takes a new snapshot of the values from `a`, whose pattern must equal the analysed pattern.
sparsum_status sparsum_triangular_plan_update(sparsum_triangular_plan* plan,
                                              const sparsum_matrix* a);
void sparsum_triangular_plan_free(sparsum_triangular_plan* plan);

// Orderings and scalings.

enum { SPARSUM_ORDERING_RCM = 0, SPARSUM_ORDERING_AMD = 1, SPARSUM_ORDERING_COLOR = 2 };

/// Returns an int64 order of the rows and columns of a square matrix.
sparsum_status sparsum_ordering(const sparsum_matrix* a, int32_t method, sparsum_array** order);
/// Returns powers of two that bring the largest magnitude in each row and each column near to one.
sparsum_status sparsum_equilibrate(const sparsum_matrix* a, sparsum_array** row_scales,
                                   sparsum_array** column_scales);
/// Returns the order of the rows that puts large entries on the diagonal, and the scales that give
/// those entries the magnitude 1.
sparsum_status sparsum_match_diagonal(const sparsum_matrix* a, sparsum_array** row_order,
                                      sparsum_array** row_scales, sparsum_array** column_scales);

// Preconditioners for your own solver. Sparsum's solvers need only the specification.

typedef struct sparsum_preconditioner_options {
  int64_t size;
  int64_t dtype;
  /// For multigrid, at most one of these two: columns that A maps nearly to zero, or a row of 2 or
  /// 3 coordinates for each node of an elastic body.
  const sparsum_array* near_null;
  const sparsum_array* coordinates;
} sparsum_preconditioner_options;

typedef struct sparsum_preconditioner_info {
  int64_t size;
  int64_t nnz;              ///< The number of values that the factors hold.
  double shift;             ///< The α for which A + α · diag(A) was factorised in place of A.
  int64_t replaced_pivots;  ///< The pivots that were too small.
  /// The table of multigrid's levels, and otherwise empty. It is valid until this thread's next
  /// call of `sparsum_preconditioner_describe`.
  const char* hierarchy;
} sparsum_preconditioner_info;

/// Builds the preconditioner with this specification, such as "incomplete_lu:fill=5".
sparsum_status sparsum_preconditioner_create(const sparsum_matrix* a, const char* specification,
                                             const sparsum_preconditioner_options* options,
                                             sparsum_preconditioner** preconditioner);
/// Applies the approximate inverse to `r`. `out` and `z` are as in `sparsum_solve_triangular`.
sparsum_status sparsum_preconditioner_apply(const sparsum_preconditioner* preconditioner,
                                            const sparsum_array* r, sparsum_array* out,
                                            sparsum_array** z);
/// Builds again from new values on the same pattern.
sparsum_status sparsum_preconditioner_update(sparsum_preconditioner* preconditioner,
                                             const sparsum_matrix* a);
/// Fills `info` with what the last build found.
sparsum_status sparsum_preconditioner_describe(const sparsum_preconditioner* preconditioner,
                                               sparsum_preconditioner_info* info);
void sparsum_preconditioner_free(sparsum_preconditioner* preconditioner);

// Solvers for A x = b. `b` is a vector, or has one column for each right-hand side.

enum {
  SPARSUM_METHOD_CG = 0,
  SPARSUM_METHOD_BICGSTAB = 1,
  SPARSUM_METHOD_GMRES = 2,
  SPARSUM_METHOD_MINRES = 4,
  SPARSUM_METHOD_FGMRES = 5,
  SPARSUM_METHOD_DIRECT = 6,
  SPARSUM_METHOD_LSMR = 7  ///< It appears only in `sparsum_solve_info`.
};

enum {
  SPARSUM_STOP_CONVERGED = 0,
  SPARSUM_STOP_ITERATION_LIMIT = 1,
  SPARSUM_STOP_STAGNATION = 2,
  SPARSUM_STOP_BREAKDOWN = 3,
  SPARSUM_STOP_INDEFINITE = 4,
  SPARSUM_STOP_NOT_FINITE = 5,
  SPARSUM_STOP_CALLBACK = 6,
  SPARSUM_STOP_INCONSISTENT = 7
};

/// A linear operator. Set exactly one of `matrix`, `plan` and `apply`, unless you set
/// `specification`.
typedef struct sparsum_linear_operator {
  int64_t size;
  const sparsum_matrix* matrix;
  const sparsum_spmv_plan* plan;
  /// Applies the operator to `x`, writes the result to `y`, and returns 0. Any other return value
  /// makes the solve fail. Both handles are lent only for the call. The function may call Sparsum,
  /// and must stay valid as long as any solver that uses it.
  int32_t (*apply)(const sparsum_array* x, sparsum_array* y, void* context);
  void* context;
  /// Names a preconditioner for the solver to build, such as "jacobi:block_size=3". The solver
  /// builds it from `matrix`, or from A if `matrix` is NULL.
  const char* specification;
  /// These two go with a specification, as in `sparsum_preconditioner_options`.
  const sparsum_array* near_null;
  const sparsum_array* coordinates;
} sparsum_linear_operator;

typedef struct sparsum_solver_options {
  int64_t size;
  /// A SPARSUM_METHOD constant. The default, SPARSUM_METHOD_CG, lets the solver choose another
  /// method where that suits the system better. Without a preconditioner, it chooses that too. The
  /// specification "none" rules a preconditioner out.
  int64_t method;
  /// An operator that approximates the inverse of A. If `jacobi` is set, this is instead the matrix
  /// to take the diagonal blocks from, and NULL means A.
  const sparsum_linear_operator* preconditioner;
  int64_t jacobi;   ///< If nonzero, selects the Jacobi preconditioner with blocks of this size.
  int64_t restart;  ///< The iterations after which GMRES restarts; 30 by default.
  int64_t dtype;
} sparsum_solver_options;

/// The solve has converged once ‖b − A x‖ ≤ atol. It has also converged once both ‖b − A x‖ ≤ rtol
/// ‖b‖ and ‖W (b − A x)‖ ≤ rtol ‖W b‖, where W divides each row by the sum of its magnitudes in A.
typedef struct sparsum_solve_options {
  int64_t size;
  const double* rtol;  ///< By default 1e-8, or 1e-5 in single precision.
  double atol;
  int64_t max_iterations;      ///< By default ten times the order of A, for each method.
  const sparsum_array* guess;  ///< The initial guess, in place of zero.
  sparsum_array* out;          ///< Where x goes. It may be the guess.
  /// A function that receives the number of iterations so far and an estimate of ‖b − A x‖. It
  /// returns 0 to continue the solve.
  int32_t (*callback)(int64_t iterations, double residual, void* context);
  void* context;
  int64_t callback_interval;  ///< In iterations; 1 by default.
} sparsum_solve_options;

/// The outcome of a solve. Failure to converge is not an error, and is reported only here. The
/// pointers are valid until this thread's next solve.
typedef struct sparsum_solve_info {
  int64_t size;
  int64_t converged;
  int64_t reason;
  int64_t iterations;
  double residual;  ///< ‖b − A x‖, computed from x.
  /// ‖W (b − A x)‖ / (‖x‖ + ‖W b‖), where W divides each row by the sum of its magnitudes in A.
  double backward_error;
  int64_t method;              ///< The method that gave x.
  const char* preconditioner;  ///< The specification of that method's preconditioner.
  /// `iterations` + 1 residuals: that of the guess, and an estimate after each iteration.
  const double* history;
  const char* message;    ///< After a failure, what was tried and what to try. Otherwise empty.
  const char* hierarchy;  ///< The table of levels, if the preconditioner is multigrid.
} sparsum_solve_info;

/// Solves A x = b once. `info` is required, because only it tells whether the solve converged.
sparsum_status sparsum_solve(const sparsum_linear_operator* a, const sparsum_array* b,
                             const sparsum_solver_options* how,
                             const sparsum_solve_options* options, sparsum_solve_info* info,
                             sparsum_array** x);

typedef struct sparsum_lstsq_options {
  int64_t size;
  double damp;  ///< The solve minimises ‖b − A x‖² + damp² ‖x‖².
  int64_t dtype;
} sparsum_lstsq_options;

/// Finds the x that minimises ‖b − A x‖, for a matrix of any shape. `info` is required.
sparsum_status sparsum_lstsq(const sparsum_matrix* a, const sparsum_array* b,
                             const sparsum_lstsq_options* how, const sparsum_solve_options* options,
                             sparsum_solve_info* info, sparsum_array** x);

/// Creates a solver, which keeps its vectors, its preconditioner and its plan from one solve to the
/// next.
sparsum_status sparsum_solver_create(const sparsum_linear_operator* a,
                                     const sparsum_solver_options* how, sparsum_solver** solver);
/// Solves A x = b with the solver's operator. `info` is required.
sparsum_status sparsum_solver_run(const sparsum_solver* solver, const sparsum_array* b,
                                  const sparsum_solve_options* options, sparsum_solve_info* info,
                                  sparsum_array** x);
/// Replaces the operator and rebuilds the preconditioner. `preconditioner` and `jacobi` select a
/// new preconditioner, as in `sparsum_solver_options`. If they are NULL and 0, the old choice is
/// kept.
sparsum_status sparsum_solver_update(sparsum_solver* solver, const sparsum_linear_operator* a,
                                     const sparsum_linear_operator* preconditioner, int64_t jacobi);
void sparsum_solver_free(sparsum_solver* solver);

// Eigenvalues and singular values, as docs/eigenvalues.md describes them.

enum { SPARSUM_WHICH_MAGNITUDE = 0, SPARSUM_WHICH_LARGEST = 1, SPARSUM_WHICH_SMALLEST = 2 };
enum { SPARSUM_SVD_LANCZOS = 0, SPARSUM_SVD_RANDOMIZED = 1 };

typedef struct sparsum_eigen_options {
  int64_t size;
  int64_t k;            ///< The number of values; 6 by default.
  int64_t which;        ///< A SPARSUM_WHICH constant.
  sparsum_scalar near;  ///< Asks for the values nearest to this number, in place of `which`.
  const sparsum_linear_operator* mass;  ///< The M of A x = λ M x, for `sparsum_eigsh`.
  /// For the smallest values of `sparsum_eigsh`, or for the solves with `near`. By default Sparsum
  /// chooses one.
  const sparsum_linear_operator* preconditioner;
  const double* rtol;  ///< By default 1e-8, or 1e-5 in single precision.
  int64_t max_iterations;
  int64_t seed;
  int64_t dtype;
  /// The length and the device of the vectors, if A and M are both functions. NULL is the CPU.
  int64_t order;
  const sparsum_device* device;
} sparsum_eigen_options;

/// The outcome of a search for eigenvalues or singular values. Failure to converge is not an error,
/// and is reported only here. The pointers are valid until this thread's next such search.
typedef struct sparsum_eigen_info {
  int64_t size;
  int64_t converged;
  int64_t iterations;
  const double* residuals;  ///< One for each value, computed from the vectors.
  const char* method;
  const char* preconditioner;
  const char* message;  ///< After a failure, what to try. Otherwise empty.
  /// For a centred SVD, the variance of each component and its share of the total. Otherwise NULL.
  const double* explained_variance;
  const double* explained_variance_ratio;
} sparsum_eigen_info;

/// Finds eigenpairs of a symmetric or Hermitian operator. `values` is real and on the CPU, with the
/// most wanted first. `vectors` has a column for each, and may be NULL. `info` is required.
sparsum_status sparsum_eigsh(const sparsum_linear_operator* a, const sparsum_eigen_options* options,
                             sparsum_eigen_info* info, sparsum_array** values,
                             sparsum_array** vectors);
/// The same for any square operator. The values and the vectors are complex.
sparsum_status sparsum_eigs(const sparsum_linear_operator* a, const sparsum_eigen_options* options,
                            sparsum_eigen_info* info, sparsum_array** values,
                            sparsum_array** vectors);

typedef struct sparsum_svd_options {
  int64_t size;
  int64_t k;       ///< The number of values; 6 by default.
  int64_t center;  ///< If nonzero, each column's mean is subtracted, for PCA of the rows.
  int64_t scale;   ///< If nonzero, each column is divided by its standard deviation.
  int64_t method;  ///< A SPARSUM_SVD constant.
  const double* rtol;
  int64_t max_iterations;
  int64_t seed;
  int64_t dtype;
  /// If not NULL, these receive the columns' means and divisors, or NULL where there are none.
  sparsum_array** means;
  sparsum_array** scales;
} sparsum_svd_options;

/// Finds the largest singular values, which are on the CPU and fall. `u` and `vt` may be NULL.
/// `info` is required.
sparsum_status sparsum_svds(const sparsum_matrix* a, const sparsum_svd_options* options,
                            sparsum_eigen_info* info, sparsum_array** u, sparsum_array** values,
                            sparsum_array** vt);

// Files, as docs/files.md describes them. They are read onto the CPU, and written from any device.

enum {
  SPARSUM_SYMMETRY_GENERAL = 0,
  SPARSUM_SYMMETRY_SYMMETRIC = 1,
  SPARSUM_SYMMETRY_SKEW = 2,
  SPARSUM_SYMMETRY_HERMITIAN = 3
};

enum { SPARSUM_HEADER_DETECT = 0, SPARSUM_HEADER_YES = 1, SPARSUM_HEADER_NO = 2 };

/// What a reader found in a file. A string that does not apply is NULL. The strings are valid until
/// this thread's next read that asks for details.
typedef struct sparsum_file_details {
  int64_t size;
  const char* format;
  const char* separator;
  const char* header;   ///< The header line.
  const char* columns;  ///< The columns that were read, with commas between them.
  const char* ignored;
  const char* layout;
  int64_t base;     ///< The number that the file gives to the first row, or -1.
  int64_t repeats;  ///< The entries that were merged with an earlier entry.
} sparsum_file_details;

typedef struct sparsum_read_options {
  int64_t size;
  const char* format;  ///< A format such as "metis" or "dense", or an extension such as "bin.gz".
  const char* member;  ///< The file to read from an archive.
  const char* layout;  ///< The types in a PETSc or Kokkos Kernels file.
  int64_t size_limit;  ///< The most bytes that a stream may hold or a file may unpack to.
  int64_t decimal;     ///< The decimal separator, '.' or ',', if a table's values are ambiguous.
  const char* separator;  ///< The text between fields. A space stands for any run of blanks.
  int64_t header;         ///< A SPARSUM_HEADER constant.
  const char* columns;    ///< The columns to read, such as "from,to,cost" or "0,1".
  const int64_t* base;    ///< The first index of an edge list or an svmlight file.
  int64_t bipartite;      ///< If nonzero, an edge list's sources and targets are two sets.
  int64_t pattern;        ///< If nonzero, a matrix is read without its values.
  sparsum_file_details* details;  ///< If not NULL, receives the details.
  /// If not NULL, receives the labels of an svmlight file or the right-hand side of a PETSc file.
  /// It receives NULL if the file has none.
  sparsum_array** vector;
} sparsum_read_options;

typedef struct sparsum_write_options {
  int64_t size;
  const char* format;
  int64_t symmetry;    ///< For Matrix Market. With a symmetry, the file holds only one triangle.
  const char* layout;  ///< For .npz, "csr", "csc" or "coo". For a Kokkos Kernels file, its types.
  const sparsum_array*
      vector;  ///< The labels of an svmlight file, or the right-hand side of a PETSc file.
} sparsum_write_options;

/// Reads a sparse matrix from a file in any supported format.
sparsum_status sparsum_read_matrix(const char* path, const sparsum_read_options* options,
                                   sparsum_matrix** a);
/// Reads a file as a dense array.
sparsum_status sparsum_read_array(const char* path, const sparsum_read_options* options,
                                  sparsum_array** x);
/// Writes a matrix to a file. The extension chooses the format and any compression.
sparsum_status sparsum_write_matrix(const char* path, const sparsum_matrix* a,
                                    const sparsum_write_options* options);
/// Writes an array to a file. The extension chooses the format and any compression.
sparsum_status sparsum_write_array(const char* path, const sparsum_array* x,
                                   const sparsum_write_options* options);
/// Makes a float64 test matrix on the CPU from a specification such as "stencil7:160".
sparsum_status sparsum_generate(const char* specification, sparsum_matrix** a);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
