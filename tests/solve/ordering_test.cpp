#include <algorithm>
#include <set>

#include "solve/dense_reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Orderings, test_devices());

SparseMatrix shuffled(const SparseMatrix& a, unsigned seed) {
  std::vector<int64_t> order(a.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(seed));
  return permute(a, Array(order, a.device()));
}

/// The entries below the diagonal of the Cholesky factor, by elimination on sets.
int64_t fill_of(const SparseMatrix& a) {
  const Coo entries = to_coo(a);
  const auto rows = entries.rows.to_vector<int32_t>();
  const auto columns = entries.columns.to_vector<int32_t>();
  std::vector<std::set<int32_t>> later(a.rows());
  for (size_t p = 0; p < rows.size(); ++p) {
    if (rows[p] != columns[p])
      later[std::min(rows[p], columns[p])].insert(std::max(rows[p], columns[p]));
  }
  int64_t fill = 0;
  for (const auto& column : later) {
    fill += std::ssize(column);
    if (!column.empty()) later[*column.begin()].insert(std::next(column.begin()), column.end());
  }
  return fill;
}

TEST_P(Orderings, ListEachRowOnce) {
  for (const HostPattern& pattern : awkward_patterns()) {
    if (pattern.rows() != pattern.cols) continue;
    std::vector<int64_t> all(pattern.rows());
    std::iota(all.begin(), all.end(), 0);
    for (const Ordering method : {Ordering::rcm, Ordering::amd, Ordering::color}) {
      auto order = ordering(to_matrix(pattern, device()), method).to_vector<int64_t>();
      std::ranges::sort(order);
      EXPECT_EQ(order, all) << pattern.name;
    }
  }
}

TEST(OrderingQuality, IsThatOfEachMethod) {
  const SparseMatrix grid = shuffled(generate("poisson:10"), 1);
  const auto in_order = [](const SparseMatrix& a, Ordering method) {
    return permute(a, ordering(a, method));
  };
  // No level of a search from a corner has more than 75 vertices.
  EXPECT_LE(
      reduce(apply(in_order(grid, Ordering::rcm), "abs(i - j)"), {.op = "max"}).item<double>(), 90);
  // The natural order gives 90,909.
  EXPECT_LT(fill_of(in_order(grid, Ordering::amd)), 35'000);
  const SparseMatrix tree = shuffled(
      select(SparseMatrix::from_dense(Array::full({200, 200}, 1, DType::float64)), "j == i // 3"),
      2);
  EXPECT_EQ(fill_of(in_order(tree, Ordering::amd)), 199);

  const SparseMatrix colored = in_order(generate("poisson:10"), Ordering::color);
  EXPECT_EQ(select(colored, "i != j && (i < 500) == (j < 500)").nnz(), 0);
}

TEST_P(Orderings, EquilibrationBringsEachRowAndColumnNearToOne) {
  Rows rows = dominant_rows(40, DType::float64, 1);
  for (int i = 0; i < 40; ++i) {
    for (int j = 0; j < 40; ++j)
      rows[i][j] *= i == 7 ? 0 : std::pow(10.0, 9 * (i % 5) - 11 * (j % 7));
  }
  const auto [left, right] = equilibrate(matrix_of(rows, DType::float64, device()));
  const auto r = left.to_vector<double>();
  const auto c = right.to_vector<double>();
  std::vector<double> largest(80);
  for (int i = 0; i < 40; ++i) {
    EXPECT_EQ(r[i], std::exp2(std::logb(r[i])));
    for (int j = 0; j < 40; ++j) {
      for (const int n : {i, 40 + j})
        largest[n] = std::max(largest[n], r[i] * std::abs(rows[i][j]) * c[j]);
    }
  }
  EXPECT_EQ(r[7], 1);
  largest[7] = 1;
  EXPECT_THAT(largest, testing::Each(testing::AllOf(testing::Ge(0.25), testing::Le(4))));
}

TEST_P(Orderings, TheMatchingHasTheLargestProduct) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Numbers values = fractions(36, seed);
    Rows rows(6);
    for (size_t n = 0; n < 36; ++n)
      rows[n / 6].emplace_back(std::abs(values[n]) < 0.55 ? 0 : std::pow(values[n].real(), 9));
    const auto product = [&](const std::vector<int64_t>& order) {
      double all = 1;
      for (size_t j = 0; j < 6; ++j) all *= std::abs(rows[order[j]][j]);
      return all;
    };
    double best = 0;
    std::vector<int64_t> order = {0, 1, 2, 3, 4, 5};
    for (bool has_next = true; has_next; has_next = std::ranges::next_permutation(order).found)
      best = std::max(best, product(order));

    const SparseMatrix a = matrix_of(rows, DType::float64, device());
    if (best == 0) {
      EXPECT_ERROR(match_diagonal(a), value, "singular whatever its values");
      continue;
    }
    const DiagonalMatching found = match_diagonal(a);
    order = found.row_order.to_vector<int64_t>();
    EXPECT_NEAR(product(order), best, 1e-12 * best) << seed;
    const auto r = found.row_scales.to_vector<double>();
    const auto c = found.column_scales.to_vector<double>();
    for (size_t j = 0; j < 6; ++j) {
      EXPECT_NEAR(r[order[j]] * std::abs(rows[order[j]][j]) * c[j], 1, 1e-12);
      for (size_t i = 0; i < 6; ++i) EXPECT_LE(r[i] * std::abs(rows[i][j]) * c[j], 1 + 1e-12);
    }
  }
}

}  // namespace
}  // namespace sparsum::test
