// Each operation is interrupted at each place where it polls. The caller's own exception must come
// out, after which the operands are as they were, the call works, and nothing is left over.
#include "core/interrupt.hpp"
#include "operations.hpp"

namespace sparsum::test {
namespace {

class Interruptions : public OnDevice {
  void SetUp() override { interval_ = std::exchange(Interrupts::interval, {}); }
  void TearDown() override { Interrupts::interval = interval_; }

  std::chrono::milliseconds interval_{};
};

INSTANTIATE_TEST_SUITE_P(, Interruptions, testing::ValuesIn(test_devices()), device_label);

struct Stop {};

/// Returns whether the call polled often enough to be stopped. Like a signal, the check throws only
/// once, so an exception that the library swallows does not come again.
bool stop_at(int64_t poll, const Call& call, const Operands& in) {
  const InterruptScope scope([&] {
    if (poll-- == 0) throw Stop();
  });
  try {
    call.run(in);
  } catch (const Stop&) {
    return true;
  }
  EXPECT_GE(poll, 0) << "the interrupt was swallowed";
  return false;
}

TEST_P(Interruptions, AtEachPollLeaveNothingBehind) {
  const Operands originals(is_thorough() ? large_side : small_side);
  const std::vector<double> operands = contents(originals.all());
  int64_t stops = 0;
  for (const Call& call : calls_for(device())) {
    const std::vector<double> expected = contents(call.run(Operands(originals, device())));
    const auto before = held(device(), originals);
    // Later polls repeat the places of earlier ones, so they are sampled.
    for (int64_t poll = 0;; poll += 1 + poll / sized(32, 1), ++stops) {
      SCOPED_TRACE(testing::Message() << call.text << ", at poll " << poll);
      {
        const Operands in(originals, device());
        if (!stop_at(poll, call, in)) break;
        ASSERT_EQ(contents(in.all()), operands);
        ASSERT_EQ(contents(call.run(in)), expected);
      }
      ASSERT_EQ(held(device(), originals), before);
    }
  }
  EXPECT_GT(stops, 0);
}

}  // namespace
}  // namespace sparsum::test
