// Transposes, and sums of sparse matrices.
#include <cmath>

#include "support/entry_map.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Transposes, test_devices());
TEST_ON(Sums, test_devices());

void check_transpose(const HostPattern& pattern, DType dtype, Device device) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", " << dtype);
  const Numbers values = whole_numbers(pattern.nnz(), dtype, 1);
  const SparseMatrix a = to_matrix(pattern, values, dtype, device);
  const EntryMap turned = entry_map(pattern, values, Op::transpose);
  const SparseMatrix t = transpose(a);
  EXPECT_EQ(t.shape(), a.T().shape());
  EXPECT_TRUE(is_csr_of(t, turned));
  EXPECT_TRUE(is_csr_of(transpose(a.with_values(std::nullopt)), turned));
}

TEST_P(Transposes, AwkwardPatterns) {
  for (const HostPattern& pattern : awkward_patterns()) {
    check_transpose(pattern, DType::float64, device());
  }
}

TEST_P(Transposes, LargePatterns) {
  for (const char* name :
       {"giant rows", "million empty rows", "large stencil", "large power law"}) {
    check_transpose(pattern_named(name), DType::float64, device());
  }
}

TEST(CpuTransposes, LargeStretchesMayOverlapOnAnyNumberOfThreads) {
  std::minstd_rand random(1);
  for (const auto& [rows, width] : {std::pair{9000, 50}, {9000, 9000}, {20'000, 3000}}) {
    HostPattern pattern{std::to_string(rows) + " by " + std::to_string(width), rows + width};
    for (int32_t row = 0; row < rows; ++row) {
      std::vector<int32_t> columns(10);
      for (int32_t& column : columns) column = static_cast<int32_t>(row + random() % width);
      pattern.add_row(columns);
    }
    for (const int threads : {1, 7}) {
      set_thread_count(threads);
      check_transpose(pattern, DType::float64, Device());
    }
    const WideOffsets wide;
    check_transpose(pattern, DType::float64, Device());
  }
  set_thread_count(0);
}

using Rows = std::vector<std::vector<int32_t>>;

/// Short rows, empty ones, and one that meets the first 3000.
Rows symmetric_rows(int32_t count) {
  std::minstd_rand random(1);
  Rows rows(count);
  const auto join = [&](int32_t i, int32_t j) {
    if (i % 50 == 49 || j % 50 == 49 || j >= count) return;
    rows[i].push_back(j);
    rows[j].push_back(i);
  };
  for (int32_t i = 0; i < count; ++i) {
    for (auto n = random() % 16; n > 0; --n) join(i, i + static_cast<int32_t>(random() % 60));
    if (i < 3000) join(i, 1000);
  }
  return rows;
}

HostPattern pattern_of(const Rows& rows) {
  HostPattern pattern{.name = "mirrored", .cols = std::ssize(rows)};
  for (const auto& row : rows) pattern.add_row(row);
  return pattern;
}

TEST_P(Transposes, OneOfEachKindOfSymmetricRow) {
  const HostPattern pattern = pattern_of(symmetric_rows(4750));
  ASSERT_GT(pattern.nnz(), 1 << 16);
  const Numbers values = fractions(pattern.nnz(), 1);
  EXPECT_TRUE(is_csr_of(transpose(to_matrix(pattern, values, DType::float64, device())),
                        entry_map(pattern, values, Op::transpose)));
}

TEST_P(Transposes, LargeSymmetricPatterns) {
  const HostPattern pattern = pattern_of(symmetric_rows(6000));
  for (const DType dtype : {DType::boolean, DType::float64, DType::complex128}) {
    check_transpose(pattern, dtype, device());
  }
  const Numbers values = whole_numbers(pattern.nnz(), DType::float64, 1);
  const Numbers x = whole_numbers(pattern.cols, DType::float64, 2);
  EXPECT_TRUE(holds(matmul(to_matrix(pattern, values, DType::float64, device()).T(),
                           to_array(x, DType::float64, device())),
                    reference_product(pattern, values, Op::transpose, x)));
}

TEST_P(Transposes, LargePatternsOneEntryFromSymmetry) {
  // The mirror would be in an empty row, the last of them, or before, amid or after a row's
  // entries.
  for (const auto& [i, j] : {std::pair{3, 49}, {0, 5999}, {0, 5000}, {1049, 1000}, {5998, 0}}) {
    Rows rows = symmetric_rows(6000);
    rows[i].push_back(j);
    check_transpose(pattern_of(rows), DType::float64, device());
  }
  // Here only some tiles are tried at first, and this entry's is not among them.
  Rows rows = symmetric_rows(45'000);
  rows[200].push_back(30'000);
  check_transpose(pattern_of(rows), DType::float64, device());
}

TEST_P(Transposes, EveryWidthOfValuesAndOffsets) {
  for (const DType dtype : {DType::boolean, DType::float32, DType::complex128}) {
    check_transpose(pattern_named("power law"), dtype, device());
  }
  const WideOffsets wide;
  check_transpose(pattern_named("power law"), DType::float64, device());
}

TEST_P(Transposes, ViewsAndStorageOrders) {
  const HostPattern& pattern = pattern_named("power law");
  const Numbers values = whole_numbers(pattern.nnz(), DType::complex128, 1);
  const SparseMatrix a = to_matrix(pattern, values, DType::complex128, device());
  EXPECT_TRUE(
      is_csr_of(transpose(a, {.conjugate = true}), entry_map(pattern, values, Op::adjoint)));
  EXPECT_TRUE(is_csr_of(to_csr(a.H()), entry_map(pattern, values, Op::adjoint)));
  EXPECT_TRUE(is_csr_of(transpose(a.H(), {.conjugate = true}), entry_map(pattern, values)));
  EXPECT_NE(transpose(a.T()).values().value().data(), a.values().value().data());
  EXPECT_TRUE(is_csr_of(to_csc(a).T(), entry_map(pattern, values, Op::transpose)));
  EXPECT_EQ(to_csr(a).values().value().data(), a.values().value().data());
}

/// Each entry kept, moved right or dropped, by turns that fall unevenly on the rows.
HostPattern disturbed(const HostPattern& pattern) {
  HostPattern other{.name = "other", .cols = pattern.cols};
  for (int64_t row = 0; row < pattern.rows(); ++row) {
    std::vector<int32_t> columns;
    for (int64_t p = pattern.offsets[row]; p < pattern.offsets[row + 1]; ++p) {
      if (p % 7 < 5 && row % 5 != 4) {
        columns.push_back(static_cast<int32_t>((pattern.columns[p] + p % 3 / 2) % pattern.cols));
      }
    }
    if (row % 11 == 3 && pattern.cols > 0) columns.push_back(0);
    other.add_row(columns);
  }
  return other;
}

EntryMap products_by_entry(const EntryMap& left, const EntryMap& right) {
  EntryMap products;
  for (const auto& [position, value] : left) {
    if (right.contains(position)) products[position] = value * right.at(position);
  }
  return products;
}

/// The sum, and the product by entry.
void check_merges(const HostPattern& left, const HostPattern& right, DType dtype, Device device) {
  SCOPED_TRACE(testing::Message() << left.name << " and " << right.name << ", " << dtype);
  const Numbers u = whole_numbers(left.nnz(), dtype, 1);
  const Numbers v = whole_numbers(right.nnz(), dtype, 2);
  const EntryMap lefts = entry_map(left, u);
  const EntryMap rights = entry_map(right, v);
  EntryMap sums;
  for (const auto& [position, value] : lefts) sums[position] += 2.0 * value;
  for (const auto& [position, value] : rights) sums[position] -= value;
  const SparseMatrix a = to_matrix(left, u, dtype, device);
  const SparseMatrix b = to_matrix(right, v, dtype, device);
  EXPECT_TRUE(is_csr_of(add(a, b, {.alpha = 2, .beta = -1}), sums));
  EXPECT_TRUE(is_csr_of(multiply(a, b), products_by_entry(lefts, rights)));
}

// The CPU halves even these, so its cut falls between mirrors, at a row's end and at the last
// entry.
TEST_P(Sums, EveryPairOfTwoByTwoPatterns) {
  const std::vector<std::vector<int32_t>> rows = {{}, {0}, {1}, {0, 1}};
  std::vector<HostPattern> patterns;
  for (size_t n = 0; n < 16; ++n) {
    patterns.push_back({std::to_string(n), 2});
    patterns.back().add_row(rows[n / 4]);
    patterns.back().add_row(rows[n % 4]);
  }
  for (const HostPattern& left : patterns) {
    for (const HostPattern& right : patterns) check_merges(left, right, DType::float64, device());
  }
}

TEST_P(Sums, AwkwardPatterns) {
  for (const HostPattern& pattern : awkward_patterns()) {
    check_merges(pattern, pattern, DType::float64, device());
    check_merges(pattern, disturbed(pattern), DType::float64, device());
    check_merges(disturbed(pattern), pattern, DType::float64, device());
  }
}

TEST_P(Sums, LargePatterns) {
  for (const char* name : {"giant row", "million empty rows", "large stencil", "large power law"}) {
    check_merges(pattern_named(name), disturbed(pattern_named(name)), DType::float64, device());
  }
}

TEST_P(Sums, OtherTypesAndOffsets) {
  const HostPattern& pattern = pattern_named("power law");
  for (const DType dtype : {DType::int32, DType::complex128}) {
    check_merges(pattern, disturbed(pattern), dtype, device());
  }

  const SparseMatrix narrow = to_matrix({"narrow", 2, {0, 1}, {0}}, device());
  const WideOffsets wide;
  const SparseMatrix sum = add(narrow, to_matrix({"wide", 2, {0, 2}, {0, 1}}, device()));
  EXPECT_EQ(sum.dtype(), DType::int64);
  EXPECT_TRUE(is_csr_of(sum, {{{0, 0}, 2}, {{0, 1}, 1}}));
}

TEST_P(Sums, KeepStoredZerosAndPassLoneEntriesThrough) {
  const SparseMatrix a =
      to_matrix({"diagonal", 2, {0, 1, 2}, {0, 1}}, {0, 3}, DType::float64, device());
  const SparseMatrix difference = add(a, a, {.beta = -1});
  EXPECT_TRUE(is_csr_of(difference, {{{0, 0}, 0}, {{1, 1}, 0}}));
  EXPECT_EQ(difference.indices().data(), a.indices().data());

  const SparseMatrix b = to_matrix({"corner", 2, {0, 1, 1}, {1}}, {5}, DType::float64, device());
  EXPECT_TRUE(
      is_csr_of(add(a, b, {.beta = INFINITY}), {{{0, 0}, 0}, {{0, 1}, INFINITY}, {{1, 1}, 3}}));
  EXPECT_TRUE(is_csr_of(add(b, b.T()), {{{0, 1}, 5}, {{1, 0}, 5}}));
  EXPECT_TRUE(is_csr_of(add(a.T(), b.T()).T(), {{{0, 0}, 0}, {{0, 1}, 5}, {{1, 1}, 3}}));
  const SparseMatrix none = to_matrix({"none", 2, {0, 0, 0}}, {}, DType::float64, device());
  EXPECT_TRUE(is_csr_of(add(none, b, {.beta = 2}), {{{0, 1}, 10}}));
}

TEST_P(Sums, OutTakesValuesAlone) {
  const SparseMatrix a =
      to_matrix({"diagonal", 2, {0, 1, 2}, {0, 1}}, {1, 2}, DType::float64, device());
  const SparseMatrix b = to_matrix({"corner", 2, {0, 1, 1}, {0}}, {5}, DType::float64, device());
  add(a, a, {.beta = 0.5, .out = a});
  add(b, a, {.out = a});
  EXPECT_TRUE(is_csr_of(a, {{{0, 0}, 6.5}, {{1, 1}, 3}}));
  EXPECT_ERROR(add(a, b, {.out = b}), value, "add: ", "another pattern");
  EXPECT_ERROR(add(a, b, {.out = a.astype(DType::float32)}), type, "float32");
  EXPECT_ERROR(add(a, to_matrix(pattern_named("band"), device())), value, "2 x 2", "300 x 300");
  EXPECT_TRUE(is_csr_of(b, {{{0, 0}, 5}}));
}

TEST_P(Sums, ProductsByEntryKeepTheIntersection) {
  const HostPattern& left = pattern_named("power law");
  const HostPattern right = disturbed(left);
  const Numbers u = whole_numbers(left.nnz(), DType::float64, 1);
  const Numbers v = whole_numbers(right.nnz(), DType::float64, 2);
  const EntryMap expected = products_by_entry(entry_map(left, u), entry_map(right, v));
  const SparseMatrix a = to_matrix(left, u, DType::float64, device());
  const SparseMatrix b = to_matrix(right, v, DType::float64, device());
  EXPECT_TRUE(is_csr_of(multiply(a, to_csc(b)), expected));
  const SparseMatrix out = to_csc(multiply(b, b.with_values({}))).copy();
  EXPECT_ERROR(multiply(a, b, {.out = out}), value, "another pattern");
  const SparseMatrix fitting = to_csc(multiply(a.with_values({}), b));
  EXPECT_TRUE(is_csr_of(to_csr(multiply(b, a, {.out = fitting})), expected));
  EXPECT_ERROR(multiply(a, a.T()), value, "multiply", "differ");
}

}  // namespace
}  // namespace sparsum::test
