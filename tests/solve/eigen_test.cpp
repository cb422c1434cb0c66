// Each method for eigenvalues and singular values, on each device. The matrices have spectra that
// are known in closed form. tests/python has the awkward cases and the real matrices.
#include <numbers>

#include "support/support.hpp"

namespace sparsum::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Values = std::vector<double>;

TEST_ON(Spectra, test_devices());

/// The eigenvalues of "poisson:SIDE", in ascending order.
Values poisson_values(int side) {
  const auto line = [&](int n) {
    return 2 - 2 * std::cos(std::numbers::pi * (n % side + 1) / (side + 1));
  };
  Values values(side * side * side);
  for (int n = 0; n < std::ssize(values); ++n)
    values[n] = line(n) + line(n / side) + line(n / side / side);
  std::ranges::sort(values);
  return values;
}

Values lowest(int side, int count) {
  Values values = poisson_values(side);
  values.resize(count);
  return values;
}

Values highest(int side, int count) {
  const Values values = poisson_values(side);
  return {values.rbegin(), values.rbegin() + count};
}

/// Checks the values, and checks the vectors on the CPU.
void expect_pairs(const SparseMatrix& a, const EigenResult& result, const char* method,
                  const Values& expected, double mass = 1) {
  EXPECT_TRUE(result) << result.message;
  EXPECT_EQ(result.method, method);
  EXPECT_THAT(result.values.to_vector<double>(), Pointwise(DoubleNear(1e-9), expected));
  const Array x = result.vectors.to(Device());
  const Array misfit = add(matmul(a.to(Device()), x), multiply(x, result.values), {.beta = -mass});
  EXPECT_LT(norm(misfit).item<double>(), 3e-7);
  EXPECT_NEAR(norm(x).item<double>(), std::sqrt(static_cast<double>(expected.size()) / mass),
              1e-12);
}

TEST_P(Spectra, LanczosFindsRepeatedValues) {
  const SparseMatrix a = generate("poisson:5").to(device());
  expect_pairs(a, eigsh(a, {.k = 5}), "lanczos", highest(5, 5));
  expect_pairs(a, eigsh(a, {.k = 30, .which = Which::smallest}), "dense", lowest(5, 30));
}

TEST_P(Spectra, ASlowRunIsFiltered) {
  constexpr int order = 400;
  const Array one = Array::full({order - 1}, 1.0, DType::float64);
  const SparseMatrix path =
      add(from_diagonal(one, {.offset = 1}), from_diagonal(one, {.offset = -1})).to(device());
  const auto value = [](int n) { return 2 * std::cos(std::numbers::pi * n / (order + 1)); };
  expect_pairs(path, eigsh(path, {.k = 2, .which = Which::largest}), "filtered lanczos",
               {value(1), value(2)});
  if (device() != Device()) return;
  expect_pairs(path, eigsh(path, {.k = 2, .which = Which::smallest}), "filtered lanczos",
               {-value(1), -value(2)});
  Values both = eigsh(path, {.k = 4}).values.to_vector<double>();
  std::ranges::sort(both);
  EXPECT_THAT(both, Pointwise(DoubleNear(1e-12), {-value(1), -value(2), value(2), value(1)}));
}

TEST_P(Spectra, TheSmallestValuesTakeAPreconditioner) {
  const SparseMatrix a = generate("poisson:6").to(device());
  const SparseMatrix mass = multiply(identity(216), 4.0).to(device());
  Values quarters = lowest(6, 4);
  for (double& value : quarters) value /= 4;
  expect_pairs(
      a, eigsh(a, {.k = 4, .which = Which::smallest, .mass = mass, .preconditioner = Multigrid()}),
      "lobpcg", quarters, 4);
  expect_pairs(a, eigsh(a, {.k = 4, .which = Which::smallest, .preconditioner = CompleteLu()}),
               "shift-invert lanczos", lowest(6, 4));
  expect_pairs(a, eigsh(a, {.k = 4, .near = 0.5}), "shift-invert lanczos", lowest(6, 4));
}

/// Each 2 × 2 block rotates and stretches, and a coupling above the blocks changes no eigenvalue.
TEST_P(Spectra, ArnoldiFindsConjugatePairs) {
  const SparseMatrix full = SparseMatrix::from_dense(Array::full({80, 80}, 1.0, DType::float64));
  const SparseMatrix a =
      apply(full, "i == j ? i - i % 2 : (i - i % 2 == j - j % 2 ? j - i : (j == i + 2) * 0.5)")
          .to(device());
  const EigenResult result = eigs(a, {.k = 3});
  expect_pairs(a, result, "arnoldi", {78, 78, 76});
  EXPECT_THAT(multiply(result.values, std::complex(0.0, -1.0)).to_vector<double>(),
              Pointwise(DoubleNear(1e-9), {1, -1, 1}));
}

/// The columns have no rows in common, so A's singular values are the columns' norms.
TEST_P(Spectra, SingularValuesAndPrincipalComponents) {
  const SparseMatrix pairs =
      kron(identity(60), SparseMatrix::from_dense(Array(Values{1, -1}).reshape({2, 1})));
  const SparseMatrix centred = apply(pairs, "x * (j + 1)");
  const Values expected = {60 * std::numbers::sqrt2, 59 * std::numbers::sqrt2,
                           58 * std::numbers::sqrt2};
  const SparseMatrix raised = SparseMatrix::from_dense(add(to_dense(centred), 5.0));
  for (const auto& [a, center] : {std::pair(centred.T(), false), {raised, true}}) {
    const SvdResult s = svds(a.to(device()), {.k = 3, .center = center});
    EXPECT_TRUE(s) << s.message;
    EXPECT_THAT(s.values.to_vector<double>(), Pointwise(DoubleNear(1e-10), expected));
  }
  const SvdResult s =
      svds(raised.to(device()),
           {.k = 3, .center = true, .scale = true, .method = SvdMethod::randomized});
  EXPECT_THAT(s.explained_variance.value().to_vector<double>(),
              testing::Each(DoubleNear(1, 1e-10)));
  EXPECT_THAT(s.mean.value().to(Device()).to_vector<double>(), testing::Each(DoubleNear(5, 1e-12)));
}

TEST(Spectrum, ALongRunShowsProgressAndCanBeInterrupted) {
  const SparseMatrix a = generate("poisson:40");
  for (const Which which : {Which::largest, Which::smallest}) {
    const InterruptScope* shown = nullptr;
    const InterruptScope scope([&] {
      const char* const stage = shown->progress().stage;
      if (stage != nullptr && stage == std::string("converging")) throw std::domain_error("stop");
    });
    shown = &scope;
    EXPECT_THROW(eigsh(a, {.k = 20, .which = which, .rtol = 0}), std::domain_error);
  }
}

}  // namespace
}  // namespace sparsum::test
