// Each allocation of each operation fails in turn. That must be an error, after which the operands
// are as they were, the call works, and nothing is left over.
#include "core/runtime.hpp"
#include "operations.hpp"
#include "shortage.hpp"
#include "support/native.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Allocations, test_devices());
TEST_ON(GpuAllocations, test_gpus());

enum class Shortage { of_device_memory, of_heap, of_heap_once };

/// Nothing, if the work ends as it may for want of memory.
template <class Work>
std::optional<Results> under(Shortage shortage, Device device, Refusals& refusals,
                             const Work& work) {
  try {
    if (shortage == Shortage::of_device_memory) {
      const DeviceShortage scope(device, refusals);
      return work();
    }
    const HeapShortage scope(refusals);
    return work();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::memory) << error.what();
    EXPECT_THAT(error.what(), testing::HasSubstr("out of memory"));
    EXPECT_THAT(error.what(), testing::Not(testing::StartsWith("sparsum: "))) << "names no call";
  }
  EXPECT_TRUE(refusals.began());
  return std::nullopt;
}

void fail_in_turn(const Call& call, const Operands& originals, Device device, Shortage shortage,
                  int64_t step) {
  const std::vector<double> operands = contents(originals.all());
  const std::vector<double> expected = contents(call.run(Operands(originals, device)));
  const auto before = held(device, originals);
  for (int64_t first = 0;; first += step) {
    SCOPED_TRACE(testing::Message() << call.text << ", at allocation " << first);
    Refusals refusals(first, shortage == Shortage::of_heap_once ? first + 1 : INT64_MAX);
    {
      const Operands in(originals, device);
      if (const auto results = under(shortage, device, refusals, [&] { return call.run(in); })) {
        ASSERT_EQ(contents(*results), expected);
      }
      ASSERT_EQ(contents(in.all()), operands);
      ASSERT_EQ(contents(call.run(in)), expected);
    }
    ASSERT_EQ(held(device, originals), before);
    if (!refusals.began()) {
      ASSERT_GT(first, 0) << "the shortage has no effect";
      return;
    }
    // Only the tiles of a large product take so many blocks, and each tile is like the last.
    if (shortage == Shortage::of_device_memory && first > sized(128, 0))
      first += first / sized(2, 1);
  }
}

void fail_every_call(int side, Device device, Shortage shortage, int64_t step = 1) {
  const Operands originals(side);
  for (const Call& call : calls_for(device)) fail_in_turn(call, originals, device, shortage, step);
}

TEST_P(Allocations, OfDeviceMemoryFailInTurn) {
  const bool skips_some = device() != Device() && is_sanitized && !is_thorough();
  fail_every_call(small_side, device(), Shortage::of_device_memory, skips_some ? 3 : 1);
  if (is_thorough()) fail_every_call(large_side, device(), Shortage::of_device_memory);
}

// A heap that stays full tries the clean-up, and one that recovers shows an error that is
// swallowed.
TEST_P(Allocations, OnTheHeapFailInTurn) {
  // A call makes hundreds of these, and on a GPU thousands.
  int64_t step = device() == Device() ? 1 : 7;
  if (!is_thorough() && (device() != Device() || is_sanitized)) step *= 17;
  fail_every_call(small_side, device(), Shortage::of_heap, step);
  fail_every_call(small_side, device(), Shortage::of_heap_once, step);
}

/// After a failed update from `a` to 2a, `run` must give what it did before, or refuse.
template <class Plan, class Run>
void fail_updates(const SparseMatrix& a, const Run& run) {
  const SparseMatrix doubled = multiply(a, 2);
  const std::vector<double> before = contents({run(Plan(a))});
  const std::vector<double> after = contents({run(Plan(doubled))});
  for (int64_t first = 0;; ++first) {
    SCOPED_TRACE(first);
    Plan plan(a);
    Refusals refusals(first);
    const auto update = [&] { return plan.update(doubled), Results(); };
    if (!under(Shortage::of_heap, a.device(), refusals, update)) {
      try {
        ASSERT_EQ(contents({run(plan)}), before);
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), testing::HasSubstr("call update again"));
      }
      update();
    }
    ASSERT_EQ(contents({run(plan)}), after);
    if (!refusals.began()) return;
  }
}

TEST_P(Allocations, ThatFailInAnUpdateLeaveNoMixtureOfValues) {
  const Operands in(Operands(small_side), device());
  fail_updates<SpmvPlan>(in.a, [&](const SpmvPlan& plan) { return plan(in.x); });
  fail_updates<Solver>(in.a, [&](const Solver& a) { return a(in.x, {.max_iterations = 2}).x; });
}

/// A host of one megabyte, which grants whatever it is asked for.
class LavishHost final : public Runtime {
 public:
  LavishHost() : Runtime({.name = "cpu", .memory = 1 << 20, .largest_allocation = 1 << 20}) {}

  MOCK_METHOD(void, upload, (const Buffer&, const void*, int64_t), (override));
  MOCK_METHOD(void, download, (void*, const Buffer&, int64_t), (override));

 private:
  void* acquire(int64_t bytes) override { return std::malloc(bytes); }
  void release(const Block& block) noexcept override { std::free(block.handle); }
};

TEST(HostAllocations, ThatFitOnlyOneAtATimeAreRefused) {
  LavishHost host;
  Buffer first = host.allocate(600'000);
  EXPECT_ERROR(host.allocate(600'000), memory, "600000 bytes are needed");
  first = {};
  EXPECT_NO_THROW(host.allocate(600'000));
  host.trim();
}

TEST_P(GpuAllocations, AFullHeapDropsNoOwnerBeforeItsWorkEnds) {
  const auto stream = native_stream(device());
  const auto memory = native_memory(device(), 8);
  // The owner is kept for good, and a leak checker finds it from here.
  static auto& owners = *new std::vector<std::weak_ptr<void>>;
  auto owner = std::make_shared<int>();
  owners.push_back(owner);
  std::optional<Array> x = Array::borrow(memory.get(), {1}, DType::float64,
                                         {.device = device(), .owner = std::move(owner)});
  assign(*x, 1);  // Loading the kernel may wait for the device.

  const StreamScope scope(device(), stream.get());
  Gate gate(device(), stream.get());
  assign(*x, 2);
  Refusals refusals(0);
  {
    const HeapShortage shortage(refusals, true);
    x.reset();
  }
  EXPECT_FALSE(owners.back().expired());
  gate.open();
  device().synchronize();
}

}  // namespace
}  // namespace sparsum::test
