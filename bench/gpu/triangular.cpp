// Triangular solves and incomplete factorisations, beside cuSPARSE's SpSV, csrilu02 and csric02.
// Its buffers are allocated before the clock starts, and it gets only the triangle where that
// suffices.
#include "gpu/peers.hpp"
#include "matrices.hpp"

namespace bench {
namespace {

using sparsum::Array;
using sparsum::Device;
using sparsum::SparseMatrix;

constexpr double unit_alpha = 1;

/// A symmetric matrix on the pattern of A + Aᵀ, whose inverse and factors' inverses are positive.
SparseMatrix dominant(const SparseMatrix& a) {
  const SparseMatrix beside = select(add(a, a.T()), "i != j");
  const Array sums = add(reduce(beside, {.per = sparsum::Per::row}), 1);
  return add(from_diagonal(sums), beside, {.beta = -1});
}

Array bytes_on(Device device, size_t bytes) {
  return Array::empty({static_cast<int64_t>(bytes)}, sparsum::DType::boolean, device);
}

/// One analysed triangle in cuSPARSE.
class Spsv {
 public:
  Spsv(const SparseMatrix& a, const Array& b, cusparseFillMode_t mode, cusparseDiagType_t diagonal)
      : x(b.copy()), b_(b) {
    matrix_ = describe_sparse(
        {1, a.offsets(), a.indices(), a.values().value()}, [&](auto* made, auto... arrays) {
          return cusparseCreateCsr(made, a.rows(), a.cols(), a.nnz(), arrays..., index_type,
                                   index_type, index_base, CUDA_R_64F);
        });
    check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_FILL_MODE, &mode, sizeof mode));
    check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                    sizeof diagonal));
    check(cusparseCreateDnVec(&from_, b.size(), b.data(), CUDA_R_64F));
    check(cusparseCreateDnVec(&to_, b.size(), x.data(), CUDA_R_64F));
    check(cusparseSpSV_createDescr(&analysis_));
    size_t bytes = 0;
    call(cusparseSpSV_bufferSize, &bytes);
    buffer_ = bytes_on(b.device(), bytes);
    analyse();
  }
  ~Spsv() {
    cusparseSpSV_destroyDescr(analysis_);
    cusparseDestroyDnVec(from_);
    cusparseDestroyDnVec(to_);
  }
  Spsv(const Spsv&) = delete;
  Spsv& operator=(const Spsv&) = delete;

  void analyse() const { call(cusparseSpSV_analysis, buffer_.data()); }
  void solve() const { call(cusparseSpSV_solve); }

  const Array x;

 private:
  template <class Function, class... Last>
  void call(Function function, Last... last) const {
    check(function(handle(), plain, &unit_alpha, matrix_.get(), from_, to_, CUDA_R_64F,
                   CUSPARSE_SPSV_ALG_DEFAULT, analysis_, last...));
  }

  Array b_;
  Array buffer_ = b_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  cusparseDnVecDescr_t from_ = nullptr;
  cusparseDnVecDescr_t to_ = nullptr;
  cusparseSpSVDescr_t analysis_ = nullptr;
};

void enter_substitutions(const SparseMatrix& lower, const Array& b,
                         const std::vector<Device>& devices, Field& field) {
  const auto expected =
      std::make_shared<std::vector<double>>(solve_triangular(lower, b).to_vector<double>());
  const Device cuda = devices.front();
  for (const Device device : devices) {
    const std::string name = device == cuda ? "sparsum" : "opencl";
    const SparseMatrix a = lower.to(device);
    const Array right = b.to(device);
    const Array x = right.copy();
    const auto is_right = [=] { return matches(x, *expected); };
    field.push_back({name + " solve", [=, plan = sparsum::TriangularPlan(a)] { plan(right, {x}); },
                     device, is_right});
    field.push_back({name + " analysis", [=] { sparsum::TriangularPlan(a, {.lower = true}); },
                     device, is_right});
  }
  const auto spsv = std::make_shared<Spsv>(lower.to(cuda), b.to(cuda), CUSPARSE_FILL_MODE_LOWER,
                                           CUSPARSE_DIAG_TYPE_NON_UNIT);
  const auto is_right = [=] { return matches(spsv->x, *expected); };
  field.push_back({"cusparse analysis", [=] { spsv->analyse(); }, cuda, is_right});
  field.push_back({"cusparse solve", [=] { spsv->solve(); }, cuda, is_right});
}

/// The functions of one of cuSPARSE's factorisations.
template <class Info>
struct Legacy {
  cusparseStatus_t (*create)(Info**);
  cusparseStatus_t (*destroy)(Info*);
  std::function<cusparseStatus_t(cusparseHandle_t, int, int, cusparseMatDescr_t, double*,
                                 const int*, const int*, Info*, int*)>
      size;
  using Step =
      std::function<cusparseStatus_t(cusparseHandle_t, int, int, cusparseMatDescr_t, double*,
                                     const int*, const int*, Info*, cusparseSolvePolicy_t, void*)>;
  Step analyse;
  Step factorise;
};

/// `apply` applies the inverse that the peer's factors stand for.
template <class Info>
void enter_factorisation(const std::string& job, const sparsum::NamedPreconditioner& ours,
                         const SparseMatrix& whole, const SparseMatrix& stored, const Array& b,
                         Device cuda, const Legacy<Info>& peer,
                         const std::function<Array(const SparseMatrix&, const Array&)>& apply,
                         Field& field) {
  const auto expected = std::make_shared<std::vector<double>>(
      sparsum::BuiltPreconditioner(ours, whole)(b).to_vector<double>());
  const SparseMatrix a = whole.to(cuda);
  const Array right = b.to(cuda);
  const auto built = std::make_shared<sparsum::BuiltPreconditioner>(ours, a);
  const auto ours_is_right = [=] { return matches((*built)(right), *expected); };
  field.push_back({"sparsum " + job, [=] { *built = {ours, a}; }, cuda, ours_is_right});
  field.push_back({"sparsum " + job + " update", [=] { built->update(a); }, cuda, ours_is_right});

  const SparseMatrix given = stored.to(cuda);
  const SparseMatrix factors = given.copy();
  cusparseMatDescr_t made = nullptr;
  check(cusparseCreateMatDescr(&made));
  const std::shared_ptr<cusparseMatDescr> description(made, cusparseDestroyMatDescr);
  Info* made_info = nullptr;
  check(peer.create(&made_info));
  const auto call = [=, info = std::shared_ptr<Info>(made_info, peer.destroy)](const auto& function,
                                                                               auto... last) {
    check(function(handle(), static_cast<int>(a.rows()), static_cast<int>(factors.nnz()),
                   description.get(), static_cast<double*>(factors.values()->data()),
                   static_cast<const int*>(factors.offsets().data()),
                   static_cast<const int*>(factors.indices().data()), info.get(), last...));
  };
  int bytes = 0;
  call(peer.size, &bytes);
  const Array buffer = bytes_on(cuda, bytes);
  const auto is_right = [=] { return matches(apply(factors, right), *expected); };
  const auto reset = [=] { assign(*factors.values(), *given.values()); };
  for (const auto policy : {CUSPARSE_SOLVE_POLICY_USE_LEVEL, CUSPARSE_SOLVE_POLICY_NO_LEVEL}) {
    const std::string name =
        "cusparse " + job + (policy == CUSPARSE_SOLVE_POLICY_USE_LEVEL ? " by levels" : " plain");
    const auto factorise = [=] { call(peer.factorise, policy, buffer.data()); };
    const auto build = [=] {
      call(peer.analyse, policy, buffer.data());
      factorise();
    };
    field.push_back({name, build, cuda, is_right, reset});
    field.push_back({name + " update", factorise, cuda, is_right, reset});
  }
}

}  // namespace

Suite triangular_suite(Suite suite, const std::optional<Device>& opencl) {
  suite.title = "Triangular solves and incomplete factorisations";
  suite.matrices = with_real_matrices(
      {"stencil7:128", "stencil27:96", "fem3:48", "uniform:2097152:8", "rmat:16"}, 20'000'000);
  std::erase_if(suite.matrices,
                [](const std::string& name) { return short_name(name) == "BOYD2_A"; });
  suite.small_class = SmallClass::squared;
  suite.needs_transposed_product = false;
  suite.figures = {milliseconds("solve ms", "sparsum solve"),
                   milliseconds("analysis ms", "sparsum analysis"),
                   milliseconds("ILU ms", "sparsum ilu"), milliseconds("IC ms", "sparsum ic")};
  suite.comparisons = {{"solve", "sparsum solve", "cusparse solve"},
                       {"analysis", "sparsum analysis", "cusparse analysis"},
                       {"ILU", "sparsum ilu", "cusparse ilu (by levels|plain)"},
                       {"ILU update", "sparsum ilu update", "cusparse ilu .* update"},
                       {"IC", "sparsum ic", "cusparse ic (by levels|plain)"},
                       {"IC update", "sparsum ic update", "cusparse ic .* update"},
                       {"OpenCL", "opencl solve", "sparsum solve"}};
  std::vector devices = {suite.device};
  if (opencl) devices.push_back(*opencl);
  suite.enter = [=](const Problem& problem, Field& field, Json& /*notes*/) {
    const SparseMatrix a = dominant(problem.a);
    const Array b = problem.x.slice(0, a.rows());
    enter_substitutions(tril(a), b, devices, field);
    enter_factorisation<csrilu02Info>(
        "ilu", sparsum::IncompleteLu(), a, a, b, devices.front(),
        {cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info, cusparseDcsrilu02_bufferSize,
         cusparseDcsrilu02_analysis, cusparseDcsrilu02},
        [](const SparseMatrix& lu, const Array& r) {
          return solve_triangular(lu, solve_triangular(lu, r, {true, true}), {false});
        },
        field);
    enter_factorisation<csric02Info>(
        "ic", sparsum::IncompleteCholesky(), a, tril(a), b, devices.front(),
        {cusparseCreateCsric02Info, cusparseDestroyCsric02Info, cusparseDcsric02_bufferSize,
         cusparseDcsric02_analysis, cusparseDcsric02},
        [](const SparseMatrix& l, const Array& r) {
          return solve_triangular(l.T(), solve_triangular(l, r));
        },
        field);
  };
  return suite;
}

}  // namespace bench
