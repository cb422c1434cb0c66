// The drop-in's work on a caller's arrays, on any GPU device. Each case counts from 1.
#include <numeric>
#include <random>

#include "engine/dense_products.hpp"
#include "engine/multiplier.hpp"
#include "engine/product.hpp"
#include "engine/small_sum.hpp"
#include "engine/triangular.hpp"
#include "ops/primitives/copy.hpp"
#include "support/reference.hpp"

namespace sparsum::dropin {
namespace {

using Indices = std::vector<int32_t>;
using Reals = std::vector<float>;

class Engine : public test::OnDevice {
 protected:
  template <class T>
  static Buffer put(const std::vector<T>& items) {
    return unwrap(array(items)).buffer;
  }

  template <class T>
  static std::vector<T> get(const Buffer& buffer, int64_t count) {
    return wrap(Dense::vector(buffer, count, dtype_of<T>())).template to_vector<T>();
  }

  /// [2 0 5; 0 0 0; 0 8 0], whose first row is unsorted and has a repeat.
  static Foreign untidy() {
    return {3,
            3,
            4,
            put<int32_t>({1, 4, 4, 5}),
            put<int32_t>({3, 1, 3, 2}),
            put<float>({1, 2, 4, 8}),
            DType::float32,
            1};
  }

  static Foreign room(int64_t nnz) {
    return {3, 3, nnz, put(Indices(4)), put(Indices(nnz)), put(Reals(nnz, 1)), DType::float32, 1};
  }

  /// Long rows and long runs of empty ones, which cross the tiles. The last `turn` entries go
  /// first.
  static void check_coo(int32_t turn) {
    const Indices lengths = {0, 3, 5000, 0, 1, 1759, 2};
    Indices rows;
    Reals expected(9000);
    for (int32_t n = 0; n < 12; ++n) {
      const int32_t row = n < 7 ? n : 3000 + n * n * 30;
      rows.insert(rows.end(), lengths[n % 7], row + 1);
      expected[row] = 3.0F * static_cast<float>(lengths[n % 7]);
    }
    std::ranges::rotate(rows, rows.end() - turn);
    const int64_t nnz = std::ssize(rows);
    for (const int64_t order : {9000, 20'000}) {  // With fewer rows than entries, and with more.
      expected.resize(order);
      const Foreign a{order,          1, nnz, put(rows), put(Indices(nnz, 1)), put(Reals(nnz, 1)),
                      DType::float32, 1, true};
      const SpmvVectors v{Scaling::of({}, {}, a.dtype), put<float>({3}), put(Reals(order, NAN))};
      Multiplier(a, false, false).run(a.values, false, v);
      EXPECT_EQ(get<float>(v.y, order), expected) << turn;
    }
  }

  static auto arrays_of(const Foreign& a) {
    return std::tuple(get<int32_t>(a.starts, a.rows + 1), get<int32_t>(a.columns, a.nnz),
                      get<float>(a.values, a.nnz));
  }
};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Engine);
INSTANTIATE_TEST_SUITE_P(, Engine, testing::ValuesIn(test::test_gpus()), test::device_label);

TEST_P(Engine, SolvesWithATriangleAndTakesNewValues) {
  // The transpose of the upper triangle is [1 0 0; 0 1 0; 5 0 1], if its diagonal is a unit one.
  TriangularSolver unit(untidy(), {false, true, true, false});
  const Dense x = unwrap(array<float>({1, 2, 8}));
  unit.solve(Expr::scalar(2).as(DType::float32), x, x);
  EXPECT_EQ(get<float>(x.buffer, 3), (Reals{2, 4, 6}));
  unit.take_values(put<float>({1, 0, 1, 0}));
  unit.solve({}, x, x);
  EXPECT_EQ(get<float>(x.buffer, 3), (Reals{2, 4, 2}));

  TriangularSolver lower(untidy(), {true, false, false, false});
  lower.take_diagonal(put<float>({2, 4, 2}));
  lower.solve({}, x, x);
  EXPECT_EQ(get<float>(x.buffer, 3), (Reals{1, 1, -3}));
}

TEST_P(Engine, SpmvWithScalarsOnTheDevice) {
  Foreign a = untidy();
  const auto product = [&](bool transposes, float beta) {
    const SpmvVectors v{Scaling::of({}, {}, a.dtype), put<float>({1, 10, 100}),
                        put(Reals(3, beta == 0 ? NAN : 1))};
    Multiplier(a, transposes, false).run(a.values, false, v, put<float>({2}), put<float>({beta}));
    return get<float>(v.y, 3);
  };
  for (int format = 0; format < 2; ++format) {
    EXPECT_EQ(product(false, 0), (Reals{1004, 0, 160}));
    EXPECT_EQ(product(true, 3), (Reals{7, 1603, 13}));
    a.is_coo = true;
    a.starts = put<int32_t>({1, 1, 1, 3});
  }
  a.starts = put<int32_t>({3, 3, 3, 1});
  EXPECT_EQ(product(false, 3), (Reals{163, 3, 1007}));
}

TEST_P(Engine, SpmvTakesCooWhoseRowsAreShuffled) {
  Foreign a{3,
            3,
            4,
            put<int32_t>({1, 3, 1, 1}),
            put<int32_t>({3, 2, 1, 3}),
            put<float>({1, 8, 2, 4}),
            DType::float32,
            1,
            true};
  const auto product = [&](bool transposes, bool repeats) {
    const SpmvVectors v{Scaling::of({}, {}, a.dtype), put<float>({1, 10, 100}), put(Reals(3, NAN))};
    Multiplier(a, transposes, repeats).run(a.values, false, v);
    return get<float>(v.y, 3);
  };
  for (const bool repeats : {false, true}) {
    EXPECT_EQ(product(false, repeats), (Reals{502, 0, 80}));
    EXPECT_EQ(product(true, repeats), (Reals{2, 800, 5}));
  }
  EXPECT_EQ(get<int32_t>(a.starts, 4), (Indices{1, 3, 1, 1}));
  a.starts = put<int32_t>({1, 1, 3, 4});
  EXPECT_ERROR(product(false, true), index, "a row is outside");
}

TEST_P(Engine, OneOfEachKindOfRowInCoo) { check_coo(0); }

TEST_P(Engine, SpmvNoticesOneFallInCooWhereverItLies) {
  for (const int32_t turn : {1, 3, 3840, 5003}) check_coo(turn);
}

/// The values of this transpose lie far enough apart to be kept.
TEST_P(Engine, AScatteredTransposeFollowsItsValues) {
  constexpr int32_t n = 300'000;
  Indices columns(n);
  std::iota(columns.begin(), columns.end(), 1);
  const Indices rows = columns;
  std::ranges::shuffle(columns, std::mt19937(1));
  const Foreign a{n, n, n, put(rows), put(columns), {}, DType::float32, 1, true};
  Multiplier multiplier(a, true, true);
  const SpmvVectors v{Scaling::of({}, {}, a.dtype), put(Reals(n, 2)), put(Reals(n))};
  Reals values(n, 1);
  for (const int32_t step : {1, 1000, n, n}) {
    Reals expected(n);
    for (int32_t p = 0; p < n; p += step) values[p] = static_cast<float>((p + step) % 7);
    for (int32_t p = 0; p < n; ++p) expected[columns[p] - 1] = 2 * values[p];
    multiplier.run(put(values), false, v);
    EXPECT_EQ(get<float>(v.y, n), expected);
  }
}

TEST_P(Engine, ProductsAndSumsAreCanonical) {
  const Foreign a = untidy();
  EXPECT_EQ(count_products(a, a), 5);
  const Foreign c = room(3);
  // The count of products decides whether the result or the operands are kept.
  for (const int64_t products : {5, 500}) {
    const Foreign given = untidy();
    const SparseProduct product(given, given, 1, products);
    fill(given.value_array(), 0);
    fill(c.value_array(), 1);
    product.store(c, 2, 3);
    EXPECT_EQ(arrays_of(c), std::tuple(Indices{1, 4, 4, 4}, Indices{1, 2, 3}, Reals{11, 83, 23}));
  }

  const Foreign d = room(4);
  store_offsets(d, sum(a, c, 1, -1, 1));
  store_entries(d, sum(a, c, 1, -1, 1));
  EXPECT_EQ(arrays_of(d),
            std::tuple(Indices{1, 4, 4, 5}, Indices{1, 2, 3, 2}, Reals{-9, -83, -18, 8}));

  const Foreign e = room(4);
  store_offsets(e, sum(d, d, 1, 2, 1));
  store_entries(e, sum(d, d, 1, 2, 1));
  EXPECT_EQ(arrays_of(e),
            std::tuple(Indices{1, 4, 4, 5}, Indices{1, 2, 3, 2}, Reals{-27, -249, -54, 24}));

  Foreign outside = a;
  outside.columns = put<int32_t>({3, 1, 3, 4});
  EXPECT_ERROR(SparseProduct(outside, a, 1, 5), index, "row 3");
}

TEST_P(Engine, OneOfEachKindOfSmallSum) {
  const test::HostPattern& pattern = test::pattern_named("power law");
  const int64_t order = std::min(pattern.rows(), pattern.cols);
  const SparseMatrix whole = to_matrix(
      pattern, test::whole_numbers(pattern.nnz(), DType::float32, 1), DType::float32, Device());
  const Array kept =
      sparsum::apply(Array::full({order}, 0, DType::int32), "i").astype(DType::int32);
  const SparseMatrix left = extract(whole, {kept, kept});
  const SparseMatrix right = sparsum::transpose(left);
  const auto foreign = [](const SparseMatrix& a, int base) -> Foreign {
    const auto from_base = [&](const Array& indices) {
      Indices items = indices.to_vector<int32_t>();
      for (int32_t& item : items) item += base;
      return put(items);
    };
    return {a.rows(),
            a.cols(),
            a.nnz(),
            from_base(a.offsets()),
            from_base(a.indices()),
            put(a.values()->to_vector<float>()),
            DType::float32,
            base};
  };
  const Foreign expected = foreign(add(left, right, {.alpha = 2, .beta = -3}), 1);
  const Foreign a = foreign(left, 1);
  const Foreign b = foreign(right, 0);
  const Foreign c{order,
                  order,
                  expected.nnz,
                  put(Indices(order + 1)),
                  put(Indices(expected.nnz)),
                  put(Reals(expected.nnz)),
                  DType::float32,
                  1};
  EXPECT_EQ(count_small_sum(a, b, c), expected.nnz);
  ASSERT_TRUE(write_small_sum(a, b, 2, -3, c));
  EXPECT_EQ(arrays_of(c), arrays_of(expected));

  const Foreign unsorted = untidy();
  const Foreign to = room(8);
  EXPECT_EQ(count_small_sum(unsorted, unsorted, to), std::nullopt);
  EXPECT_FALSE(write_small_sum(unsorted, unsorted, 1, 1, to));

  Indices all(9000);
  std::iota(all.begin(), all.end(), 0);
  const Foreign long_row{1, 9000, 9000, put(Indices{0, 9000}), put(all)};
  EXPECT_EQ(count_small_sum(long_row, long_row, {1, 9000, 0, put(Indices(2))}), std::nullopt);
}

TEST_P(Engine, DenseProductsTakeEitherOrder) {
  const Foreign a = untidy();
  const Dense x = unwrap(array<float>({1, 2, 3, 10, 20, 30}).reshape({2, 3})).transposed();
  const Array y = array<float>({1, 1, 1, 1, 1, 1}).reshape({3, 2});
  multiply_dense(a, x, unwrap(y), Scaling::of(2, 3, a.dtype));
  EXPECT_EQ(y.to_vector<float>(), (Reals{37, 343, 3, 3, 35, 323}));
  sample_product(x, x.transposed(), a, Scaling::of(1, 1, a.dtype));
  EXPECT_EQ(get<float>(a.values, 4), (Reals{304, 103, 307, 614}));
}

TEST_P(Engine, TransposesKeepRepeats) {
  const Foreign t = room(4);
  transpose_into(t, untidy());
  EXPECT_EQ(arrays_of(t), std::tuple(Indices{1, 2, 3, 5}, Indices{1, 3, 1, 1}, Reals{2, 8, 1, 4}));
}

/// Each entry has a twin, and yet the pattern must not be taken for symmetric.
TEST_P(Engine, LargeTransposesKeepRepeatsOnTheDiagonal) {
  constexpr int32_t nnz = 80'000;
  Indices offsets(nnz / 2 + 1);
  Indices columns(nnz);
  Reals values(nnz);
  for (int32_t p = 0; p < nnz; ++p) {
    offsets[p / 2 + 1] = p + 1;
    columns[p] = p / 2;
    values[p] = static_cast<float>(p);
  }
  const Foreign a{nnz / 2, nnz / 2, nnz, put(offsets), put(columns), put(values)};
  const Foreign t{nnz / 2, nnz / 2, nnz, put(offsets), put(Indices(nnz)), put(Reals(nnz))};
  transpose_into(t, a);
  EXPECT_EQ(get<int32_t>(t.columns, nnz), columns);
  EXPECT_EQ(get<float>(t.values, nnz), values);
}

TEST_P(Engine, SortsGathersAndScatters) {
  const Foreign a{4, 4, 4, put<int32_t>({4, 1, 4, 1}), put<int32_t>({2, 4, 2, 3})};
  const Buffer order = put<int32_t>({1, 2, 3, 4});
  sort_positions(a, order);
  EXPECT_EQ(get<int32_t>(a.starts, 4), (Indices{1, 1, 4, 4}));
  EXPECT_EQ(get<int32_t>(a.columns, 4), (Indices{3, 4, 2, 2}));
  const Array x = array<float>({0, 0, 0, 0});
  const Array y = x.copy();
  gather_into({unwrap(x), order, 1}, unwrap(array<float>({5, 6, 7, 8})));
  EXPECT_EQ(x.to_vector<float>(), (Reals{8, 6, 5, 7}));
  scatter_into(unwrap(y), {unwrap(x), order, 1});
  EXPECT_EQ(y.to_vector<float>(), (Reals{5, 6, 7, 8}));
}

/// Runs of empty rows at both ends and between, for the kernel of each item and that of each row.
TEST_P(Engine, OneOfEachKindOfCompression) {
  for (const int32_t repeats : {1, 1500}) {
    Indices rows;
    for (const int32_t row : {40, 41, 45, 600}) rows.insert(rows.end(), repeats, row);
    Indices expected;
    for (int32_t row = 1; row <= 701; ++row) {
      expected.push_back(1 +
                         static_cast<int32_t>(std::ranges::lower_bound(rows, row) - rows.begin()));
    }
    const Buffer offsets = put(Indices(701));
    compress_into(offsets, {.rows = 700, .nnz = std::ssize(rows), .starts = put(rows), .base = 1});
    EXPECT_EQ(get<int32_t>(offsets, 701), expected);
  }
}

}  // namespace
}  // namespace sparsum::dropin
