#include "ranks.hpp"

namespace sparsum::test {
namespace {

void expect_alike(const Array& found, const Array& expected, double tolerance = 1e-9) {
  ASSERT_EQ(found.shape(), expected.shape());
  if (found.size() > 0) {
    EXPECT_LE(norm(add(found, expected, {.beta = -1}), {Norm::infinity}).item<double>(), tolerance);
  }
}

void expect_alike(const EigenResult& found, const EigenResult& expected, mpi::Range rows) {
  EXPECT_TRUE(found) << found.message;
  expect_alike(found.values, expected.values);
  expect_alike(found.vectors, expected.vectors.slice(rows.begin, rows.end), 1e-5);
}

/// A mesh whose eigenvalues are all different.
SparseMatrix uneven_mesh(int side) {
  return apply(generate(fmt::format("poisson:{}", side)), "i == j ? x + sin(i * 1.0) / 4 : x");
}

TEST(Ranks, FindTheEigenpairsOfOneProcess) {
  for (const int side : {1, 2, 6}) {
    const SparseMatrix whole = uneven_mesh(side);
    const DistributedMatrix a = spread(whole);
    const int64_t k = std::min<int64_t>(whole.rows(), 3);
    for (const EigenOptions& options :
         {EigenOptions{k}, {k, Which::smallest}, {.k = k, .near = 0.1}})
      expect_alike(mpi::eigsh(a, options), eigsh(whole, options), a.local_rows());
  }
}

TEST(Ranks, TakeAMassMatrixAndAnyMatrix) {
  const SparseMatrix whole = uneven_mesh(5);
  const SparseMatrix mass = apply(whole, "i == j ? 2.0 : 0.1");
  const DistributedMatrix a = spread(whole);
  for (const Which which : {Which::smallest, Which::largest}) {
    expect_alike(mpi::eigsh(a, spread(mass), {.k = 2, .which = which}),
                 eigsh(whole, {.k = 2, .which = which, .mass = mass}), a.local_rows());
  }
  const SparseMatrix flow = add(whole, tril(whole));
  const DistributedMatrix b = spread(flow);
  expect_alike(mpi::eigs(b, {.k = 2, .rtol = 1e-11}), eigs(flow, {.k = 2, .rtol = 1e-11}),
               b.local_rows());
  EXPECT_ERROR(mpi::eigsh(b), value, "not symmetric");
  if (world().size() > 1) {
    EXPECT_ERROR(mpi::eigsh(a, {.k = is_last() ? 2 : 3}), value, "same options");
  }
}

TEST(Ranks, FindThePrincipalComponentsOfOneProcess) {
  const SparseMatrix tall = extract(generate("uniform:200:9"), {.columns = IndexRange{0, 70}});
  const SvdOptions options{.k = 4, .center = true, .scale = true};
  for (const auto& [whole, a] : {std::pair(tall, spread(tall)), {tall.T(), spread(tall).T()}}) {
    const SvdResult found = mpi::svds(a, options);
    const SvdResult expected = svds(whole, options);
    const auto [first, end] = a.local_columns();
    EXPECT_TRUE(found) << found.message;
    expect_alike(found.values, expected.values);
    expect_alike(*found.explained_variance_ratio, *expected.explained_variance_ratio);
    expect_alike(*found.scale, expected.scale->slice(first, end));
    expect_alike(found.vt, expected.vt.columns(first, end), 1e-5);
    expect_alike(found.u, expected.u.slice(a.local_rows().begin, a.local_rows().end), 1e-5);
  }
}

}  // namespace
}  // namespace sparsum::test
