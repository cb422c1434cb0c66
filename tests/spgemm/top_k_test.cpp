// Products that keep each row's best entries, held to a choice from the whole product.
#include <cmath>
#include <numeric>

#include "spgemm/spgemm_support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(TopK, test_devices());

constexpr double infinity = std::numeric_limits<double>::infinity();

using Allowed = std::function<bool(int64_t, int32_t)>;

HostMatrix on_host(const SparseMatrix& a) {
  return {{"", a.cols(), a.offsets().to_vector<int64_t>(), a.indices().to_vector<int32_t>()},
          to_numbers(a.values().value())};
}

HostMatrix best_of(const HostMatrix& all, std::optional<int64_t> k, double least = -infinity,
                   const Allowed& allowed = {}) {
  const HostPattern& pattern = all.pattern;
  HostMatrix best{{.name = "best", .cols = pattern.cols}};
  for (int64_t row = 0; row < pattern.rows(); ++row) {
    std::vector<int64_t> entries;
    for (int64_t p = pattern.offsets[row]; p < pattern.offsets[row + 1]; ++p) {
      if (all.values[p].real() >= least && (!allowed || allowed(row, pattern.columns[p]))) {
        entries.push_back(p);
      }
    }
    std::ranges::stable_sort(entries, std::greater(),
                             [&](int64_t p) { return all.values[p].real(); });
    entries.resize(std::min(std::ssize(entries), k.value_or(INT64_MAX)));
    std::ranges::sort(entries);
    for (const int64_t p : entries) {
      best.pattern.columns.push_back(pattern.columns[p]);
      best.values.push_back(all.values[p]);
    }
    best.pattern.offsets.push_back(best.pattern.nnz());
  }
  return best;
}

struct Case {
  Case(const HostPattern& left, const HostPattern& right, Device device,
       DType dtype = DType::float32)
      : host_a(with_values(left, dtype, 1)),
        host_b(with_values(right, dtype, 2)),
        whole(reference_product(host_a, host_b, dtype)),
        a(on_device(host_a, device, dtype)),
        b(on_device(host_b, device, dtype)) {
    // The reference counts where bools only saturate.
    whole.values = to_numbers(to_array(whole.values, dtype, Device()));
  }

  HostMatrix host_a;
  HostMatrix host_b;
  HostMatrix whole;
  SparseMatrix a;
  SparseMatrix b;
};

/// Rows that are summed in several windows, some with more entries in A than a warp has lanes.
Case dense_rows(Device device, DType dtype = DType::float32, int32_t rows = 12) {
  HostPattern right = scattered(60, 9000, 300, 2);
  for (const int32_t step : {1, 3, 7}) {
    std::vector<int32_t> busy;
    for (int32_t column = 500 * step; column < 9000; column += step) busy.push_back(column);
    right.add_row(busy);
  }
  return {scattered(rows, 63, 90, 1), right, device, dtype};
}

/// Rows that are chosen from panels.
Case sparse_rows(Device device, DType dtype = DType::float32, int32_t rows = 90) {
  return {scattered(rows, 50, 12, 3), scattered(50, 100'000, 30, 4), device, dtype};
}

TEST_P(TopK, OneOfEachKind) {
  for (const Case& c : {Case(scattered(3, 50, 70, 5), scattered(50, 2500, 200, 6), device()),
                        sparse_rows(device(), DType::float32, 4)}) {
    EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = 3}), best_of(c.whole, 3)));
  }
}

TEST_P(TopK, AnyCountAndThreshold) {
  using Count = std::optional<int64_t>;
  for (const Case& c : {dense_rows(device()), sparse_rows(device())}) {
    for (const Count k : std::vector<Count>{0, 1, 10, 33, 1024, 1025, INT64_MAX}) {
      EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = k}), best_of(c.whole, k))) << k.value();
    }
    for (const double least : {-0.25, 0.0, 0.5, 0.875, 1.5, infinity}) {
      for (const Count k : std::vector<Count>{{}, 5}) {
        EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = k, .threshold = least}),
                               best_of(c.whole, k, least)))
            << least;
      }
    }
  }
}

TEST_P(TopK, AwkwardPatterns) {
  for (const HostPattern& pattern : awkward_patterns()) {
    const Case c(pattern, scattered(static_cast<int32_t>(pattern.cols), 40, 5, 9), device());
    EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = 2}), best_of(c.whole, 2))) << pattern.name;
  }
}

/// Whole numbers tie often, and their sums cancel.
TEST_P(TopK, OtherTypes) {
  std::vector<DType> types = {DType::int64, DType::boolean};
  if (device() == Device() || is_thorough()) {
    types.insert(types.end(), {DType::int32, DType::uint32, DType::float64});
  }
  for (const DType dtype : types) {
    for (const Case& c : {dense_rows(device(), dtype), sparse_rows(device(), dtype)}) {
      EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = 40}), best_of(c.whole, 40))) << dtype;
      for (const double least : {-1e30, -0.5, 0.5, 1e30}) {
        EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = 900, .threshold = least}),
                               best_of(c.whole, 900, least)))
            << dtype << " from " << least;
      }
    }
  }
}

TEST_P(TopK, SemiringsAndAlpha) {
  std::vector<SparseMatmulOptions> all = {{.alpha = -0.3}, {.semiring = "min_plus"}};
  if (device() == Device() || is_thorough()) {
    for (const char* name : {"plus_pair", "max_first", "any_times", "or_gt"}) {
      all.push_back({.semiring = name});
    }
    all.push_back({.semiring = Semiring("plus", Operator("abs(x - y) * s", {{"s", 0.7}}))});
  }
  for (const Case& c : {dense_rows(device()), sparse_rows(device())}) {
    for (SparseMatmulOptions options : all) {
      const HostMatrix whole = on_host(matmul(c.a.to(Device()), c.b.to(Device()), options));
      options.top_k = 7;
      EXPECT_TRUE(is_exactly(matmul(c.a, c.b, options), best_of(whole, 7)));
    }
  }
}

TEST_P(TopK, MasksComeFirst) {
  for (const Case& c : {dense_rows(device()), sparse_rows(device())}) {
    // The mask holds the very entries that would win without it.
    const HostMatrix winners = best_of(c.whole, 20);
    const SparseMatrix sparse = on_device(winners, device(), DType::float32);
    const Numbers values = to_numbers(to_dense(sparse));
    const auto value = [&](int64_t row, int32_t column) {
      return values[row * sparse.cols() + column].real();
    };
    const auto check = [&](const Mask& mask, const Allowed& allowed) {
      EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.mask = mask, .top_k = 4, .threshold = -0.5}),
                             best_of(c.whole, 4, -0.5, allowed)));
    };
    check(Mask(sparse, {.complement = true}), [&](auto i, auto j) { return value(i, j) == 0; });
    check(Mask(as_view(winners, Op::transpose, device(), DType::float32),
               {.where = "x > 0.5", .complement = true}),
          [&](auto i, auto j) { return value(i, j) <= 0.5; });
    check(Mask(sparse, {.where = "i % 2 == j % 2"}),
          [&](auto i, auto j) { return value(i, j) != 0 && i % 2 == j % 2; });
    check(Mask(to_dense(sparse), {.where = "x == 0 && j > 9 * i"}),
          [&](auto i, auto j) { return value(i, j) == 0 && j > 9 * i; });
  }
}

TEST_P(TopK, ViewsAndWideOffsets) {
  for (const Case& c : {dense_rows(device()), sparse_rows(device())}) {
    const SparseMatrix a = as_view(c.host_a, Op::transpose, device(), DType::float32);
    const SparseMatrix b = as_view(c.host_b, Op::transpose, device(), DType::float32);
    EXPECT_TRUE(is_exactly(matmul(a, b, {.top_k = 6}), best_of(c.whole, 6)));
    const WideOffsets wide;
    const SparseMatrix best =
        matmul(on_device(c.host_a, device(), DType::float32), c.b, {.top_k = 6});
    EXPECT_EQ(best.offsets().dtype(), DType::int64);
    EXPECT_TRUE(is_exactly(best, best_of(c.whole, 6)));
  }
}

TEST_P(TopK, NanIsDroppedAndZerosTie) {
  for (const int64_t cols : {7, 1'000'000}) {
    const HostMatrix a{{"", 1, {0, 1}, {0}}, {1}};
    const HostMatrix b{{"", cols, {0, 7}, {0, 1, 2, 3, 4, 5, 6}},
                       {NAN, -infinity, -0.0, NAN, 0, infinity, -1}};
    const auto columns = [&](const SparseMatmulOptions& options) {
      return matmul(on_device(a, device(), DType::float32), on_device(b, device(), DType::float32),
                    options)
          .indices()
          .to_vector<int32_t>();
    };
    EXPECT_THAT(columns({.top_k = 7}), testing::ElementsAre(1, 2, 4, 5, 6));
    EXPECT_THAT(columns({.top_k = 2}), testing::ElementsAre(2, 5));
    EXPECT_THAT(columns({.threshold = 0}), testing::ElementsAre(2, 4, 5));
    EXPECT_THAT(columns({.alpha = -1, .top_k = 3}), testing::ElementsAre(1, 2, 6));
  }
}

TEST_P(TopK, ObeysTheLeastLimitThatItAccepts) {
  for (const Case& c :
       {dense_rows(device(), DType::float32, 40), sparse_rows(device(), DType::float32, 900)}) {
    const SparseMatrix mask = on_device(best_of(c.whole, 50), device(), DType::float32);
    for (SparseMatmulOptions options : std::vector<SparseMatmulOptions>{
             {.top_k = 1000}, {.threshold = 0}, {.mask = mask, .top_k = 3}}) {
      const HostMatrix expected = best_of(c.whole, options.top_k, options.top_k ? -infinity : 0);
      std::optional<SparseMatrix> best;
      int64_t peak = 0;
      const auto multiply = [&] {
        peak = peak_of(device(), [&] { best = matmul(c.a, c.b, options); });
      };
      options.memory_limit = 0;
      while (const int64_t asked = bytes_asked_by(multiply)) {
        ASSERT_GT(asked, options.memory_limit);
        options.memory_limit = asked;
      }
      EXPECT_TRUE(is_exactly(best.value(), expected));
      EXPECT_LE(peak - pooled_bytes(best.value()), options.memory_limit);
    }
  }
}

TEST_P(TopK, Refusals) {
  const SparseMatrix a = all_ones(2, 2, device());
  EXPECT_ERROR(matmul(a, a, {.top_k = -1}), value, "matmul", "top_k", "-1");
  EXPECT_ERROR(matmul(a, a, {.threshold = NAN}), value, "matmul", "NaN");
  EXPECT_ERROR(matmul(a, a, {.threshold = Number(1, 1)}), type, "threshold is complex");
  EXPECT_ERROR(matmul(a, a, {.dtype = DType::complex64, .top_k = 1}), type, "order", "complex64");
  EXPECT_ERROR(matmul(a, a, {.beta = 1, .out = a, .top_k = 1}), value, "no out");
  EXPECT_ERROR(matmul(a, a, {.mask = all_ones(2, 3, device()), .top_k = 1}), value, "the mask");
  EXPECT_ERROR(SpgemmPlan(a, a)(a, a, {.top_k = 1}), value, "SpgemmPlan", "top_k");
  EXPECT_ERROR(SpgemmPlan(a, a)(a, a, {.threshold = 1}), value, "SpgemmPlan", "threshold");
}

/// The whole product would have 500 million entries.
TEST_P(TopK, LargeTiesGoToTheLowerColumn) {
  const int32_t rows = sized(60'000, 12'000);
  HostPattern pattern{.name = "copies", .cols = 5};
  HostMatrix expected{{.name = "best", .cols = rows}};
  for (int32_t row = 0; row < rows; ++row) {
    const bool is_empty = row % 6 == 5;
    pattern.add_row(is_empty ? std::vector<int32_t>{} : std::vector{row % 6});
    std::vector<int32_t> first_copies(is_empty ? 0 : 10);
    for (int32_t i = 0; i < std::ssize(first_copies); ++i) first_copies[i] = 6 * i + row % 6;
    expected.pattern.add_row(first_copies);
  }
  expected.values.assign(expected.pattern.nnz(), 1);
  const SparseMatrix a = on_device(with_ones(pattern), device(), DType::float32);
  // A GPU that is only a CPU takes a sample of the rows.
  const bool samples = device() != Device() && !is_thorough();
  const ExtractOptions some{.rows = IndexRange{.step = samples ? 499 : 1}};
  const SparseMatrix left = extract(a, some);
  std::optional<SparseMatrix> best;
  EXPECT_LT(peak_of(device(), [&] { best = matmul(left, a.T(), {.top_k = 10}); }), 32 << 20);
  EXPECT_TRUE(is_exactly(best.value(), on_host(extract(on_device(expected, Device()), some))));
}

TEST_P(TopK, LargeRowsOfA) {
  const Case c(scattered(sized(5, 2), 20'000, sized(60'000, 10'000), 7),
               scattered(20'000, 20'000, sized(40, 4), 8), device());
  EXPECT_TRUE(is_exactly(matmul(c.a, c.b, {.top_k = 10}), best_of(c.whole, 10)));
}

}  // namespace
}  // namespace sparsum::test
