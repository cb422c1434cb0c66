// SpMM and SDDMM, with dense operands in both orders.
#include "fixture.hpp"

namespace {

class DenseProducts : public Gpu {
 protected:
  static constexpr int width = 13;

  /// A matrix of `width` columns, stored with a gap after each row or column.
  struct Panel {
    Number& at(int row, int column) {
      return numbers[order == CUSPARSE_ORDER_ROW ? row * pitch + column : column * pitch + row];
    }

    cusparseOrder_t order;
    int pitch;
    Numbers numbers;
    void* values = nullptr;
    cusparseDnMatDescr_t descriptor = nullptr;
  };

  Panel panel(int rows, cudaDataType type, cusparseOrder_t order, unsigned seed) {
    const bool by_rows = order == CUSPARSE_ORDER_ROW;
    const int pitch = (by_rows ? width : rows) + 3;
    Panel made{order, pitch,
               random_numbers(size_t{1} * pitch * (by_rows ? rows : width), type, seed)};
    made.values = put(made.numbers, type);
    api().CreateDnMat(&made.descriptor, rows, width, pitch, made.values, type, order);
    kept.emplace_back(made.descriptor, api().DestroyDnMat);
    return made;
  }

  void check_spmm(cudaDataType type, cusparseIndexBase_t base, cusparseOrder_t order) {
    const Triplets a(700, 900, type, 1);
    Panel x = panel(a.width, type, order, 2);
    Panel y = panel(a.height, type, order, 3);
    const auto call = [&, matrix = sparse(a, put(a.values, type), type, base)](auto function,
                                                                               auto last) {
      return function(handle, plain, plain, scalar(2, type), matrix, x.descriptor, scalar(1, type),
                      y.descriptor, type, CUSPARSE_SPMM_ALG_DEFAULT, last);
    };
    size_t bytes = 0;
    OK(call(api().SpMM_bufferSize, &bytes));
    OK(call(api().SpMM, allocate(bytes)));
    EXPECT_TRUE(served("SpMM"));
    for (int p = 0; p < a.nnz(); ++p) {
      for (int c = 0; c < width; ++c)
        y.at(a.rows[p], c) += 2.0 * a.values[p] * x.at(a.columns[p], c);
    }
    EXPECT_TRUE(near(get(y.values, y.numbers.size(), type), y.numbers, type));
  }

  void check_sddmm(cudaDataType type, cusparseIndexBase_t base, cusparseOrder_t order) {
    Triplets c(700, 900, type, 1);
    Panel left = panel(c.height, type, order, 2);
    Panel right = panel(c.width, type, order, 3);
    void* const values = put(c.values, type);
    const auto call = [&, matrix = sparse(c, values, type, base)](auto function, auto last) {
      return function(handle, plain, CUSPARSE_OPERATION_TRANSPOSE, scalar(2, type), left.descriptor,
                      right.descriptor, scalar(1, type), matrix, type, CUSPARSE_SDDMM_ALG_DEFAULT,
                      last);
    };
    size_t bytes = 0;
    OK(call(api().SDDMM_bufferSize, &bytes));
    OK(call(api().SDDMM, allocate(bytes)));
    EXPECT_TRUE(served("SDDMM", server_of_small_calls()));
    for (int p = 0; p < c.nnz(); ++p) {
      for (int k = 0; k < width; ++k)
        c.values[p] += 2.0 * left.at(c.rows[p], k) * right.at(c.columns[p], k);
    }
    EXPECT_TRUE(near(get(values, c.nnz(), type), c.values, type));
  }
};

TEST_F(DenseProducts, EachTypeBaseAndOrder) {
  for (const cudaDataType type : all_types) {
    for (const cusparseIndexBase_t base : both_bases) {
      for (const cusparseOrder_t order : {CUSPARSE_ORDER_ROW, CUSPARSE_ORDER_COL}) {
        SCOPED_TRACE(testing::Message()
                     << "type " << type << ", base " << base << ", order " << order);
        check_spmm(type, base, order);
        check_sddmm(type, base, order);
      }
    }
  }
}

}  // namespace
