// SpSV, on one triangle of a matrix that stores both.
#include "fixture.hpp"

namespace {

class Spsv : public Gpu {
 protected:
  static constexpr int order = 500;

  struct Case {
    cudaDataType type = CUDA_R_64F;
    cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    cusparseOperation_t op = plain;
    cusparseFillMode_t mode = CUSPARSE_FILL_MODE_LOWER;
    cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
    cusparseFormat_t format = CUSPARSE_FORMAT_CSR;
    bool is_captured = false;
  };

  /// Small entries around a diagonal near to one. Each row lists its columns from right to left.
  static Triplets dominant(cudaDataType type, unsigned seed) {
    Triplets a(order, order, type, 1);
    Entries entries = a.entries();
    for (int i = 0; i < order; ++i) entries[{i, i}] = 0;
    const Numbers values = random_numbers(entries.size(), type, seed);
    std::map<std::pair<int, int>, Number> reversed;
    for (const auto& [place, value] : entries) {
      reversed[{place.first, -place.second}] =
          values[reversed.size()] / 256.0 + (place.first == place.second ? 1.5 : 0);
    }
    a.rows = a.columns = {};
    a.values = {};
    for (const auto& [place, value] : reversed) {
      a.rows.push_back(place.first);
      a.columns.push_back(-place.second);
      a.values.push_back(value);
    }
    return a;
  }

  static Numbers product(const Triplets& a, const Numbers& x, const Case& form) {
    const bool is_unit = form.diagonal == CUSPARSE_DIAG_TYPE_UNIT;
    Numbers b = is_unit ? x : Numbers(order);
    for (int p = 0; p < a.nnz(); ++p) {
      const int i = a.rows[p];
      const int j = a.columns[p];
      if (i == j ? is_unit : (j < i) != (form.mode == CUSPARSE_FILL_MODE_LOWER)) continue;
      const Number value =
          form.op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(a.values[p]) : a.values[p];
      b[form.op == plain ? i : j] += value * x[form.op == plain ? j : i];
    }
    return b;
  }

  void check(Case form) {
    const cudaDataType type = form.type;
    Triplets a = dominant(type, 2);
    auto* const matrix = sparse(a, put(a.values, type), type, form.base, form.format);
    OK(api().SpMatSetAttribute(matrix, CUSPARSE_SPMAT_FILL_MODE, &form.mode, sizeof form.mode));
    OK(api().SpMatSetAttribute(matrix, CUSPARSE_SPMAT_DIAG_TYPE, &form.diagonal,
                               sizeof form.diagonal));
    cusparseSpSVDescr_t analysis = nullptr;
    OK(api().SpSV_createDescr(&analysis));
    kept.emplace_back(analysis, api().SpSV_destroyDescr);
    void* const b = put(Numbers(order), type);
    void* const x = put(Numbers(order), type);
    const auto call = [&, alpha = scalar(2, type), from = dense(b, order, type),
                       to = dense(x, order, type)](auto function, auto... last) {
      return function(handle, form.op, alpha, matrix, from, to, type, CUSPARSE_SPSV_ALG_DEFAULT,
                      analysis, last...);
    };
    size_t bytes = 0;
    OK(call(api().SpSV_bufferSize, &bytes));
    OK(call(api().SpSV_analysis, allocate(bytes)));
    const auto expect_solution = [&] {
      Numbers expected = random_numbers(order, type, 3);
      put(product(a, expected, form), type, b);
      for (Number& value : expected) value *= 2;
      run(form.is_captured, [&] { OK(call(api().SpSV_solve)); });
      EXPECT_TRUE(served("SpSV_solve"));
      EXPECT_TRUE(near(get(x, order, type), expected, type));
    };
    expect_solution();
    if (form.op != plain || form.diagonal == CUSPARSE_DIAG_TYPE_UNIT) return;

    a = dominant(type, 4);
    OK(api().SpSV_updateMatrix(handle, analysis, put(a.values, type),
                               CUSPARSE_SPSV_UPDATE_GENERAL));
    expect_solution();
    for (int p = 0; p < a.nnz(); ++p) a.values[p] = a.rows[p] == a.columns[p] ? 4 : a.values[p];
    OK(api().SpSV_updateMatrix(handle, analysis, put(Numbers(order, 4), type),
                               CUSPARSE_SPSV_UPDATE_DIAGONAL));
    expect_solution();
  }
};

TEST_F(Spsv, EveryTypeBaseAndTriangle) {
  for (const cudaDataType type : all_types) {
    for (const cusparseIndexBase_t base : both_bases) {
      check({type, base});
      check({type, base, CUSPARSE_OPERATION_TRANSPOSE, CUSPARSE_FILL_MODE_UPPER});
    }
  }
  check({.mode = CUSPARSE_FILL_MODE_UPPER, .diagonal = CUSPARSE_DIAG_TYPE_UNIT});
  check({.type = CUDA_C_64F, .op = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE});
  check({.format = CUSPARSE_FORMAT_COO});
}

TEST_F(Spsv, TakesAlphaFromTheDeviceAndIsCaptured) {
  check({.is_captured = true});
  use_device_scalars(true);
  check({});
  check({.is_captured = true});
}

}  // namespace
