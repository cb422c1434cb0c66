// The plans that move into the caller's memory. spmv_plan_test.cpp has the one that is built there.
#include "spgemm/spgemm_support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Workspaces, test_devices());

/// One that is as badly aligned as can be.
Array workspace_of(int64_t bytes, Device device) {
  return Array::full({bytes + 1}, true, DType::boolean, device).slice(1, bytes + 1);
}

TEST_P(Workspaces, HoldAllOfASpgemmPlan) {
  const AsLarge large;  // On a GPU, the plan of so small a product would hold nothing.
  const HostMatrix left = with_values(pattern_named("blocks"));
  const HostMatrix right =
      with_values(scattered(static_cast<int32_t>(left.pattern.cols), 90, 40, 1));
  const HostMatrix expected = reference_product(left, right, DType::float64);
  const SparseMatrix a = on_device(left, device());
  const auto widely = [&] {
    const WideOffsets wide;
    return on_device(right, device());
  };
  std::vector<SparseMatrix> factors = {on_device(right, device()),
                                       as_view(right, Op::transpose, device())};
  if (device() == Device()) factors.push_back(widely());
  for (const SparseMatrix& b : factors) {
    const int64_t bytes = SpgemmPlan::workspace_bytes(a, b);
    const Array workspace = workspace_of(bytes, device());
    std::optional<SpgemmPlan> plan(std::in_place, a, b, SpgemmPlanOptions{.workspace = workspace});
    const SparseMatrix c = (*plan)(a, b);
    EXPECT_TRUE(is_exactly(c, expected));
    EXPECT_TRUE(is_exactly((*plan)(a, b, {.out = c}), expected));
    const int64_t with_plan = device().memory().in_use;
    plan.reset();
    EXPECT_EQ(device().memory().in_use, with_plan);
    EXPECT_ERROR(SpgemmPlan(a, b, {.workspace = workspace.slice(0, bytes - 257)}), memory,
                 "too small", std::to_string(bytes));
  }
}

TEST_P(Workspaces, HoldAllOfAnAssemblyPlan) {
  const Array rows = array<int32_t>({1, 0, 1, 0, 1});
  const Array columns = array<int32_t>({1, 0, 0, 0, 1});
  const Array workspace = workspace_of(AssemblyPlan::workspace_bytes(5), device());
  std::optional<AssemblyPlan> plan = AssemblyPlan({2, 2}, rows, columns, {.workspace = workspace});
  const SparseMatrix a = (*plan)(array<double>({1, 2, 4, 8, 16}));
  EXPECT_TRUE(is_exactly(a, {{"assembled", 2, {0, 1, 3}, {0, 0, 1}}, {10, 4, 17}}));
  const int64_t with_plan = device().memory().in_use;
  plan.reset();
  EXPECT_EQ(device().memory().in_use, with_plan);
  EXPECT_ERROR(AssemblyPlan::workspace_bytes(-1), value, "-1 triplets");
}

TEST_P(Workspaces, AreKeptApartAndWatched) {
  const Array indices = array<int32_t>({0});
  const Array one = array<double>({1});
  const SparseMatrix a = SparseMatrix::from_coo({1, 1}, indices, indices, one);
  const Array workspace = Array::full({1 << 16}, 0.0, DType::float64, device());
  const Array inside = workspace.slice(1000, 1001);
  const SparseMatrix lodger = a.with_values(inside, {.copy = false});
  EXPECT_ERROR(SpgemmPlan(a, lodger, {.workspace = workspace}), value, "overlaps the matrix");
  EXPECT_ERROR(AssemblyPlan({1, 1}, indices, indices, {.workspace = indices}), value,
               "overlaps the indices");
  EXPECT_ERROR(SpgemmPlan(a, a, {.workspace = a.indices()}), value, "writable");

  const SpgemmPlan product(a, a, {.workspace = workspace});
  EXPECT_ERROR(product(lodger, a), value, "overlaps the plan's workspace");
  EXPECT_ERROR(product(a, a, {.out = lodger}), value, "overlaps the plan's workspace");
  const AssemblyPlan assemble({1, 1}, indices, indices, {.workspace = workspace});
  EXPECT_ERROR(product(a, a), value, "another use");
  EXPECT_ERROR(assemble(inside), value, "overlap the plan's workspace");
  EXPECT_ERROR(assemble(one, {lodger}), value, "overlap the plan's workspace");
  EXPECT_EQ(assemble(one).values()->item<double>(), 1);
  assign(inside, Scalar(2.0));
  EXPECT_ERROR(assemble(one), value, "another use");
  EXPECT_ERROR(assemble.entries(), value, "another use");
}

}  // namespace
}  // namespace sparsum::test
