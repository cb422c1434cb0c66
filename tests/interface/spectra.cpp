// A use of each name of dense algebra, eigenvalues and singular values.
#include "samples.hpp"

namespace sparsum::test {
namespace {

void dense_algebra() {
  const Array x = reals({3, 0, 4, 0, 0, 2}).reshape({3, 2});
  const Array out = reals({1, 1});
  gemm(x.T(), reals({1, 1, 1}),
       GemmOptions{.alpha = 2, .beta = 1, .dtype = DType::float64, .out = out});
  assert(is(out, {15, 5}) && is(matmul(x.T(), x), {25, 0, 0, 4}) &&
         is(gram(x, x.columns(1, 2)), {0, 4}));
  const QrResult factors = orthonormalize(x.columns(1, 2));
  assert(is(factors.q, {0, 0, 1}) && is(factors.r, {2}) && is(column_norms(x), {5, 2}));
}

void eigenvalues() {
  const EigenOptions options{.k = 1,
                             .which = Which::smallest,
                             .near = {},
                             .mass = identity(2),
                             .preconditioner = Jacobi(),
                             .rtol = 1e-6,
                             .max_iterations = 9,
                             .seed = 1,
                             .dtype = DType::float64,
                             .size = 2,
                             .device = Device()};
  const EigenResult result = eigsh(from_diagonal(reals({4, 1})), options);
  assert(result && result.converged && is(result.values, {1}) && is(result.vectors, {0, 1}));
  assert(is(result.residuals, {0}) && result.iterations == 0 && result.method == "dense");
  assert(result.preconditioner == "none" && result.message.empty() && eigs(sample(), {.k = 2}));
  assert(count_up({Which::magnitude, Which::largest, Which::smallest}));
}

void singular_values() {
  const SvdOptions options{.k = 1,
                           .center = true,
                           .scale = true,
                           .method = SvdMethod::lanczos,
                           .rtol = 1e-6,
                           .max_iterations = 9,
                           .seed = 1,
                           .dtype = DType::float64};
  const SvdResult result = svds(sample(), options);
  assert(result && result.converged && result.iterations == 0 && result.method == "dense");
  assert(result.u.size() == 2 && result.vt.size() == 2 &&
         result.values.size() == result.residuals.size());
  assert(result.message.empty() && is(*result.mean, {1.5, 1.5}) && result.scale);
  assert(result.explained_variance && result.explained_variance_ratio);
  assert(count_up({SvdMethod::lanczos, SvdMethod::randomized}));
}

}  // namespace
}  // namespace sparsum::test

int main() {
  namespace use = sparsum::test;
  return use::run({use::dense_algebra, use::eigenvalues, use::singular_values});
}
