// cuSPARSE's SpGEMM. Buffers are kept from run to run, so the timed ones allocate nothing. They are
// too large for all algorithms to be held at once, so only the fastest that succeeds enters the
// race.
#include <cuda_runtime_api.h>

#include "gpu/peers.hpp"

namespace bench {
namespace {

using sparsum::Array;
using sparsum::DType;
using sparsum::SparseMatrix;

constexpr double one = 1;
constexpr double zero = 0;

/// One attempt's descriptors, result and buffers.
class Product {
 public:
  explicit Product(const Factors& factors)
      : given_(factors.a),
        a_(given_.is_csc() ? to_csr(given_) : given_),
        b_(factors.b),
        offsets_(Array::full({a_.rows() + 1}, 0, DType::int32, a_.device())),
        columns_(Array::full({factors.nnz}, 0, DType::int32, a_.device())),
        values_(Array::full({factors.nnz}, 0, DType::float64, a_.device())),
        left_(describe(a_)),
        right_(describe(b_)) {}

  /// The symbolic and numeric work, and the copy into the result.
  void multiply(cusparseSpGEMMAlg_t algorithm, float chunk_fraction) {
    if (given_.is_csc()) transpose();
    start();
    const auto call = [&](auto function, auto... rest) {
      check(function(handle(), plain, plain, &one, left_.get(), right_.get(), &zero, c_.get(),
                     CUDA_R_64F, algorithm, state_.get(), rest...));
    };
    std::array<size_t, 3> bytes{};
    call(cusparseSpGEMM_workEstimation, bytes.data(), nullptr);
    call(cusparseSpGEMM_workEstimation, bytes.data(), buffer(0, bytes[0]));
    if (algorithm == CUSPARSE_SPGEMM_ALG1) {
      call(cusparseSpGEMM_compute, &bytes[1], nullptr);
    } else {
      // The estimate's buffer is done with before the next is needed.
      call(cusparseSpGEMM_estimateMemory, chunk_fraction, &bytes[2], nullptr, nullptr);
      call(cusparseSpGEMM_estimateMemory, chunk_fraction, &bytes[2], buffer(1, bytes[2]),
           &bytes[1]);
    }
    call(cusparseSpGEMM_compute, &bytes[1], buffer(1, bytes[1]));
    attach_result();
    call(cusparseSpGEMM_copy);
  }

  void prepare_reuse(cusparseSpGEMMAlg_t algorithm) {
    start();
    const auto call = [&](auto function, auto... rest) {
      check(function(handle(), plain, plain, left_.get(), right_.get(), c_.get(), algorithm,
                     state_.get(), rest...));
    };
    std::array<size_t, 5> bytes{};
    call(cusparseSpGEMMreuse_workEstimation, bytes.data(), nullptr);
    call(cusparseSpGEMMreuse_workEstimation, bytes.data(), buffer(0, bytes[0]));
    call(cusparseSpGEMMreuse_nnz, &bytes[1], nullptr, &bytes[2], nullptr, &bytes[3], nullptr);
    call(cusparseSpGEMMreuse_nnz, &bytes[1], buffer(1, bytes[1]), &bytes[2], buffer(2, bytes[2]),
         &bytes[3], buffer(3, bytes[3]));
    drop({0, 1});
    attach_result();
    call(cusparseSpGEMMreuse_copy, &bytes[4], nullptr);
    call(cusparseSpGEMMreuse_copy, &bytes[4], buffer(4, bytes[4]));
    drop({2});
  }

  void reuse(cusparseSpGEMMAlg_t algorithm) {
    check(cusparseSpGEMMreuse_compute(handle(), plain, plain, &one, left_.get(), right_.get(),
                                      &zero, c_.get(), CUDA_R_64F, algorithm, state_.get()));
  }

  SparseMatrix result() const {
    return SparseMatrix::from_csr({a_.rows(), b_.cols()}, offsets_, columns_, values_,
                                  {.copy = false, .validate = false});
  }

  int64_t bytes() const {
    int64_t total = 0;
    for (const auto& held : buffers_) total += held ? held->size() : 0;
    return total;
  }

 private:
  using Matrix = std::shared_ptr<cusparseSpMatDescr>;

  static Matrix describe(sparsum::MatrixShape shape, int64_t nnz, void* offsets, void* columns,
                         void* values) {
    cusparseSpMatDescr_t made = nullptr;
    check(cusparseCreateCsr(&made, shape.rows, shape.cols, nnz, offsets, columns, values,
                            index_type, index_type, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return {made, cusparseDestroySpMat};
  }

  static Matrix describe(const SparseMatrix& a) {
    return describe(a.shape(), a.nnz(), a.offsets().data(), a.indices().data(), a.values()->data());
  }

  /// cuSPARSE's SpGEMM takes no transposed operand.
  void transpose() {
    const auto call = [&](auto function, auto last) {
      check(function(handle(), static_cast<int>(a_.cols()), static_cast<int>(a_.rows()),
                     static_cast<int>(a_.nnz()), given_.values()->data(),
                     pointer<int>(given_.offsets()), pointer<int>(given_.indices()),
                     a_.values()->data(), pointer<int>(a_.offsets()), pointer<int>(a_.indices()),
                     CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, index_base, CUSPARSE_CSR2CSC_ALG1, last));
    };
    size_t bytes = 0;
    call(cusparseCsr2cscEx2_bufferSize, &bytes);
    call(cusparseCsr2cscEx2, buffer(2, bytes));
  }

  void start() {
    cusparseSpGEMMDescr_t made = nullptr;
    check(cusparseSpGEMM_createDescr(&made));
    state_.reset(made, cusparseSpGEMM_destroyDescr);
    c_ = describe({a_.rows(), b_.cols()}, 0, offsets_.data(), nullptr, nullptr);
  }

  void attach_result() {
    std::array<int64_t, 3> sizes{};
    check(cusparseSpMatGetSize(c_.get(), sizes.data(), &sizes[1], &sizes[2]));
    // Some algorithms miscount a product that is too large for them, and report success.
    if (sizes[2] != columns_.size()) {
      throw std::runtime_error("cuSPARSE counts " + std::to_string(sizes[2]) + " entries, not " +
                               std::to_string(columns_.size()));
    }
    check(cusparseCsrSetPointers(c_.get(), offsets_.data(), columns_.data(), values_.data()));
  }

  void* buffer(int index, size_t bytes) {
    auto& held = buffers_.at(index);
    if (!held || held->size() < static_cast<int64_t>(bytes)) {
      held.reset();
      held = Array::empty({static_cast<int64_t>(bytes)}, DType::boolean, a_.device());
    }
    return held->data();
  }

  void drop(std::initializer_list<int> indices) {
    for (const int index : indices) buffers_.at(index).reset();
  }

  SparseMatrix given_;
  SparseMatrix a_;  ///< By rows.
  SparseMatrix b_;
  Array offsets_;
  Array columns_;
  Array values_;
  Matrix left_;
  Matrix right_;
  Matrix c_;
  std::shared_ptr<cusparseSpGEMMDescr> state_;
  std::array<std::optional<Array>, 5> buffers_;
};

struct Method {
  std::string name;
  std::function<void(Product&)> prepare;
  std::function<void(Product&)> run;
};

/// Tries each method on its own, and enters the fastest.
void enter_best(const Factors& factors, const std::string& job, const std::vector<Method>& methods,
                Field& field, Json& notes) {
  const Method* best = nullptr;
  double best_seconds = INFINITY;
  for (const Method& method : methods) {
    Json& note = notes["cusparse " + job]["trials"][method.name];
    try {
      Product product(factors);
      method.prepare(product);
      const auto time = [&] {
        return seconds_of(factors.a.device(), [&] { method.run(product); });
      };
      const double seconds = std::min(time(), time());
      note = {{"seconds", seconds}, {"bytes", product.bytes()}};
      if (seconds < std::exchange(best_seconds, std::min(seconds, best_seconds))) best = &method;
    } catch (const std::runtime_error& error) {
      note = error.what();
      cudaGetLastError();
    }
  }
  if (best == nullptr) return;
  const auto product = std::make_shared<Product>(factors);
  best->prepare(*product);
  notes["cusparse " + job]["method"] = best->name;
  notes["cusparse " + job]["bytes"] = notes["cusparse " + job]["trials"][best->name]["bytes"];
  field.push_back(factors.contender(
      "cusparse", job, [product, run = best->run] { run(*product); },
      [=] { return product->result(); }));
}

}  // namespace

void enter_cusparse_whole(const Factors& factors, const std::string& job, Field& field,
                          Json& notes) {
  const auto whole = [](std::string name, cusparseSpGEMMAlg_t algorithm, float fraction) {
    return Method{std::move(name), [](Product&) {},
                  [=](Product& p) { p.multiply(algorithm, fraction); }};
  };
  enter_best(factors, job,
             {whole("ALG1", CUSPARSE_SPGEMM_ALG1, 0), whole("ALG2", CUSPARSE_SPGEMM_ALG2, 0),
              whole("ALG3, a fifth", CUSPARSE_SPGEMM_ALG3, 0.2F),
              whole("ALG3, a twentieth", CUSPARSE_SPGEMM_ALG3, 0.05F)},
             field, notes);
}

void enter_cusparse_reuse(const Factors& factors, Field& field, Json& notes) {
  const auto reuse = [](std::string name, cusparseSpGEMMAlg_t algorithm) {
    return Method{std::move(name), [=](Product& p) { p.prepare_reuse(algorithm); },
                  [=](Product& p) { p.reuse(algorithm); }};
  };
  enter_best(factors, "reuse",
             {reuse("default", CUSPARSE_SPGEMM_DEFAULT),
              reuse("deterministic", CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC),
              reuse("nondeterministic", CUSPARSE_SPGEMM_CSR_ALG_NONDETERMINITIC)},
             field, notes);
}

}  // namespace bench
