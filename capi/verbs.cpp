#include "sparsum/elementwise.hpp"
#include "sparsum/transpose.hpp"
#include "values.hpp"

namespace sparsum::capi {
namespace {

template <class Left, class Right, class Options, class Handle>
sparsum_status product(const char* function, const Left* left, const Right* right,
                       const Options* given, Handle** result) {
  return guarded(function, [&] {
    const auto options = options_from(given);
    Result(result, "result", options.out.has_value())
        .set(matmul(behind(left, "the first operand"), behind(right, "the second operand"),
                    options));
  });
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_matmul_sparse_dense(const sparsum_matrix* a,
                                                       const sparsum_array* x,
                                                       const sparsum_matmul_options* options,
                                                       sparsum_array** result) {
  return product(__func__, a, x, options, result);
}

SPARSUM_API sparsum_status sparsum_matmul_dense_sparse(const sparsum_array* x,
                                                       const sparsum_matrix* a,
                                                       const sparsum_matmul_options* options,
                                                       sparsum_array** result) {
  return product(__func__, x, a, options, result);
}

SPARSUM_API sparsum_status sparsum_matmul_sparse_sparse(
    const sparsum_matrix* a, const sparsum_matrix* b, const sparsum_sparse_matmul_options* options,
    sparsum_matrix** result) {
  return product(__func__, a, b, options, result);
}

SPARSUM_API sparsum_status sparsum_matmul_sampled(const sparsum_array* a, const sparsum_array* b,
                                                  const sparsum_sparse_matmul_options* options,
                                                  sparsum_matrix** result) {
  return product(__func__, a, b, options, result);
}

SPARSUM_API sparsum_status sparsum_add(const sparsum_matrix* a, const sparsum_matrix* b,
                                       const sparsum_add_options* options,
                                       sparsum_matrix** result) {
  return guarded(__func__, [&] {
    const auto given = widened(options);
    Result(result, "result", given.out != nullptr)
        .set(add(behind(a, "a"), behind(b, "b"),
                 {.op = named<Operator>(given.op),
                  .mask = mask_from(given.mask),
                  .alpha = scalar_from(given.alpha, "alpha"),
                  .beta = scalar_from(given.beta, "beta"),
                  .dtype = optional_dtype(given.dtype),
                  .out = if_given(given.out)}));
  });
}

SPARSUM_API sparsum_status sparsum_transpose(const sparsum_matrix* a,
                                             const sparsum_transpose_options* options,
                                             sparsum_matrix** result) {
  return guarded(__func__, [&] {
    Result(result, "result")
        .set(transpose(behind(a, "a"), {.conjugate = widened(options).conjugate != 0}));
  });
}

}  // extern "C"
}  // namespace sparsum::capi
