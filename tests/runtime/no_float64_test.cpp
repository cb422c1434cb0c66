// Whole jobs in single precision, on a device without float64, such as Intel's Arc and Iris Xe.
#include "support/own_device.hpp"
#include "support/support.hpp"

namespace sparsum::test {
namespace {

/// It also has the least local memory, and reports no cache.
gpu::GpuRuntime& single_precision_device() {
  static gpu::GpuRuntime& device = own_device(
      {.name = "single", .memory = 1 << 30, .largest_allocation = 1 << 28, .has_float64 = false},
      {.local_bytes = 32 << 10, .compute_units = 2});
  return device;
}

struct SingleJob {
  const char* name;
  Array (*run)(const SparseMatrix& a, const Array& x);
};

#define JOB(name, ...)                                                           \
  SingleJob {                                                                    \
    #name, [](const SparseMatrix& a, [[maybe_unused]] const Array& x) -> Array { \
      return __VA_ARGS__;                                                        \
    }                                                                            \
  }

const std::array single_jobs = {
    JOB(Products, matmul(matmul(a.T(), a, {.top_k = 3}), x)),
    JOB(Statistics, mean(normalize(a), {Per::column})),
    JOB(Solve, solve(a, x).x),
    JOB(Gmres, solve(a, x, {SolverMethod::gmres, IncompleteLu()}).x),
    JOB(Multigrid, solve(a, x, {.preconditioner = Multigrid{.max_coarse = 9}}).x),
    JOB(LeastSquares, lstsq(a, x).x),
    JOB(Smallest, eigsh(a, {.k = 1, .which = Which::smallest}).values),
    JOB(Eigs, eigs(a, {.k = 1}).values.astype(DType::float32)),
    JOB(Pca, svds(a, {.k = 1, .center = true, .scale = true}).values),
    JOB(Paths, graph::sssp(apply(a, "abs"), 0)),
    JOB(Pagerank, graph::pagerank(a, {.dtype = DType::float32})),
    JOB(Cores, graph::core_numbers(a)),
    JOB(Strong, graph::components(triu(a), {.strong = true})),
    JOB(Forest, graph::spanning_forest(a).values().value()),
};

class NoFloat64 : public testing::TestWithParam<SingleJob> {};
INSTANTIATE_TEST_SUITE_P(, NoFloat64, testing::ValuesIn(single_jobs),
                         [](const auto& job) { return job.param.name; });

TEST_P(NoFloat64, GivesTheResultOfTheCpu) {
  SKIP_WITHOUT(why_missing(DeviceKind::opencl).empty(), "an OpenCL device, such as PoCL");
  if (!is_thorough()) GTEST_SKIP() << "needs SPARSUM_TEST_THOROUGH";
  const auto run_on = [&](Device device) {
    const SparseMatrix a = generate("poisson:5").astype(DType::float32).to(device);
    return GetParam()
        .run(a, Array::full({a.rows()}, 1, DType::float32, device))
        .to(Device())
        .to_vector<float>();
  };
  const std::vector<float> wanted = run_on(Device());
  EXPECT_THAT(
      run_on(wrap(single_precision_device())),
      testing::Pointwise(testing::FloatNear(1e-3F * std::abs(std::ranges::max(wanted))), wanted));
  for (const gpu::Program& program : single_precision_device().programs()) {
    ASSERT_THAT(program.source({}).text, testing::Not(testing::ContainsRegex("[^_]double")))
        << program.files().back();
  }
}

}  // namespace
}  // namespace sparsum::test
