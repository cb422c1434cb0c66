// What a plan promises beyond the product: snapshots, patterns, limits and workspaces.
#include <bit>

#include "core/handles.hpp"
#include "ops/spmv/spmv_plan.hpp"
#include "support/reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Plans, test_devices());
TEST_ON(LargePlans, test_devices());

/// A matrix on a named pattern, with an operand and their product.
struct Case {
  Case(const std::string& name, Device device, Op op = Op::none, unsigned seed = 1)
      : pattern(pattern_named(name)),
        values(whole_numbers(pattern.nnz(), DType::float64, seed)),
        a(view(to_matrix(pattern, values, DType::float64, device), op)),
        x(to_array(whole_numbers(a.cols(), DType::float64, 9), DType::float64, device)),
        product(reference_product(pattern, values, op, to_numbers(x))) {}

  const HostPattern& pattern;
  Numbers values;
  SparseMatrix a;
  Array x;
  Numbers product;
};

TEST_P(Plans, UpdateTakesNewValuesOnAnEqualPattern) {
  for (const Op op : {Op::none, Op::transpose}) {
    const Case first("power law", device(), op);
    SpmvPlan plan(first.a.with_values(Array::full({first.a.nnz()}, 0, DType::float64, device())));
    EXPECT_TRUE(holds(plan(first.x), Numbers(first.a.rows())));
    plan.update(first.a);
    EXPECT_TRUE(holds(plan(first.x), first.product));

    const WideOffsets wide;
    const Case second("power law", device(), op, 2);
    plan.update(second.a);
    EXPECT_TRUE(holds(plan(second.x), second.product));
  }
}

void check_replacing_step(const std::vector<HostPattern>& patterns, Device device) {
  for (const HostPattern& pattern : patterns) {
    if (pattern.rows() == 0) continue;
    const Case given(pattern.name, device);
    const Numbers u = whole_numbers(given.a.rows(), DType::float64, 3);
    const Numbers v = whole_numbers(given.a.rows(), DType::float64, 4);
    Numbers expected;
    for (size_t i = 0; i < u.size(); ++i)
      expected.push_back(2.0 * given.product[i] - 3.0 * u[i] + 5.0 * v[i]);
    const Array y = to_array(u, DType::float64, device);
    const Array other = to_array(v, DType::float64, device);
    layout_of(SpmvPlan(given.a))
        .run({{Element::of(2.0), Element::of(-3.0), true, OldValue::replaced},
              unwrap(given.x).buffer,
              unwrap(y).buffer,
              unwrap(y).buffer,
              unwrap(other).buffer,
              Element::of(5.0)});
    EXPECT_TRUE(holds(y, expected)) << pattern.name;
  }
}

TEST_P(Plans, AddTwoFurtherVectorsInTheirLastStep) {
  check_replacing_step(awkward_patterns(), device());
  const AsLarge large;
  check_replacing_step(awkward_patterns(), device());
}

TEST_P(LargePlans, AddTwoFurtherVectorsInEveryLayout) {
  const AsLarge large;
  check_replacing_step(large_patterns(), device());
}

/// The values of the last third all differ. The others are `distinct` many, in rotation.
Numbers repeating_values(int64_t count, int64_t distinct) {
  Numbers values(count);
  for (int64_t p = 0; p < count; ++p) {
    values[p] = static_cast<double>(3 * p > 2 * count ? p : p % distinct) - 100;
  }
  return values;
}

void check_repeating_values(const HostPattern& pattern, DType dtype, Device device,
                            const std::vector<int64_t>& counts) {
  const Numbers x = whole_numbers(pattern.cols, dtype, 2);
  std::optional<SpmvPlan> plan;
  for (const int64_t distinct : counts) {
    SCOPED_TRACE(distinct);
    const Numbers values = repeating_values(pattern.nnz(), distinct);
    const SparseMatrix a = to_matrix(pattern, values, dtype, device);
    if (plan) plan->update(a);
    if (!plan) plan.emplace(a);
    EXPECT_TRUE(holds((*plan)(to_array(x, dtype, device)),
                      reference_product(pattern, values, Op::none, x)));
  }
  if (device.kind() != DeviceKind::cpu) {
    EXPECT_THAT(plan->layout(), testing::HasSubstr("values as bytes"));
  }
}

TEST_P(Plans, LargePatternsStoreRepeatedValuesAsBytes) {
  const AsLarge large;
  for (const char* name : {"large stencil", "large band", "large power law", "giant rows"}) {
    SCOPED_TRACE(name);
    check_repeating_values(pattern_named(name), DType::float64, device(), {2, 224, 225, 5000, 9});
  }
  check_repeating_values(pattern_named("large stencil"), DType::complex128, device(), {20});
}

TEST_P(Plans, LargePatternsKeepApartValuesThatHashAlike) {
  const AsLarge large;
  // The high word undoes what the low word adds to the hash in slices_code.cl.
  const auto with_low_word = [](uint32_t low) {
    const uint32_t tag = low * 0x9e3779b1U;
    const uint32_t high = tag ^ tag >> 15U ^ 0x3ff00000U;
    return std::bit_cast<double>(uint64_t{high} << 32U | low);
  };
  const HostPattern& pattern = pattern_named("rows of 254");
  Numbers values(pattern.nnz(), with_low_word(0));
  values[values.size() / 2] = with_low_word(1);
  const SpmvPlan plan(to_matrix(pattern, values, DType::float64, device()));
  EXPECT_TRUE(holds(plan(Array::full({pattern.cols}, 1, DType::float64, device())),
                    reference_product(pattern, values, Op::none, Numbers(pattern.cols, 1))));
}

TEST_P(Plans, RefuseAnyOtherPattern) {
  const auto matrix = [](const HostPattern& pattern) {
    return to_matrix(pattern, {1, 2}, DType::float64, device());
  };
  const SparseMatrix a = matrix({"planned", 2, {0, 2, 2}, {0, 1}});
  SpmvPlan plan(a);
  EXPECT_ERROR(plan.update(matrix({"other offsets", 2, {0, 1, 2}, {0, 1}})), value,
               "SpmvPlan::update: ", "another pattern");
  EXPECT_ERROR(plan.update(a.T()), value, "another pattern");
  EXPECT_ERROR(plan.update(matrix({"other shape", 3, {0, 2, 2}, {0, 1}})), value, "2 x 2", "2 x 3");
  EXPECT_ERROR(plan.update(a.with_values(std::nullopt)), type, "with values");
  EXPECT_ERROR(plan.update(a.with_values(array<Number>({1, 2}))), type, "complex128");
  EXPECT_TRUE(holds(plan(array<double>({1, 10})), {21, 0}));

  SpmvPlan diagonal(matrix({"diagonal", 2, {0, 1, 2}, {0, 1}}));
  EXPECT_ERROR(diagonal.update(matrix({"other columns", 2, {0, 1, 2}, {1, 0}})), value,
               "another pattern");
}

TEST_P(Plans, GoStaleWhenSparsumRewritesTheirValues) {
  // The values and an unrelated result share one allocation.
  const Array memory = array<double>({1, 2, 0, 0});
  const SparseMatrix a = to_matrix({"diagonal", 2, {0, 1, 2}, {0, 1}}, device())
                             .with_values(memory.slice(0, 2), {.copy = false});
  const Array x = array<double>({3, 5});
  SpmvPlan plan(a);
  plan(x, {.out = memory.slice(2, 4)});
  EXPECT_TRUE(holds(plan(x), {3, 10}));
  matmul(a, x, {.out = a.values()});
  EXPECT_ERROR(plan(x), value, "SpmvPlan: ", "call update");
  plan.update(a);
  EXPECT_TRUE(holds(plan(x), {9, 50}));
  // Values to which a pointer has been given out are followed, whoever writes them.
  matmul(a, x, {.out = Array::borrow(memory.data(), {2}, DType::float64, {.device = device()})});
  EXPECT_TRUE(holds(plan(x), {27, 250}));
}

TEST_P(Plans, RefuseOverlapAndWiderTypes) {
  const Case square("band", device());
  const SpmvPlan plan(square.a);
  EXPECT_ERROR(plan(square.x, {.out = square.x}), value, "overlaps");
  EXPECT_ERROR(plan(square.x, {.alpha = Number(0, 1)}), type, "float64", "complex128");
  EXPECT_TRUE(holds(plan(square.x.astype(DType::float32)), square.product));

  // Two columns of one array interleave without overlapping.
  const Array both = Array::full({square.a.rows(), 2}, 0, DType::float64, device());
  const auto column = [&](int64_t index) {
    return Array::borrow(both.data(), {square.a.rows()}, DType::float64,
                         {.device = device(), .strides = {2}, .byte_offset = 8 * index});
  };
  EXPECT_TRUE(holds(plan(column(0), {.out = column(1)}), Numbers(square.a.rows())));
}

TEST_P(Plans, RunWithoutAllocating) {
  for (const char* name : {"band", "one row"}) {
    const Case given(name, device());
    const SpmvPlan plan(given.a);
    const Array y = Array::empty({given.a.rows()}, DType::float64, device());
    int allocations = 0;
    device().set_allocator([&](int64_t, void*) { return ++allocations, nullptr; });
    EXPECT_NO_THROW(plan(given.x, {.out = y}));
    device().set_allocator({});
    EXPECT_EQ(allocations, 0);
    EXPECT_TRUE(holds(y, given.product));
  }
}

TEST_P(Plans, ObeyTheirMemoryLimit) {
  const AsLarge large;
  const Case given("blocks", device(), Op::transpose);
  const int64_t wanted = SpmvPlan(given.a, {.memory_limit = 1 << 30}).bytes();
  const int64_t values_alone = 8 * given.a.nnz();
  ASSERT_GT(wanted, values_alone + 1024);
  for (int64_t limit = wanted; limit >= values_alone + 1024; limit -= 700) {
    const SpmvPlan plan(given.a, {.memory_limit = limit});
    EXPECT_LE(plan.bytes(), limit);
    EXPECT_TRUE(holds(plan(given.x), given.product)) << limit;
  }
  EXPECT_EQ(SpmvPlan(given.a, {.memory_limit = values_alone + 1024}).layout(), "CSR");
  EXPECT_ERROR(SpmvPlan(given.a, {.memory_limit = 1000}), memory, "needs at least", "may use 1000");
}

void check_in_workspace(const HostPattern& pattern, Device device) {
  SCOPED_TRACE(pattern.name);
  const Case given(pattern.name, device);
  const int64_t bytes = SpmvPlan::workspace_bytes(given.a.shape(), given.a.nnz(), DType::float64);
  // The workspace is full of NaN, starts at an odd place, and has a guard behind it.
  const int64_t length = (bytes + 7) / 8;
  const Array memory = Array::full({length + 2}, NAN, DType::float64, device);
  device.synchronize();
  const int64_t before = device.memory().in_use;
  const SpmvPlan plan(given.a, {.workspace = memory.slice(1, length + 1)});
  EXPECT_EQ(device.memory().in_use, before);
  EXPECT_LE(plan.bytes(), bytes);
  EXPECT_TRUE(holds(plan(given.x), given.product));
  EXPECT_TRUE(std::isnan(memory.slice(length + 1, length + 2).to_vector<double>()[0]));
}

TEST_P(Plans, LiveInTheCallersWorkspace) {
  for (const HostPattern& pattern : awkward_patterns()) check_in_workspace(pattern, device());

  const Case given("band", device());
  EXPECT_ERROR(SpmvPlan(given.a, {.workspace = Array::empty({10}, DType::int32, device())}), memory,
               "needs at least");
  EXPECT_ERROR(SpmvPlan(given.a, {.workspace = given.a.values()}), value, "overlaps");
  const Array shared = Array::empty({1 << 14}, DType::int64, device());
  SpmvPlan first(given.a, {.workspace = shared});
  const SpmvPlan second(given.a, {.workspace = shared});
  EXPECT_ERROR(first(given.x), value, "another use");
  EXPECT_ERROR(first.update(given.a), value, "another use");
  EXPECT_TRUE(holds(second(given.x), given.product));
  EXPECT_ERROR(SpmvPlan::workspace_bytes({2, 2}, 5, DType::float64), value,
               "cannot have 5 entries");
}

TEST_P(Plans, LargePatternsLiveInTheCallersWorkspace) {
  const AsLarge large;
  for (const HostPattern& pattern : large_patterns()) check_in_workspace(pattern, device());
}

}  // namespace
}  // namespace sparsum::test
