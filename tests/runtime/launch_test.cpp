// What small calls ask of the driver: their launches and waits, the replay of sequences, and their
// capture in a caller's graph. The driver is OpenCL's, with graphs that behave like CUDA's.
#include "spgemm/spgemm_support.hpp"
#include "support/watched_driver.hpp"

namespace sparsum::test {
namespace {

class Launches : public testing::Test {
 protected:
  using Graph = std::shared_ptr<WatchedDriver::Graph>;

  void SetUp() override {
    SKIP_WITHOUT(why_missing(DeviceKind::opencl).empty(), "an OpenCL device, such as PoCL");
  }

  static Device made_device(bool has_fences) {
    return wrap(
        own_device({.name = "watched", .memory = 1 << 30, .largest_allocation = 1 << 28},
                   {.local_bytes = 32 << 10, .compute_units = 4, .has_device_fences = has_fences},
                   nullptr, std::make_unique<WatchedDriver>()));
  }

  static Device device() {
    static const Device made = made_device(true);
    return made;
  }

  static WatchedDriver& driver() {
    return static_cast<WatchedDriver&>(static_cast<gpu::GpuRuntime&>(unwrap(device())).driver());
  }

  /// Counts the second call of `work`.
  static WatchedDriver::Counts counts_of(const std::function<void()>& work) {
    work();
    driver().counts = {};
    work();
    return driver().counts;
  }

  static Graph captured(const std::function<void()>& work) {
    static void* const stream = gpu::opencl::api.clCreateCommandQueue(
        static_cast<cl_context>(device().native_context()), first_opencl_device(), 0, nullptr);
    const std::unique_ptr<WatchedDriver, void (*)(WatchedDriver*)> end(
        &driver(), [](WatchedDriver* watched) { watched->capture(nullptr); });
    Graph graph = driver().capture(stream);
    const StreamScope scope(device(), stream);
    work();
    return graph;
  }

  static Array numbers(int64_t count, unsigned seed) {
    return to_array(whole_numbers(count, DType::float64, seed), DType::float64, device());
  }

  static SparseMatrix matrix(const char* name) {
    const HostPattern& pattern = pattern_named(name);
    return to_matrix(pattern, whole_numbers(pattern.nnz(), DType::float64, 1), DType::float64,
                     device());
  }

  static Numbers times(const SparseMatrix& a, const Array& x) {
    return to_numbers(matmul(a.to(Device()), x.to(Device())));
  }
};

TEST_F(Launches, ASmallProductOnAKnownMatrixIsOneAndAllocatesNothing) {
  const SparseMatrix a = matrix("giant rows");
  const Array x = numbers(a.cols(), 2);
  const Array y = numbers(a.rows(), 3);
  const Array wide_x = numbers(3 * a.cols(), 4).reshape({a.cols(), 3});
  const Array wide_y = numbers(3 * a.rows(), 5).reshape({a.rows(), 3});
  const SparseMatrix samples = a.with_values(numbers(a.nnz(), 6));
  const SpmvPlan plan(a);
  const SparseMatrix b = matrix("blocks");
  const SpgemmPlan square(b, b.T());
  const SparseMatrix c = square(b, b.T());
  const std::vector<std::function<void()>> calls = {
      [&] { matmul(a, x, {.out = y}); }, [&] { plan(x, {.out = y}); },
      [&] { matmul(a, wide_x, {.out = wide_y}); },
      [&] { matmul(wide_y, wide_x.T(), {.mask = a, .out = samples}); }};
  for (const auto& call : calls) {
    const WatchedDriver::Counts counts = counts_of(call);
    EXPECT_EQ(counts.launches, 1);
    EXPECT_EQ(counts.waits, 0);
    EXPECT_EQ(peak_of(device(), call), 0);
  }
  EXPECT_TRUE(holds(y, times(a, x)));
  EXPECT_TRUE(holds(wide_y, times(a, wide_x)));
  // The right operand's values are gathered first.
  EXPECT_EQ(counts_of([&] { square(b, b.T(), {.out = c}); }).launches, 2);
}

TEST_F(Launches, ASmallSparseProductWaitsOnce) {
  for (const char* name : {"power law", "blocks"}) {
    const HostMatrix a = with_values(pattern_named(name));
    const SparseMatrix left = on_device(a, device());
    const SparseMatrix right = transpose(left);
    std::optional<SparseMatrix> c;
    EXPECT_EQ(counts_of([&] { c = matmul(left, right); }).waits, 1) << name;
    EXPECT_TRUE(is_exactly(*c, reference_product(a, view(a, Op::transpose), DType::float64)));
  }
}

TEST_F(Launches, JoiningWithinOneGivesTheBitsOfTwo) {
  const auto results = [](Device on) {
    std::vector<Numbers> all;
    for (const char* name : {"giant rows", "power law"}) {
      const SparseMatrix a = on_device(with_values(pattern_named(name)), on);
      const Array x = to_array(fractions(40 * a.cols(), 2), DType::float64, on);
      for (int call = 0; call < 2; ++call) {
        all.push_back(to_numbers(matmul(a, x.slice(0, a.cols()))));
        all.push_back(to_numbers(matmul(a, x.reshape({a.cols(), 40}))));
      }
    }
    const SparseMatrix a = generate("poisson:14").to(on);
    all.push_back(to_numbers(solve(a, to_array(fractions(a.rows(), 3), DType::float64, on)).x));
    return all;
  };
  EXPECT_TRUE(results(device()) == results(made_device(false)));
}

TEST_F(Launches, ASolversIterationIsReplayedAsOneGraph) {
  const SparseMatrix a = generate("poisson:11").to(device());
  const Array b = to_array(fractions(a.rows(), 1), DType::float64, device());
  const SpmvPlan plan(a);
  const LinearFunction function = [&](const Array& x, const Array& y) { plan(x, {.out = y}); };
  for (const SolverMethod method :
       {SolverMethod::cg, SolverMethod::bicgstab, SolverMethod::gmres}) {
    SolverOptions options{.method = method};
    if (method == SolverMethod::gmres) options.restart = 3;
    driver().counts = {};
    const SolveResult plain = solve(function, b, options);
    EXPECT_EQ(driver().counts.graph_launches, 0);
    const SolveResult replayed = solve(a, b, options);
    EXPECT_GT(driver().counts.graph_launches, replayed.iterations / 2);
    ASSERT_TRUE(replayed.converged);
    EXPECT_TRUE(holds(replayed.x, to_numbers(plain.x), 1e-6));
    EXPECT_TRUE(holds(Array(times(a, replayed.x)), to_numbers(b), 1e-5));
  }
}

TEST_F(Launches, ASequenceThatWaitsIsNotReplayed) {
  const Array x = numbers(5, 1);
  int calls = 0;
  const auto count_runs = [&](bool waits) {
    calls = 0;
    const auto work = unwrap(device()).recorded([&] {
      ++calls;
      sparsum::apply(x, "x + 1", {.out = x});
      if (waits) device().synchronize();
    });
    assign(x, 0);
    for (int run = 0; run < 9; ++run) work();
    EXPECT_TRUE(holds(x, Numbers(5, 9)));
    return calls;
  };
  EXPECT_EQ(count_runs(false), 1);
  EXPECT_EQ(count_runs(true), 9);
}

TEST_F(Launches, ACallersGraphReplaysWithNewValues) {
  const SparseMatrix a = matrix("power law");
  const SpmvPlan plan(a);
  const Array x = numbers(a.cols(), 2);
  const Array y = numbers(a.rows(), 3);
  const Array wide_x = numbers(2 * a.cols(), 4).reshape({2, a.cols()}).T();  // It needs a copy.
  std::optional<Array> wide_y;
  const SparseMatrix t = transpose(a);
  const SpgemmPlan product(a, t);
  const SparseMatrix c = product(a, t);
  const Graph graph = captured([&] {
    plan(x, {.out = y});
    wide_y = matmul(a, wide_x);
    product(a, t, {.out = c});
    sparsum::apply(y, "2 * x", {.out = y});
  });
  // Nothing that was prepared only in the graph is taken as done.
  EXPECT_TRUE(holds(matmul(a, x), times(a, x)));

  for (const unsigned seed : {5, 6}) {
    assign(*a.values(), numbers(a.nnz(), seed));
    assign(x, numbers(a.cols(), seed));
    device().trim();
    driver().replay(*graph);
    EXPECT_TRUE(holds(sparsum::apply(y, "x / 2"), times(a, x)));
    EXPECT_TRUE(holds(*wide_y, times(a, wide_x)));
    EXPECT_TRUE(holds(*c.values(), to_numbers(*matmul(a.to(Device()), t.to(Device())).values())));
  }
}

TEST_F(Launches, ACallersGraphKeepsItsMemoryUntilItIsGone) {
  const SparseMatrix a = matrix("band");
  const Array x = numbers(a.cols(), 2);
  const Array y = numbers(a.rows(), 3);
  const Numbers expected = times(a, x);
  const int64_t before = device().memory().in_use;
  Graph graph = captured([&] { matmul(a.copy(), x.copy(), {.out = y}); });
  device().synchronize();
  driver().replay(*graph);
  EXPECT_TRUE(holds(y, expected));
  graph.reset();
  device().synchronize();
  EXPECT_EQ(device().memory().in_use, before);
}

TEST_F(Launches, PlansFollowTheValuesThatAGraphWrites) {
  const SparseMatrix a = matrix("band");
  const Array x = numbers(a.cols(), 2);
  const Graph graph = captured([&] { sparsum::apply(a, "x + 1", {.out = a}); });
  const SpmvPlan plan(a);
  driver().replay(*graph);
  EXPECT_TRUE(holds(plan(x), times(a, x)));
}

TEST_F(Launches, APlanRefusesValuesThatItsGraphWouldNotSee) {
  const SparseMatrix a = matrix("band");
  const Array x = numbers(a.cols(), 2);
  const SparseMatrix other = a.with_values(numbers(a.nnz(), 3));
  SpmvPlan plan(a);
  Graph graph = captured([&] { plan(x); });
  plan.update(a);
  EXPECT_ERROR(plan.update(other), value, "a CUDA graph reads");
  graph.reset();
  plan.update(other);
  EXPECT_TRUE(holds(plan(x), times(other, x)));
}

TEST_F(Launches, ACallThatMustWaitLeavesACaptureIntact) {
  const SparseMatrix a = matrix("blocks");
  const SparseMatrix t = transpose(a);
  const Array x = numbers(a.cols(), 2);
  const Array y = numbers(a.rows(), 3);
  const Graph graph = captured([&] {
    EXPECT_ERROR(matmul(a, t), value, "matmul: ", "waits for the device", "CUDA graph");
    EXPECT_ERROR(x.to(Device()), value, "CUDA graph");
    EXPECT_ERROR(matmul(t.T(), x), value, "against its storage order");
    EXPECT_ERROR(SpmvPlan{a}, value, "making a plan");
    matmul(a, x, {.out = y});
  });
  driver().replay(*graph);
  EXPECT_TRUE(holds(y, times(a, x)));
  EXPECT_TRUE(holds(matmul(t.T(), x), times(a, x)));
}

}  // namespace
}  // namespace sparsum::test
