// cuSPARSE's SpGEMM steps. The work estimation decides whether Sparsum or the real library computes
// a product, and the later steps follow that decision. The program's buffers are not used.
// What `compute` makes stays in Sparsum's memory until `copy` writes the result.
#include "call.hpp"
#include "engine/product.hpp"
#include "registry.hpp"
#include "shadows.hpp"

namespace sparsum::dropin {
namespace {

/// The buffer size reported to the program. It must not be zero, since a null buffer marks a call
/// as a size query.
constexpr size_t token_bytes = 256;

struct Operands {
  Described a;
  Described b;
  Described c;
};

struct Job {
  Job(Device device, int64_t products) : device(device), products(products) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() {
    product.reset();
    limit_pool(device);
  }

  Device device;
  int64_t products;  ///< Counted at once, since the program may ask when its arrays are gone.
  std::optional<SparseProduct> product;
};

/// The arguments that every step begins with.
struct Step {
  auto with(auto... more) const {
    return std::tuple(handle, op_a, op_b, alpha, a, b, beta, c, type, algorithm, descriptor,
                      more...);
  }

  Operands operands(const Call& call) const {
    decline_unless(descriptor != nullptr && alpha != nullptr && beta != nullptr,
                   "an argument is null");
    decline_unless(op_a == CUSPARSE_OPERATION_NON_TRANSPOSE && op_b == op_a,
                   "an operand is transposed");
    decline_unless(algorithm >= CUSPARSE_SPGEMM_DEFAULT && algorithm <= CUSPARSE_SPGEMM_ALG3,
                   "the algorithm is unknown");
    const Operands all{call.matrix(a), call.matrix(b), call.matrix(c, false)};
    for (const Described* matrix : {&all.a, &all.b, &all.c}) {
      decline_unless(!matrix->is_coo && !matrix->is_csc, "a matrix is not CSR");
      decline_unless(matrix->dtype == dtype_for(type), "the types are mixed");
    }
    decline_unless(all.a.cols == all.b.rows && all.c.rows == all.a.rows && all.c.cols == all.b.cols,
                   "the sizes do not match");
    return all;
  }

  /// Runs `work(call, operands, job)`. The real library knows nothing of a product that Sparsum
  /// has begun, and so can take over none of its steps.
  template <class Signature, class Work>
  cusparseStatus_t follow(const Real<Signature>& real, const Work& work, auto... more) const {
    const std::shared_ptr<Job> job = Registry<Job>::all().find(descriptor);
    if (!job) return std::apply([&](auto... all) { return real.forward(all...); }, with(more...));
    return *attempt(real.name, [&] {
      try {
        const Call call(handle);
        work(call, operands(call), *job);
      } catch (const Declined& declined) {
        throw Refused{CUSPARSE_STATUS_INVALID_VALUE, declined.reason};
      }
    });
  }

  cusparseHandle_t handle;
  cusparseOperation_t op_a;
  cusparseOperation_t op_b;
  const void* alpha;
  cusparseConstSpMatDescr_t a;
  cusparseConstSpMatDescr_t b;
  const void* beta;
  cusparseSpMatDescr_t c;
  cudaDataType type;
  cusparseSpGEMMAlg_t algorithm;
  cusparseSpGEMMDescr_t descriptor;
};

/// If the call is a size query, answers it and returns true.
bool is_query(size_t* bytes, const void* buffer) {
  decline_unless(bytes != nullptr, "the buffer's size is null");
  if (buffer == nullptr) *bytes = token_bytes;
  return buffer == nullptr;
}

}  // namespace

#define STEP_PARAMETERS                                                                           \
  cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void *alpha, \
      cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, const void *beta,                 \
      cusparseSpMatDescr_t c, cudaDataType type, cusparseSpGEMMAlg_t algorithm,                   \
      cusparseSpGEMMDescr_t descriptor
#define STEP \
  Step { handle, op_a, op_b, alpha, a, b, beta, c, type, algorithm, descriptor }

ENTRY_POINT cusparseSpGEMM_workEstimation(STEP_PARAMETERS, size_t* bytes, void* buffer) {
  Registry<Job>::all().erase(descriptor);
  return serve(
      REAL(cusparseSpGEMM_workEstimation), STEP.with(bytes, buffer), [&](const Call& call) {
        const Operands all = STEP.operands(call);
        const int64_t products = is_query(bytes, buffer) ? 0 : count_products(all.a, all.b);
        Registry<Job>::all().set(descriptor,
                                 std::make_shared<Job>(wrap(all.a.runtime()), products));
      });
}

ENTRY_POINT cusparseSpGEMM_getNumProducts(cusparseSpGEMMDescr_t descriptor, int64_t* count) {
  const auto& real = REAL(cusparseSpGEMM_getNumProducts);
  const std::shared_ptr<Job> job = Registry<Job>::all().find(descriptor);
  if (!job || count == nullptr) return real.forward(descriptor, count);
  return *attempt(real.name, [&] { *count = job->products; });
}

ENTRY_POINT cusparseSpGEMM_estimateMemory(STEP_PARAMETERS, float fraction, size_t* bytes,
                                          void* buffer, size_t* compute_bytes) {
  const auto work = [&](const Call&, const Operands&, Job&) {
    decline_unless(algorithm != CUSPARSE_SPGEMM_ALG3 || (fraction > 0 && fraction <= 1),
                   "the chunk fraction is not in (0, 1]");
    if (!is_query(bytes, buffer)) is_query(compute_bytes, nullptr);
  };
  return STEP.follow(REAL(cusparseSpGEMM_estimateMemory), work, fraction, bytes, buffer,
                     compute_bytes);
}

ENTRY_POINT cusparseSpGEMM_compute(STEP_PARAMETERS, size_t* bytes, void* buffer) {
  const auto work = [&](const Call&, const Operands& all, Job& job) {
    if (is_query(bytes, buffer)) return;
    job.product.reset();
    SparseProduct made(all.a, all.b, all.c.base, job.products);
    if (const cusparseStatus_t status = resize(c, made.entries());
        status != CUSPARSE_STATUS_SUCCESS) {
      throw Refused{status, "the result's descriptor cannot be made"};
    }
    job.product = std::move(made);
  };
  return STEP.follow(REAL(cusparseSpGEMM_compute), work, bytes, buffer);
}

ENTRY_POINT cusparseSpGEMM_copy(STEP_PARAMETERS) {
  return STEP.follow(REAL(cusparseSpGEMM_copy), [&](const Call& call, const Operands&, Job& job) {
    const Described to = call.matrix(c);
    decline_unless(
        job.product && job.product->entries() == to.nnz && job.product->rows() == to.rows,
        "this result has not been computed");
    job.product->store(to, call.scalar(alpha, to.dtype), call.scalar(beta, to.dtype));
  });
}

ENTRY_POINT cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t descriptor) {
  Registry<Job>::all().erase(descriptor);
  return REAL(cusparseSpGEMM_destroyDescr).forward(descriptor);
}

}  // namespace sparsum::dropin
