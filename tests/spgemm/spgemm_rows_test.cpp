// Sparse times sparse on patterns that reach every way of computing a row.
#include <fstream>
#include <sstream>

#include "core/handles.hpp"
#include "spgemm/spgemm_support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(SpgemmRows, test_devices());

constexpr int32_t widest = std::numeric_limits<int32_t>::max();
constexpr int64_t least_limit = 1 << 16;

/// A row of A with `picks` entries, which meet rows of B with `length` entries each. Those lie
/// within `span` columns, but for an outlier in B's last column.
struct RowKind {
  int32_t picks;
  int32_t length;
  int32_t span;
  bool outlier = false;
};

/// Each kind gets `copies` rows of A, which differ in their first entries, and then an empty one.
std::pair<HostPattern, HostPattern> factors_with(const std::vector<RowKind>& kinds, int32_t cols,
                                                 int32_t copies = 1) {
  std::minstd_rand random(1);
  const auto below = [&](int64_t bound) { return static_cast<int32_t>(random() % bound); };
  HostPattern a{.name = "A"};
  HostPattern b{.name = "B", .cols = cols};
  for (const RowKind& kind : kinds) {
    const int32_t span = std::min(kind.span, cols);
    const int32_t low = below(int64_t{cols} - span + 1);
    std::vector<int32_t> picked;
    for (int32_t pick = 0; pick < kind.picks; ++pick) {
      std::vector<int32_t> columns(kind.length);
      for (int32_t& column : columns) column = low + below(span);
      if (kind.outlier && pick == kind.picks / 2) columns.push_back(cols - 1);
      picked.push_back(static_cast<int32_t>(b.rows()));
      b.add_row(columns);
    }
    for (int32_t copy = 0; copy < copies; ++copy) {
      a.add_row({picked.begin() + copy % kind.picks / 2, picked.end()});
    }
    a.add_row({});
  }
  a.cols = b.rows();
  return {a, b};
}

void check_factors(const std::pair<HostPattern, HostPattern>& patterns, Device device,
                   DType dtype = DType::float64) {
  const HostMatrix a = with_values(patterns.first, dtype, 1);
  const HostMatrix b = with_values(patterns.second, dtype, 2);
  const HostMatrix c = reference_product(a, b, dtype);
  const SparseMatrix left = on_device(a, device, dtype);
  const SparseMatrix right = on_device(b, device, dtype);
  as_small_and_as_large(device, [&] { check_product(left, right, c); });
  SCOPED_TRACE("under the least limit");
  check_product(left, right, c, least_limit);
}

const std::vector<RowKind> one_of_each = {{1, 1, 1},
                                          {2, 2, 4},
                                          {3, 5, 12},
                                          {1, 90, widest},
                                          {7, 7, 40},
                                          {6, 5, widest},
                                          {27, 27, 125},
                                          {20, 10, widest},
                                          {9, 20, 64, true},
                                          {40, 30, widest},
                                          {6, 500, 3000},
                                          {30, 60, 900, true},
                                          {8, 600, widest},
                                          {2, 6000, widest},
                                          {2, 6000, 300'000},
                                          {1500, 0, 1},
                                          {1500, 1, 50},
                                          {1500, 1, widest},
                                          {3, 2000, 9000, true},
                                          {150, 30, 40}};

TEST_P(SpgemmRows, OneOfEachKind) {
  const auto [left, right] = factors_with(one_of_each, widest);
  const HostMatrix a = with_values(left);
  const HostMatrix b = with_values(right);
  as_small_and_as_large(device(), [&] {
    EXPECT_TRUE(is_exactly(matmul(on_device(a, device()), on_device(b, device())),
                           reference_product(a, b, DType::float64)));
  });
}

/// Rows at the limits of the tables: in their lengths, their counts of columns and their steps.
TEST_P(SpgemmRows, OneOfEachKindOfWideRowTimesThinOnes) {
  std::vector<RowKind> kinds = {{27, 1, 8}, {81, 7, 33}, {1100, 1, 5}, {200, 0, 1}, {12, 40, 50}};
  for (const int32_t span : {63, 64, 65, 96, 97, 128, 129}) kinds.push_back({250, 3, span});
  const auto [left, right] = factors_with(kinds, 3000);
  const HostMatrix a = with_values(left);
  const HostMatrix b = with_values(right);
  as_small_and_as_large(device(), [&] {
    check_product(on_device(a, device()), on_device(b, device()),
                  reference_product(a, b, DType::float64));
  });
}

/// The limit leaves a plan room to list its products, but not to sort them all at once.
TEST_P(SpgemmRows, LargePlanListsItsProductsInBatches) {
  const HostMatrix a = with_values(scattered(900, 900, 90, 1));
  const SparseMatrix matrix = on_device(a, device());
  const SpgemmPlan plan(matrix, matrix, {.memory_limit = 30 << 20});
  EXPECT_TRUE(is_exactly(plan(matrix, matrix), reference_product(a, a, DType::float64)));
  if (device().kind() != DeviceKind::cpu) {
    EXPECT_GT(plan.bytes(), 6 << 20);
  }
}

/// Runs of rows that have the columns of the row before, or those plus one, but for a flaw now
/// and then in one entry.
HostPattern runs_of_rows(int32_t rows, int32_t length, int32_t stride, unsigned seed) {
  std::minstd_rand random(seed);
  HostPattern pattern{.name = "runs", .cols = rows + (length + 1) * stride};
  std::vector<int32_t> row(length);
  for (int32_t i = 0; i < length; ++i) row[i] = i * stride + static_cast<int32_t>(random() % 2);
  for (int32_t r = 0; r < rows; ++r) {
    for (int32_t& column : row) column += r > rows / 2 && r % 3 == 0 ? 0 : 1;
    std::vector<int32_t> flawed = row;
    if (random() % (8 * length) == 0) ++flawed[random() % length];
    if (random() % (16 * length) == 0) flawed.clear();
    pattern.add_row(flawed);
  }
  return pattern;
}

std::pair<HostPattern, HostPattern> repeating_factors(int32_t rows, int32_t length,
                                                      int32_t stride) {
  const HostPattern a = runs_of_rows(rows, length, 3, 1);
  return {a, runs_of_rows(static_cast<int32_t>(a.cols), length, stride, 2)};
}

TEST_P(SpgemmRows, OneOfEachKindOfRepeat) {
  const AsLarge large;
  for (const int32_t length : {2, 18}) {
    const auto [left, right] = repeating_factors(70, length, 4);
    const HostMatrix a = with_values(left);
    const HostMatrix b = with_values(right);
    EXPECT_TRUE(is_exactly(matmul(on_device(a, device()), on_device(b, device())),
                           reference_product(a, b, DType::float64)));
  }
}

TEST_P(SpgemmRows, LargeRunsOfRepeatedRows) {
  for (const int32_t stride : {3, 100'000}) {
    for (const int32_t length : {1, 3, 10, 20}) {
      check_factors(repeating_factors(sized(2500, 70), length, stride), device());
    }
    check_factors(repeating_factors(sized(100, 40), 70, stride), device());
    check_factors(repeating_factors(30, 70, stride), device());  // B has many more rows than A.
  }
}

TEST_P(SpgemmRows, LargePlansOfEachKind) {
  check_factors(factors_with(one_of_each, widest), device());
  // A sorted row that leaves lanes idle, which must not write into the next.
  check_factors(factors_with({{9, 1, 33'000}, {33, 1, 33'000}}, 33'000), device());
}

TEST_P(SpgemmRows, LargeRunsOfEachKindInOtherTypes) {
  check_factors(factors_with(one_of_each, 40'000, sized(12, 2)), device(), DType::float32);
  const WideOffsets wide;
  check_factors(factors_with(one_of_each, widest, sized(3, 1)), device(), DType::complex128);
}

TEST_P(SpgemmRows, LargeGridOfKinds) {
  std::vector<RowKind> kinds;
  for (const int32_t picks : {1, 3, 10, 33, 130, 1100, 20'000}) {
    for (const int32_t length : {0, 1, 4, 31, 260, 3000, 40'000}) {
      if (picks * length > sized(130'000, 3500)) continue;
      kinds.push_back({picks, length, 2 * length + 1});
      kinds.push_back({picks, length, 4 * length + 50, true});
      kinds.push_back({picks, length, 8 * picks * length + 1});
      kinds.push_back({picks, length, widest});
    }
  }
  for (const int32_t cols : {60'000, 5'000'000, widest}) {
    SCOPED_TRACE(cols);
    check_factors(factors_with(kinds, cols), device());
  }
}

/// Tables and windows come in powers of two.
TEST_P(SpgemmRows, LargeRowsAroundPowersOfTwo) {
  for (const int32_t stride : {1, 1 << 15}) {
    HostPattern a{.name = "A"};
    HostPattern b{.name = "B", .cols = widest};
    for (int32_t power = 2; power <= 1 << 15; power *= 2) {
      for (const int32_t length : {power - 1, power, power + 1}) {
        const auto k = static_cast<int32_t>(b.rows());
        std::array<std::vector<int32_t>, 2> halves;
        for (int32_t i = 0; i < length; ++i) halves.at(i % 2).push_back(i * stride);
        for (const auto& half : {halves[0], halves[1], halves[0]}) b.add_row(half);
        a.add_row({k, k + 1});
        a.add_row({k, k + 1, k + 2});
      }
    }
    a.cols = b.rows();
    check_factors({a, b}, device());
  }
}

TEST_P(SpgemmRows, LargeGiantRows) {
  check_factors(
      factors_with(
          {{4, sized(200'000, 8000), 1'000'000}, {2, 3, 9}, {3, sized(100'000, 4000), widest}},
          widest),
      device());
}

TEST_P(SpgemmRows, LargeRunsOfEmptyRows) {
  const HostPattern& tall = pattern_named("million empty rows");
  check_factors({tall, scattered(10, 3000, 500, 1)}, device());
  check_factors({scattered(3, static_cast<int32_t>(tall.rows()), sized(600'000, 3000), 2), tall},
                device());
}

/// A · Aᵀ and Aᵀ · A, for those whose scalar products are more than `least` and at most `most`.
void check_with_transposes(const std::vector<HostPattern>& patterns, int64_t least, int64_t most,
                           Device device) {
  for (const HostPattern& pattern : patterns) {
    const HostMatrix a = with_values(pattern);
    const HostMatrix t = view(a, Op::transpose);
    const SparseMatrix matrix = on_device(a, device);
    for (const bool transpose_first : {false, true}) {
      const HostMatrix& right = transpose_first ? a : t;
      int64_t products = 0;
      for (int64_t k = 0; k < right.pattern.rows(); ++k) {
        const int64_t length = right.pattern.offsets[k + 1] - right.pattern.offsets[k];
        products += length * length;
      }
      if (products <= least || products > most) continue;
      SCOPED_TRACE(pattern.name + (transpose_first ? ", transpose first" : ""));
      const SparseMatrix left = transpose_first ? matrix.T() : matrix;
      const HostMatrix c = reference_product(transpose_first ? t : a, right, DType::float64);
      as_small_and_as_large(device, [&] { check_product(left, left.T(), c); });
    }
  }
}

TEST_P(SpgemmRows, AwkwardPatternsTimesTheirTransposes) {
  check_with_transposes(awkward_patterns(), -1, 90'000, device());
}

TEST_P(SpgemmRows, LargePatternsTimesTheirTransposes) {
  check_with_transposes(awkward_patterns(), 90'000, sized(5'000'000, 400'000), device());
  check_with_transposes(large_patterns(), -1, sized(2'500'000, 500'000), device());
}

TEST_P(SpgemmRows, LargeSquaresOfTheCollection) {
  const auto folder = data_folder();
  SKIP_WITHOUT(folder, "the test data that SPARSUM_DATA names");
  // An OpenCL device that is no GPU is too slow for the largest.
  const bool is_fast =
      device().kind() != DeviceKind::opencl || unwrap(device()).info().gpu_rank > 0;
  std::ifstream table(*folder / "expected.tsv");
  int squared = 0;
  for (std::string line; std::getline(table, line);) {
    std::string file;
    std::string skipped;
    int64_t nnz = 0;
    std::istringstream fields(line);
    if (!(fields >> file >> skipped >> skipped >> skipped >> skipped >> nnz)) continue;
    if (!file.starts_with("matrices/") && !file.starts_with("graphs/")) continue;
    if (nnz > sized(is_fast ? INT32_MAX : 600'000, 30'000)) continue;
    SCOPED_TRACE(file);
    const SparseMatrix a = read(*folder / file).with_values(std::nullopt).to(device());
    EXPECT_EQ(SpgemmPlan::count(a, a), nnz);
    if (nnz < 10'000'000) {
      EXPECT_EQ(matmul(a, a, {.dtype = DType::float64}).nnz(), nnz);
    }
    ++squared;
  }
  EXPECT_GT(squared, sized(15, 5));
}

}  // namespace
}  // namespace sparsum::test
