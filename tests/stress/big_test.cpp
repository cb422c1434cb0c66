// Results and counts of products past 2^31. The suite `Big` has them at full size, and wants 64 GB.
// `Shrunk` has the same with each side, and the limit of 32-bit offsets, scaled down.
#include <numeric>

#include "core/csr.hpp"
#include "spgemm/spgemm_support.hpp"

namespace sparsum::test {
namespace {

class Big : public OnDevice {
  void SetUp() override {
    if (!wants_big()) GTEST_SKIP() << "needs SPARSUM_TEST_BIG=1";
  }
};

class Shrunk : public OnDevice {
 protected:
  static constexpr int32_t scale = 100;

  void SetUp() override { limit_ = set_narrow_offset_limit(INT32_MAX / scale / scale); }
  void TearDown() override { set_narrow_offset_limit(limit_); }

 private:
  int64_t limit_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, Big, testing::ValuesIn(test_devices()), device_label);
INSTANTIATE_TEST_SUITE_P(, Shrunk, testing::ValuesIn(test_devices()), device_label);

void check_gram_matrix(Device device, int32_t rows, int32_t ones) {
  HostPattern pattern{.name = "X", .cols = 20 * ones};
  std::minstd_rand random(1);
  for (int32_t row = 0; row < rows; ++row) {
    for (int32_t i = 0; i < ones; ++i) {
      pattern.columns.push_back(20 * i + static_cast<int32_t>(random() % 20));
    }
    pattern.offsets.push_back(pattern.nnz());
  }
  const SparseMatrix x = to_matrix(pattern, device).astype(DType::float64);
  std::optional<SparseMatrix> gram;
  const int64_t peak = peak_of(device, [&] { gram = matmul(x.T(), x); });
  EXPECT_LE(peak - pooled_bytes(*gram), 2 * bytes_of(x) + bytes_of(*gram) + 64'000'000);
  EXPECT_EQ(reduce(*gram).item<double>(), 1.0 * rows * ones * ones);
  EXPECT_EQ(reduce(diagonal(*gram)).item<double>(), 1.0 * rows * ones);
}

/// `make` must give a square of ones with wide offsets, or the bytes if the device lacks them.
void check_square_of_ones(Device device, int64_t order, const std::function<SparseMatrix()>& make) {
  const int64_t nnz = order * order;
  if (12 * nnz > device.memory().total) {
    EXPECT_ERROR(make(), memory, " bytes");
    return;
  }
  const SparseMatrix square = make();
  ASSERT_EQ(square.nnz(), nnz);
  ASSERT_EQ(square.offsets().dtype(), DType::int64);
  const std::vector<int64_t> offsets = square.offsets().to_vector<int64_t>();
  for (int64_t row = 0; row <= order; ++row) ASSERT_EQ(offsets[row], row * order);

  std::vector<double> columns(order);
  std::iota(columns.begin(), columns.end(), 0);
  EXPECT_EQ(square.indices().slice(nnz - order, nnz).to_vector<double>(), columns);
  // The product reads every column and value, and its sums are exact.
  EXPECT_EQ(matmul(square, Array(columns, device)).to_vector<double>(),
            std::vector(order, std::reduce(columns.begin(), columns.end())));
}

void check_outer_product(Device device, int64_t order) {
  const SparseMatrix column = all_ones(order, 1, device);
  check_square_of_ones(device, order, [&] { return matmul(column, column.T()); });
}

void check_repeated_row(Device device, int64_t order) {
  const SparseMatrix row = all_ones(1, order, device);
  const Array zeros = Array::full({order}, 0, DType::int64, device);
  check_square_of_ones(device, order, [&] { return extract(row, {.rows = zeros}); });
}

TEST_P(Big, GramMatrix) { check_gram_matrix(device(), 50'000, 250); }
TEST_P(Big, OuterProduct) { check_outer_product(device(), 50'000); }
TEST_P(Big, RepeatedRow) { check_repeated_row(device(), 70'000); }

// The count of products, which is what passes the limit here, falls by the square of the scale.
TEST_P(Shrunk, GramMatrix) { check_gram_matrix(device(), 500, 25); }
TEST_P(Shrunk, OuterProduct) { check_outer_product(device(), 50'000 / scale); }
TEST_P(Shrunk, RepeatedRow) { check_repeated_row(device(), 70'000 / scale); }

}  // namespace
}  // namespace sparsum::test
