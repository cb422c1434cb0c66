// Threads that make calls at random, on operands and plans that they share.
#include <malloc.h>

#include <barrier>
#include <cstring>
#include <random>
#include <thread>

#include "operations.hpp"

/// AddressSanitizer has a heap of its own. Without it, this is null.
[[gnu::weak, gnu::visibility("default")]] size_t sanitized_heap_in_use() asm(
    "__sanitizer_get_current_allocated_bytes");

namespace sparsum::test {
namespace {

TEST_ON(MixedCalls, test_devices());

constexpr int threads = 4;
constexpr int rounds = 10;

using Answers = std::vector<std::vector<double>>;

Answers answers_in_turn(const std::vector<Call>& calls, const Operands& in) {
  Answers answers;
  for (const Call& call : calls) answers.push_back(contents(call.run(in)));
  return answers;
}

void call_at_random(const std::vector<Call>& calls, const Operands& in, const Answers& answers,
                    int count, unsigned seed) {
  std::mt19937 random(seed);
  for (int i = 0; i < count; ++i) {
    const size_t pick = random() % calls.size();
    const Call& call = calls[pick];
    ASSERT_NO_THROW(ASSERT_EQ(contents(call.run(in)), answers[pick]) << call.text) << call.text;
  }
}

/// Starts this thread's OpenMP threads, and has each make every call on the CPU, so that each holds
/// the scratch that it keeps. Ordinary calls can start them at any time, because loops stay on the
/// calling thread while the machine is busy.
void warm_up_openmp(const Operands& originals) {
  const std::vector<Call> calls = calls_for(Device());
  const Operands in(originals, Device());
#pragma omp parallel num_threads(thread_count())
  answers_in_turn(calls, in);
}

/// Each thread does `work(seed)` once a round, and all wait for `check(round)`. The threads stay,
/// since an OpenMP runtime may keep a record of each that it has met.
void run_rounds(const std::function<void(unsigned)>& work, const std::function<void(int)>& check) {
  int done = 0;
  std::barrier end_of_round(threads, [&]() noexcept { check(done++); });
  std::array<std::jthread, threads> workers;
  for (int thread = 0; thread < threads; ++thread) {
    workers[thread] = std::jthread([&, thread] {
      for (int round = 0; round < rounds; ++round) {
        work(round * threads + thread);
        end_of_round.arrive_and_wait();
      }
    });
  }
}

/// Without the pools, once the drivers have let go of finished work.
int64_t heap_in_use(Device device) {
  device.synchronize();
  device.trim();
  Device().trim();
  if (sanitized_heap_in_use != nullptr) return static_cast<int64_t>(sanitized_heap_in_use());
  const auto heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

/// The most free bytes that count as in use. glibc keeps some for each thread, unless told not to,
/// and a driver may have a thread for each core.
int64_t hidden_by_malloc() {
  const char* const set = std::getenv("GLIBC_TUNABLES");
  if (set != nullptr && std::strstr(set, "tcache_count=0") != nullptr) return 0;
  return (std::thread::hardware_concurrency() + threads) * (int64_t{256} << 10);
}

/// NVIDIA's racecheck loses track of launches from several threads, so this is its test.
TEST_P(MixedCalls, FromOneThreadGiveTheSameBits) {
  const std::vector<Call> calls = calls_for(device());
  const Operands in(Operands(small_side), device());
  const Answers first = answers_in_turn(calls, in);
  EXPECT_EQ(answers_in_turn(calls, in), first);
}

TEST_P(MixedCalls, FromFourThreadsGiveTheSameBitsInFlatMemory) {
  const bool is_quick = device() == Device() && !is_sanitized;
  const int calls_per_round = is_quick || is_thorough() ? 1000 : sized(100, threads);
  const std::vector<Call> calls = calls_for(device());
  const Operands originals(small_side);
  const int64_t at_first = device().memory().in_use;
  const Answers answers = answers_in_turn(calls, Operands(originals, device()));
  // The pool is measured on a second pass. It drops idle blocks while the first compiles kernels.
  device().trim();
  answers_in_turn(calls, Operands(originals, device()));
  const int64_t pooled_alone = device().memory().cached;
  {
    // In the first round, the threads race to make the transposes and the plans.
    const Operands in(originals, device());
    int64_t early = 0;
    int64_t early_heap = 0;
    const auto work = [&](unsigned seed) {
      call_at_random(calls, in, answers, calls_per_round / threads, seed);
      // By the end of the first round, each thread has all that it keeps.
      if (seed < threads) {
        EXPECT_EQ(answers_in_turn(calls, in), answers);
        warm_up_openmp(originals);
      }
    };
    run_rounds(work, [&](int round) {
      // On a GPU, a pattern keeps the scratch of its last few products. So each round ends with the
      // same calls in the same order.
      if (device() != Device()) answers_in_turn(calls, in);
      if (round == 0) {
        early = device().memory().in_use;
        early_heap = heap_in_use(device());
      }
      EXPECT_EQ(device().memory().in_use, early) << "round " << round;
      // No thread needs more blocks of any size than it would alone.
      EXPECT_LE(device().memory().cached, threads * pooled_alone) << "round " << round;
      if (round < rounds - 1) return;
      // The least that `malloc` gives is 32 bytes, so this is one block in four calls.
      EXPECT_LT(heap_in_use(device()) - early_heap,
                8 * rounds * calls_per_round + hidden_by_malloc());
    });
    EXPECT_EQ(contents(in.all()), contents(originals.all()));
  }
  EXPECT_EQ(device().memory().in_use, at_first);
}

}  // namespace
}  // namespace sparsum::test
