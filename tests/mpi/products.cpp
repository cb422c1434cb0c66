#include <fmt/core.h>

#include "ranks.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Products, test_devices());

TEST_P(Products, WithVectors) {
  for (const SparseMatrix& whole : awkward_matrices()) {
    SCOPED_TRACE(fmt::format("{} x {}", whole.rows(), whole.cols()));
    const DistributedMatrix stored = spread(whole, GetParam());
    for (const auto& [a, expected] : {std::pair(stored, whole), std::pair(stored.T(), whole.T())}) {
      const Array x = ramp(a.cols());
      const DistributedVector y =
          spread(Array::full({a.rows()}, NAN, DType::float64), a.local_rows(), GetParam());
      matmul(a, spread(x, a.local_columns(), GetParam()), {.out = y});
      EXPECT_TRUE(is_part_of(y, matmul(expected, x), 1e-13));

      // An x that lies elsewhere is fetched, and changes no bit.
      const DistributedVector far = spread(x, {0, is_last() ? x.size() : 0}, GetParam());
      EXPECT_EQ(matmul(a, far).local().to_vector<double>(), y.local().to_vector<double>());
      matmul(a, far, {.alpha = 2, .beta = 3, .out = y});
      EXPECT_TRUE(is_part_of(y, matmul(expected, x, {.alpha = 5}), 1e-13));
    }
  }
}

TEST_P(Products, OfMatricesHaveTheBitsOfOneDevice) {
  for (const SparseMatrix& whole : awkward_matrices()) {
    SCOPED_TRACE(fmt::format("{} x {}", whole.rows(), whole.cols()));
    const DistributedMatrix a = spread(whole, GetParam());
    const DistributedMatrix gram = matmul(a.T(), a);
    const SparseMatrix expected = matmul(whole.T(), whole);
    EXPECT_TRUE(is_part_of(gram, expected));
    // A product may have ghosts that it does not use.
    const DistributedMatrix c = matmul(spread(triu(whole, {100}), GetParam()), gram);
    const SparseMatrix whole_c = matmul(triu(whole, {100}), expected);
    EXPECT_TRUE(is_part_of(matmul(c, gram), matmul(whole_c, expected)));
    const Array x = ramp(c.cols());
    EXPECT_TRUE(
        is_part_of(matmul(c, spread(x, c.local_columns(), GetParam())), matmul(whole_c, x), 1e-13));
  }
}

TEST_P(Products, APlanTakesNewValues) {
  const SparseMatrix whole = generate("band:400:8:150");
  const DistributedMatrix a = spread(whole, GetParam());
  const mpi::SpgemmPlan plan(a, a);
  const DistributedMatrix c = plan(a, a);
  EXPECT_TRUE(is_part_of(c, matmul(whole, whole)));
  const DistributedVector x = spread(ramp(400), c.local_columns(), GetParam());
  matmul(c, x);

  const SparseMatrix whole_b = multiply(whole, whole);
  const Array values = *a.local_values();
  plan(a, a.with_values(multiply(values, values)), {.out = c});
  EXPECT_TRUE(is_part_of(c, matmul(whole, whole_b)));
  EXPECT_TRUE(is_part_of(matmul(c, x), matmul(matmul(whole, whole_b), ramp(400)), 1e-13));
  EXPECT_ERROR(plan(a, c), value, "another pattern");
  EXPECT_ERROR(plan(a, a, {.out = a}), value, "an earlier result");
}

TEST_P(Products, APlanMovesTheValuesOfOtherViews) {
  for (const SparseMatrix& real : awkward_matrices()) {
    SCOPED_TRACE(fmt::format("{} x {}", real.rows(), real.cols()));
    const DistributedMatrix a = spread(real, GetParam());
    const mpi::SpgemmPlan gram(a.T(), a);
    const mpi::SpgemmPlan outer(a, a.T());
    const SparseMatrix whole = multiply(real, real);
    const DistributedMatrix b = spread(whole, GetParam());
    EXPECT_TRUE(is_part_of(gram(b.T(), a), matmul(whole.T(), real)));
    EXPECT_TRUE(is_part_of(outer(a, b.T()), matmul(real, whole.T())));
    EXPECT_ERROR(outer(a, a), value, "another pattern");
  }
}

TEST(Ranks, OtherTypesAndOptions) {
  const SparseMatrix real = generate("uniform:200:5");
  for (const SparseMatrix& whole :
       {real.with_values({}), real.with_values(ramp(real.nnz(), DType::complex64)),
        multiply(real, 9).astype(DType::int32)}) {
    const DistributedMatrix a = spread(whole);
    const Array x = ramp(200, DType::float32);
    EXPECT_TRUE(is_part_of(matmul(a.H(), spread(x, a.local_rows())), matmul(whole.H(), x), 1e-5));
    EXPECT_TRUE(is_part_of(matmul(a.H().T(), a), matmul(whole.H().T(), whole)));
    EXPECT_TRUE(is_part_of(mpi::SpgemmPlan(a.H(), a)(a.H(), a),
                           SpgemmPlan(whole.H(), whole)(whole.H(), whole)));
  }
  const DistributedMatrix a = spread(real);
  EXPECT_TRUE(is_part_of(matmul(a, a, {.alpha = 2, .top_k = 3}),
                         matmul(real, real, {.alpha = 2, .top_k = 3})));
  const DistributedVector x = spread(ramp(200), a.local_rows());
  EXPECT_NEAR(norm(x), norm(ramp(200)).item<double>(), 1e-12);
  EXPECT_EQ(gather(x).size(), world().rank() == 0 ? 200 : 0);
  matmul(a, x, {.out = x});
  EXPECT_TRUE(is_part_of(x, matmul(real, ramp(200)), 1e-13));
}

TEST(Ranks, TheHaloIsTheNeighbouringPlanes) {
  const int neighbours = int{world().rank() > 0} + int{!is_last()};
  EXPECT_EQ(mpi::generate(world(), "stencil7:12").halo_size(), 144 * neighbours);
}

}  // namespace
}  // namespace sparsum::test
