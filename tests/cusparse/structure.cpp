// Sums, conversions and sparse vectors.
#include <algorithm>
#include <numeric>
#include <random>

#include "fixture.hpp"

namespace {

class Structure : public Gpu {
 protected:
  template <class T, class Size, class Add>
  void check_sum(cudaDataType type, cusparseIndexBase_t base, Size size, Add add, const char* name,
                 bool is_captured = false, bool is_tidy = true) {
    const Triplets a(300, 200, type, 1, is_tidy);
    const Triplets b(300, 200, type, 2, is_tidy);
    Entries expected;
    for (const auto& [at, value] : a.entries()) expected[at] += 2.0 * value;
    for (const auto& [at, value] : b.entries()) expected[at] -= value;
    cusparseMatDescr_t kind = nullptr;
    OK(api().CreateMatDescr(&kind));
    kept.emplace_back(kind, api().DestroyMatDescr);
    OK(api().SetMatType(kind, CUSPARSE_MATRIX_TYPE_GENERAL));
    OK(api().SetMatIndexBase(kind, base));
    const std::array offsets = {put(plus(a.offsets(), base)), put(plus(b.offsets(), base)),
                                put(a.offsets())};
    const std::array columns = {put(plus(a.columns, base)), put(plus(b.columns, base)),
                                put(Indices(expected.size()))};
    const std::array values = {static_cast<T*>(put(a.values, type)),
                               static_cast<T*>(put(b.values, type)),
                               static_cast<T*>(allocate(expected.size() * sizeof(T)))};
    const bool on_device = base == CUSPARSE_INDEX_BASE_ONE;
    use_device_scalars(on_device);
    const auto call = [&, alpha = static_cast<const T*>(scalar(2, type)),
                       beta = static_cast<const T*>(scalar(-1, type))](auto function, auto last) {
      return function(handle, a.height, a.width, alpha, kind, a.nnz(), values[0], offsets[0],
                      columns[0], beta, kind, b.nnz(), values[1], offsets[1], columns[1], kind,
                      values[2], offsets[2], columns[2], last);
    };
    size_t bytes = 0;
    OK(call(size, &bytes));
    void* const buffer = allocate(bytes);
    int count = 0;
    int* const nnz = on_device ? put(Indices{0}) : &count;
    OK(api().Xcsrgeam2Nnz(handle, a.height, a.width, kind, a.nnz(), offsets[0], columns[0], kind,
                          b.nnz(), offsets[1], columns[1], kind, offsets[2], nnz, buffer));
    EXPECT_EQ(on_device ? get(nnz, 1)[0] : count, expected.size());
    run(is_captured, [&] { OK(call(add, buffer)); });
    EXPECT_TRUE(holds(offsets[2], columns[2], values[2], a.height, type, base, expected));
    EXPECT_TRUE(served("Xcsrgeam2Nnz"));
    EXPECT_TRUE(served(name, is_captured ? "cusparse" : "sparsum"));
  }

  cusparseSpVecDescr_t picks(int64_t size, int64_t nnz, int* places, void* values,
                             cudaDataType type, cusparseIndexBase_t base) {
    cusparseSpVecDescr_t made = nullptr;
    api().CreateSpVec(&made, size, nnz, places, values, narrow, base, type);
    kept.emplace_back(made, api().DestroySpVec);
    return made;
  }
};

TEST_F(Structure, Sums) {
  const Api& f = api();
  for (const cusparseIndexBase_t base : both_bases) {
    check_sum<float>(CUDA_R_32F, base, f.Scsrgeam2_bufferSizeExt, f.Scsrgeam2, "Scsrgeam2");
    check_sum<double>(CUDA_R_64F, base, f.Dcsrgeam2_bufferSizeExt, f.Dcsrgeam2, "Dcsrgeam2");
    check_sum<cuComplex>(CUDA_C_32F, base, f.Ccsrgeam2_bufferSizeExt, f.Ccsrgeam2, "Ccsrgeam2");
    check_sum<cuDoubleComplex>(CUDA_C_64F, base, f.Zcsrgeam2_bufferSizeExt, f.Zcsrgeam2,
                               "Zcsrgeam2");
  }
}

TEST_F(Structure, ASumOfUnsortedRowsWithRepeats) {
  if (!has_drop_in()) GTEST_SKIP() << "cuSPARSE does not define it";
  check_sum<float>(CUDA_R_32F, CUSPARSE_INDEX_BASE_ZERO, api().Scsrgeam2_bufferSizeExt,
                   api().Scsrgeam2, "Scsrgeam2", false, false);
}

TEST_F(Structure, ASumWhoseSecondStepIsCaptured) {
  check_sum<float>(CUDA_R_32F, CUSPARSE_INDEX_BASE_ZERO, api().Scsrgeam2_bufferSizeExt,
                   api().Scsrgeam2, "Scsrgeam2", true);
}

TEST_F(Structure, TransposesKeepRepeats) {
  for (const cudaDataType type : all_types) {
    for (const cusparseIndexBase_t base : both_bases) {
      const Triplets a(300, 200, type, 1, false);
      Indices order(a.nnz());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](int p) { return a.columns[p]; });
      Triplets t = a;
      std::swap(t.height, t.width);
      for (int p = 0; p < a.nnz(); ++p) {
        std::tie(t.rows[p], t.columns[p], t.values[p]) =
            std::tie(a.columns[order[p]], a.rows[order[p]], a.values[order[p]]);
      }
      const bool has_values = type != CUDA_C_32F || base == CUSPARSE_INDEX_BASE_ZERO;
      int* const offsets = put(Indices(t.height + 1));
      int* const rows = put(Indices(a.nnz()));
      void* const values = put(a.values, type);
      const auto call = [&](auto function, auto last) {
        return function(handle, a.height, a.width, a.nnz(), put(a.values, type),
                        put(plus(a.offsets(), base)), put(plus(a.columns, base)), values, offsets,
                        rows, type, has_values ? CUSPARSE_ACTION_NUMERIC : CUSPARSE_ACTION_SYMBOLIC,
                        base, CUSPARSE_CSR2CSC_ALG1, last);
      };
      size_t bytes = 0;
      OK(call(api().Csr2cscEx2_bufferSize, &bytes));
      OK(call(api().Csr2cscEx2, allocate(bytes)));
      EXPECT_TRUE(served("Csr2cscEx2"));
      EXPECT_EQ(get(offsets, t.height + 1), plus(t.offsets(), base));
      EXPECT_EQ(get(rows, a.nnz()), plus(t.columns, base));
      EXPECT_EQ(get(values, a.nnz(), type), has_values ? t.values : a.values);
    }
  }
}

/// As Taichi builds a matrix: sort, move the values along, compress.
TEST_F(Structure, FromShuffledTriplets) {
  constexpr auto type = CUDA_R_32F;
  for (const auto& [order, base] :
       {std::pair{256, CUSPARSE_INDEX_BASE_ONE}, {70'000, CUSPARSE_INDEX_BASE_ZERO}}) {
    const Triplets tidy(order, order, type, 1, false);
    Triplets a = tidy;
    for (Indices* indices : {&a.rows, &a.columns})
      std::ranges::shuffle(*indices, std::mt19937(order));
    Indices sorted(a.nnz());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::stable_sort(sorted, {}, [&](int p) { return std::pair(a.rows[p], a.columns[p]); });
    Indices expected_columns;
    Numbers expected_values;
    for (const int p : sorted) {
      expected_columns.push_back(a.columns[p] + base);
      expected_values.push_back(a.values[p]);
    }

    int* const rows = put(plus(a.rows, base));
    int* const columns = put(plus(a.columns, base));
    int* const places = put(Indices(a.nnz()));
    int* const offsets = put(Indices(order + 1));
    void* const values = allocate(a.nnz() * sizeof(float));
    size_t bytes = 0;
    OK(api().Xcoosort_bufferSizeExt(handle, order, order, a.nnz(), rows, columns, &bytes));
    OK(api().CreateIdentityPermutation(handle, a.nnz(), places));
    OK(api().XcoosortByRow(handle, order, order, a.nnz(), rows, columns, places, allocate(bytes)));
    OK(api().Gather(handle, dense(put(a.values, type), a.nnz(), type),
                    picks(a.nnz(), a.nnz(), places, values, type, CUSPARSE_INDEX_BASE_ZERO)));
    OK(api().Xcoo2csr(handle, rows, a.nnz(), order, offsets, base));
    EXPECT_TRUE(get(offsets, order + 1) == plus(tidy.offsets(), base));
    EXPECT_TRUE(get(columns, a.nnz()) == expected_columns);
    EXPECT_TRUE(get(values, a.nnz(), type) == expected_values);
    EXPECT_TRUE(served("XcoosortByRow"));
    for (const char* name : {"CreateIdentityPermutation", "Gather", "Xcoo2csr"})
      EXPECT_TRUE(served(name, server_of_small_calls()));
  }
}

TEST_F(Structure, GatherAndScatter) {
  for (const cudaDataType type : all_types) {
    for (const cusparseIndexBase_t base : both_bases) {
      void* const y = put({1, 2, 3, 4, 5}, type);
      void* const values = put({7, 8, 9}, type);
      OK(api().Scatter(handle, picks(5, 3, put(plus({4, 0, 2}, base)), values, type, base),
                       dense(y, 5, type)));
      EXPECT_EQ(get(y, 5, type), (Numbers{8, 2, 9, 4, 7}));
      OK(api().Gather(handle, dense(y, 5, type),
                      picks(5, 3, put(plus({3, 4, 0}, base)), values, type, base)));
      EXPECT_EQ(get(values, 3, type), (Numbers{4, 7, 8}));
      EXPECT_TRUE(served("Scatter", server_of_small_calls()));
    }
  }
}

TEST_F(Structure, TheScatterThatNvidiaRemoved) {
  if (!has_drop_in()) GTEST_SKIP() << "needs the drop-in";
  for (const bool is_captured : {false, true}) {
    auto* const y = static_cast<float*>(put({1, 2, 3}, CUDA_R_32F));
    const auto* const values = static_cast<float*>(put({7, 8}, CUDA_R_32F));
    const int* const places = put(Indices{3, 1});
    run(is_captured,
        [&] { OK(api().Ssctr(handle, 2, values, places, y, CUSPARSE_INDEX_BASE_ONE)); });
    EXPECT_EQ(get(y, 3, CUDA_R_32F), (Numbers{8, 2, 7}));
    EXPECT_TRUE(served("Ssctr", is_captured ? "cusparse" : "sparsum"));
  }
}

/// In a process of its own, which is served no more afterwards.
TEST_F(Structure, CallsGoOnAfterADeviceReset) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto counts = [&](const char* server) {
    constexpr int count = 1 << 22;  // Too many to be passed on.
    int* const order = put(Indices(count));
    api().CreateIdentityPermutation(handle, count, order);
    return get(order, 3) == Indices{0, 1, 2} && served("CreateIdentityPermutation", server);
  };
  const auto survives = [&] {
    const bool is_served = counts("sparsum");
    TearDown();
    cudaDeviceReset();
    SetUp();
    return is_served && counts("cusparse: the device has been reset");
  };
  EXPECT_EXIT(std::exit(survives() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(WithoutAGpu, EveryNameResolves) {
#define EXPECT_FOUND(name) EXPECT_NE(api().name, nullptr) << #name;
  CUSPARSE_FUNCTIONS(EXPECT_FOUND)
  EXPECT_EQ(api().Ssctr != nullptr, has_drop_in());
}

TEST(WithoutAGpu, CallsReachTheRealLibrary) {
  EXPECT_STREQ(api().GetErrorName(CUSPARSE_STATUS_ALLOC_FAILED), "CUSPARSE_STATUS_ALLOC_FAILED");
  cusparseSpMatDescr_t a = nullptr;
  OK(api().CreateCsr(&a, 2, 3, 0, nullptr, nullptr, nullptr, narrow, narrow,
                     CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  std::array<int64_t, 3> size{};
  OK(api().SpMatGetSize(a, size.data(), &size[1], &size[2]));
  EXPECT_THAT(size, testing::ElementsAre(2, 3, 0));
  OK(api().DestroySpMat(a));
  EXPECT_TRUE(served("SpMatGetSize", "cusparse"));
  EXPECT_EQ(api().Xcoo2csr(nullptr, nullptr, 1 << 30, 0, nullptr, CUSPARSE_INDEX_BASE_ZERO),
            CUSPARSE_STATUS_NOT_INITIALIZED);
  EXPECT_TRUE(served("Xcoo2csr", "cusparse: there is no handle"));
}

}  // namespace
