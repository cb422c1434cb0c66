#include "fixture.hpp"

namespace {

Entries product_of(const Triplets& a, const Triplets& b, Number alpha, int64_t& products) {
  const Indices offsets = b.offsets();
  Entries c;
  products = 0;
  for (int p = 0; p < a.nnz(); ++p) {
    for (int q = offsets[a.columns[p]]; q < offsets[a.columns[p] + 1]; ++q, ++products) {
      c[{a.rows[p], b.columns[q]}] += alpha * a.values[p] * b.values[q];
    }
  }
  return c;
}

class Spgemm : public Gpu {
 protected:
  /// The documented sequence. It leaves the product in `result` and `expected`.
  void check(const Triplets& a, const Triplets& b, cudaDataType type, cusparseIndexBase_t base,
             cusparseSpGEMMAlg_t algorithm = CUSPARSE_SPGEMM_DEFAULT) {
    SCOPED_TRACE(testing::Message()
                 << "type " << type << ", base " << base << ", algorithm " << algorithm);
    auto* const offsets = static_cast<int*>(allocate((a.height + 1) * sizeof(int)));
    OK(api().CreateCsr(&result, a.height, b.width, 0, offsets, nullptr, nullptr, narrow, narrow,
                       base, type));
    kept.emplace_back(result, api().DestroySpMat);
    cusparseSpGEMMDescr_t job = nullptr;
    OK(api().SpGEMM_createDescr(&job));
    const std::shared_ptr<void> owner(job, api().SpGEMM_destroyDescr);
    auto* const left = sparse(a, put(a.values, type), type, base);
    auto* const right = &a == &b ? left : sparse(b, put(b.values, type), type, base);
    const auto step = [&, alpha = scalar(2, type), beta = scalar(0, type)](auto function,
                                                                           auto... more) {
      return function(handle, plain, plain, alpha, left, right, beta, result, type, algorithm, job,
                      more...);
    };

    std::array<size_t, 3> bytes{};
    OK(step(api().SpGEMM_workEstimation, bytes.data(), nullptr));
    OK(step(api().SpGEMM_workEstimation, bytes.data(), allocate(bytes[0])));
    int64_t products = 0;
    expected = product_of(a, b, 2, products);
    if (algorithm == CUSPARSE_SPGEMM_DEFAULT) {
      OK(step(api().SpGEMM_compute, &bytes[1], nullptr));
    } else {
      int64_t counted = 0;
      OK(api().SpGEMM_getNumProducts(job, &counted));
      EXPECT_EQ(counted, products);
      OK(step(api().SpGEMM_estimateMemory, 0.2F, &bytes[2], nullptr, nullptr));
      OK(step(api().SpGEMM_estimateMemory, 0.2F, &bytes[2], allocate(bytes[2]), &bytes[1]));
    }
    OK(step(api().SpGEMM_compute, &bytes[1], allocate(bytes[1])));
    std::array<int64_t, 3> size{};
    OK(api().SpMatGetSize(result, size.data(), &size[1], &size[2]));
    ASSERT_THAT(size, testing::ElementsAre(a.height, b.width, expected.size()));
    auto* const columns = static_cast<int*>(allocate(size[2] * sizeof(int)));
    void* const values = allocate(size[2] * sizeof(Number));
    OK(api().CsrSetPointers(result, offsets, columns, values));
    OK(step(api().SpGEMM_copy));
    EXPECT_TRUE(holds(offsets, columns, values, a.height, type, base, expected));
    for (const char* name : {"SpGEMM_workEstimation", "SpGEMM_compute", "SpGEMM_copy"})
      EXPECT_TRUE(served(name));

    cusparseIndexType_t width = CUSPARSE_INDEX_32I;
    OK(api().CsrGet(result, size.data(), &size[1], &size[2], arrays.data(), &arrays[1], &arrays[2],
                    &width, &width, &base, &type));
    EXPECT_EQ(size[2], expected.size());
    EXPECT_THAT(arrays, testing::ElementsAre(offsets, columns, values));
  }

  cusparseSpMatDescr_t result = nullptr;
  std::array<void*, 3> arrays{};
  Entries expected;
};

TEST_F(Spgemm, EachTypeBaseAndPointerMode) {
  for (const cudaDataType type : all_types) {
    use_device_scalars(type == CUDA_R_64F);
    for (const cusparseIndexBase_t base : both_bases)
      check({300, 200, type, 1}, {200, 400, type, 2}, type, base);
  }
}

TEST_F(Spgemm, TheAlgorithmsThatEstimateMemory) {
  const Triplets a(300, 300, CUDA_R_32F, 1);
  check(a, a, CUDA_R_32F, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_SPGEMM_ALG2);
  check(a, a, CUDA_R_32F, CUSPARSE_INDEX_BASE_ONE, CUSPARSE_SPGEMM_ALG3);
}

TEST_F(Spgemm, BetaAddsToAResultOfTheSamePattern) {
  constexpr auto type = CUDA_R_64F;
  constexpr auto base = CUSPARSE_INDEX_BASE_ZERO;
  Triplets a(300, 300, type, 1);
  ASSERT_NO_FATAL_FAILURE(check(a, a, type, base));
  a.values = random_numbers(a.nnz(), type, 2);
  int64_t products = 0;
  for (const auto& [at, value] : product_of(a, a, 2, products)) {
    expected[at] = value + 3.0 * expected[at];
  }
  cusparseSpGEMMDescr_t job = nullptr;
  OK(api().SpGEMM_createDescr(&job));
  const std::shared_ptr<void> owner(job, api().SpGEMM_destroyDescr);
  const auto step = [&, factor = sparse(a, put(a.values, type), type, base)](auto function,
                                                                             auto... more) {
    return function(handle, plain, plain, scalar(2, type), factor, factor, scalar(3, type), result,
                    type, CUSPARSE_SPGEMM_DEFAULT, job, more...);
  };
  for (const auto function : {api().SpGEMM_workEstimation, api().SpGEMM_compute}) {
    size_t bytes = 0;
    OK(step(function, &bytes, nullptr));
    OK(step(function, &bytes, allocate(bytes)));
  }
  OK(step(api().SpGEMM_copy));
  EXPECT_TRUE(holds(static_cast<int*>(arrays[0]), static_cast<int*>(arrays[1]), arrays[2], a.height,
                    type, base, expected));
}

TEST_F(Spgemm, UnsortedRowsAndRepeats) {
  for (const cusparseIndexBase_t base : both_bases) {
    check({300, 200, CUDA_R_32F, 1, false}, {200, 400, CUDA_R_32F, 2, false}, CUDA_R_32F, base);
  }
}

TEST_F(Spgemm, AProductWithoutEntries) {
  Triplets a(1, 2, CUDA_R_32F, 1);
  Triplets b(2, 2, CUDA_R_32F, 1);
  a.rows = b.rows = b.columns = {0};
  a.columns = {1};
  a.values = b.values = {1};
  check(a, b, CUDA_R_32F, CUSPARSE_INDEX_BASE_ZERO);
}

TEST_F(Spgemm, TheResultGoesOnToAForwardedSpmm) {
  constexpr auto type = CUDA_R_32F;
  constexpr int64_t order = 300;
  constexpr int64_t width = 4;
  const Triplets a(order, order, type, 1);
  ASSERT_NO_FATAL_FAILURE(check(a, a, type, CUSPARSE_INDEX_BASE_ZERO));
  const Numbers x = random_numbers(order * width, type, 2);
  void* const y = put(x, type);
  const auto describe = [&](void* values) {
    cusparseDnMatDescr_t made = nullptr;
    api().CreateDnMat(&made, order, width, width, values, type, CUSPARSE_ORDER_ROW);
    kept.emplace_back(made, api().DestroyDnMat);
    return made;
  };
  const auto call = [&, from = describe(put(x, type)), to = describe(y)](auto function, auto last) {
    return function(handle, plain, plain, scalar(1, type), result, from, scalar(0, type), to, type,
                    CUSPARSE_SPMM_CSR_ALG3, last);
  };
  size_t bytes = 0;
  OK(call(api().SpMM_bufferSize, &bytes));
  OK(call(api().SpMM, allocate(bytes)));
  EXPECT_TRUE(served("SpMM", server_of_small_calls()));
  Numbers sums(x.size());
  for (const auto& [at, value] : expected) {
    for (int c = 0; c < width; ++c) sums[at.first * width + c] += value * x[at.second * width + c];
  }
  EXPECT_TRUE(near(get(y, x.size(), type), sums, type));
}

}  // namespace
