// cuSPARSE with each algorithm and format that it has. Buffers are allocated, and preprocessing is
// done, before the clock starts.
#include <fmt/core.h>

#include "gpu/peers.hpp"

namespace bench {
namespace {

using sparsum::Array;
using Matrix = std::shared_ptr<cusparseSpMatDescr>;
using Vector = std::shared_ptr<cusparseDnVecDescr>;

constexpr double one = 1;
constexpr double zero = 0;

Vector describe(const Array& array, int64_t length) {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparseCreateDnVec(&vector, length, array.data(), CUDA_R_64F));
  return {vector, [array](cusparseDnVecDescr_t done) { cusparseDestroyDnVec(done); }};
}

Matrix describe(const sparsum::SparseMatrix& a) {
  return describe_sparse({1, a.offsets(), a.indices(), a.values().value()},
                         [&](auto* made, void* offsets, void* columns, void* values) {
                           return cusparseCreateCsr(made, a.rows(), a.cols(), a.nnz(), offsets,
                                                    columns, values, index_type, index_type,
                                                    index_base, CUDA_R_64F);
                         });
}

Padded on_device(const Padded& form, sparsum::Device device) {
  return {form.size, form.offsets.to(device), form.columns.to(device), form.values.to(device)};
}

class Entries {
 public:
  Entries(const Problem& problem, sparsum::Device device, Field& field)
      : problem_(problem), device_(device), x_(problem.x.to(device)), field_(field) {}

  void generic(const std::string& name, const Matrix& a, cusparseSpMVAlg_t algorithm,
               bool preprocesses, cusparseOperation_t op = plain, int32_t block = 1) {
    const auto& expected = op == plain ? problem_.product : problem_.transposed_product;
    const auto padded = [&](int64_t length) { return (length + block - 1) / block * block; };
    field_.push_back(writing_to_array("cusparse " + name, device_, expected, [&](const Array& out) {
      const Vector x = describe(x_, padded(op == plain ? problem_.cols : problem_.rows));
      const Vector y = describe(out, padded(out.size()));
      const auto call = [=](auto function, auto last) {
        check(function(handle(), op, &one, a.get(), x.get(), &zero, y.get(), CUDA_R_64F, algorithm,
                       last));
      };
      size_t bytes = 0;
      call(cusparseSpMV_bufferSize, &bytes);
      const Array buffer =
          Array::empty({static_cast<int64_t>(bytes)}, sparsum::DType::boolean, device_);
      if (preprocesses) call(cusparseSpMV_preprocess, buffer.data());
      return [call, buffer, scratch = buffer.data()] { call(cusparseSpMV, scratch); };
    }));
  }

  void csr(const char* name, const sparsum::SparseMatrix& a, cusparseOperation_t op) {
    for (const auto& [number, algorithm] :
         {std::pair{1, CUSPARSE_SPMV_CSR_ALG1}, {2, CUSPARSE_SPMV_CSR_ALG2}}) {
      for (const bool preprocesses : {false, true}) {
        // Preprocessing belongs to a descriptor, so each contender gets its own.
        generic(fmt::format("{} alg{}{}", name, number, preprocesses ? " preprocessed" : ""),
                describe(a), algorithm, preprocesses, op);
      }
    }
  }

#if CUSPARSE_VERSION >= 12908
  /// SpMVOp, which makes a plan. An algorithm that refuses the matrix is left out.
  void planned(const sparsum::SparseMatrix& matrix, cusparseSpMVOpAlg_t algorithm) try {
    const auto name = fmt::format("cusparse csr op alg{}", static_cast<int>(algorithm));
    field_.push_back(writing_to_array(name, device_, problem_.product, [&](const Array& out) {
      const Matrix a = describe(matrix);
      const Vector x = describe(x_, problem_.cols);
      const Vector y = describe(out, out.size());
      size_t bytes = 0;
      check(cusparseSpMVOp_bufferSize(handle(), plain, a.get(), x.get(), y.get(), y.get(),
                                      CUDA_R_64F, algorithm, &bytes));
      const Array buffer =
          Array::empty({static_cast<int64_t>(bytes)}, sparsum::DType::boolean, device_);
      cusparseSpMVOpDescr_t analysis = nullptr;
      check(cusparseSpMVOp_createDescr(handle(), &analysis, plain, a.get(), x.get(), y.get(),
                                       y.get(), CUDA_R_64F, algorithm, buffer.data()));
      cusparseSpMVOpPlan_t made = nullptr;
      check(cusparseSpMVOp_createPlan(handle(), analysis, &made, nullptr, 0));
      const std::shared_ptr<cusparseSpMVOpPlan> plan(made, [a, buffer, analysis](auto* done) {
        cusparseSpMVOp_destroyPlan(done);
        cusparseSpMVOp_destroyDescr(analysis);
      });
      return [=] {
        check(cusparseSpMVOp(handle(), plan.get(), &one, &zero, x.get(), y.get(), y.get()));
      };
    }));
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "SpMVOp's ALG{} is left out. {}\n", static_cast<int>(algorithm),
               error.what());
  }
#endif

  void blocks(const Padded& form) {
    const auto rows = static_cast<int>(form.offsets.size() - 1);
    const int cols = (problem_.cols + form.size - 1) / form.size;
    const auto count = static_cast<int>(form.columns.size());
#if CUSPARSE_VERSION >= 12603
    const Matrix a =
        describe_sparse(form, [&](auto* made, void* offsets, void* columns, void* values) {
          return cusparseCreateBsr(made, rows, cols, count, form.size, form.size, offsets, columns,
                                   values, index_type, index_type, index_base, CUDA_R_64F,
                                   CUSPARSE_ORDER_ROW);
        });
    generic(fmt::format("bsr {}", form.size), a, CUSPARSE_SPMV_BSR_ALG1, false, plain, form.size);
#endif
    const auto name = fmt::format("cusparse bsrmv {}", form.size);
    field_.push_back(writing_to_array(name, device_, problem_.product, [&](const Array& y) {
      cusparseMatDescr_t made = nullptr;
      check(cusparseCreateMatDescr(&made));
      return [=, x = x_, kind = std::shared_ptr<cusparseMatDescr>(made, cusparseDestroyMatDescr)] {
        check(cusparseDbsrmv(
            handle(), CUSPARSE_DIRECTION_ROW, plain, rows, cols, count, &one, kind.get(),
            static_cast<double*>(form.values.data()), static_cast<int*>(form.offsets.data()),
            static_cast<int*>(form.columns.data()), form.size, static_cast<double*>(x.data()),
            &zero, static_cast<double*>(y.data())));
      };
    }));
  }

 private:
  const Problem& problem_;
  sparsum::Device device_;
  Array x_;
  Field& field_;
};

}  // namespace

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
  }
}

cusparseHandle_t handle() {
  static auto* const made = [] {
    cusparseHandle_t handle = nullptr;
    check(cusparseCreate(&handle));
    return handle;
  }();
  return made;
}

void enter_cusparse_csr(const Problem& problem, const sparsum::SparseMatrix& a, Field& field) {
  Entries(problem, a.device(), field).csr("csr", a, plain);
}

void enter_cusparse(const Problem& problem, const sparsum::SparseMatrix& a, Field& field) {
  Entries entries(problem, a.device(), field);
  entries.csr("csr", a, plain);
#if CUSPARSE_VERSION >= 12908
  for (const auto algorithm : {CUSPARSE_SPMVOP_ALG1, CUSPARSE_SPMVOP_ALG2}) {
    entries.planned(a, algorithm);
  }
#endif
  entries.csr("transposed", a, CUSPARSE_OPERATION_TRANSPOSE);
  for (const int32_t slice : {32, 64}) {
    const auto form = sliced_ell(problem, slice);
    if (!form) continue;
    const Matrix ell = describe_sparse(
        on_device(*form, a.device()), [&](auto* made, void* offsets, void* columns, void* values) {
          return cusparseCreateSlicedEll(made, a.rows(), a.cols(), a.nnz(), form->values.size(),
                                         slice, offsets, columns, values, index_type, index_type,
                                         index_base, CUDA_R_64F);
        });
    entries.generic(fmt::format("sell {}", slice), ell, CUSPARSE_SPMV_SELL_ALG1, false);
  }
  for (const Padded& form : block_forms(problem)) entries.blocks(on_device(form, a.device()));
}

std::string cusparse_version() {
  int version = 0;
  check(cusparseGetVersion(handle(), &version));
  return fmt::format("{}.{}.{}", version / 1000, version / 100 % 10, version % 100);
}

}  // namespace bench
