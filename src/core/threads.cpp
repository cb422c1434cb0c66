#include "core/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <vector>

#include "core/error.hpp"
#include "core/machine.hpp"
#include "sparsum/detail/foreign.hpp"
#include "sparsum/device.hpp"

/// Only LLVM's and Intel's OpenMP runtimes have this. Conda installs them under libgomp's name too.
extern "C" [[gnu::weak]] int kmp_get_blocktime();

namespace sparsum {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

constexpr int max_threads = 4096;

/// A thread's stack and its arena in malloc take this much address space.
constexpr int64_t thread_bytes = 72 << 20;

std::atomic<int> chosen_threads = 0;
thread_local bool works_alone = false;

/// Whether OpenMP may count on threads that only the parent of this process has.
bool has_lost_threads = false;

/// A child of `fork` has none of OpenMP's threads, and would wait for them for ever. GNU's runtime
/// ends them when it is paused. LLVM's forgets them in the child instead, unless KMP_INIT_AT_FORK
/// forbids that, as scikit-learn makes it do. Such a child must do without threads.
[[maybe_unused]] const int openmp_fork_handlers =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr,
                   [] {
                     const char* const resets = std::getenv("KMP_INIT_AT_FORK");
                     has_lost_threads |= kmp_get_blocktime != nullptr && resets != nullptr &&
                                         std::strspn(resets, "Tt1") == 0;
                   });

nanoseconds time_by(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

/// The most threads that the processors and the memory of this process can serve.
int machine_threads() {
  // If OpenMP binds threads, it has narrowed this thread's mask, but its count uses the full mask.
  const int allowed = omp_get_proc_bind() == omp_proc_bind_false ? allowed_processors() : INT_MAX;
  const int64_t memory = usable_memory();
  const int64_t fitting = memory < physical_memory() ? memory / 4 / thread_bytes : INT_MAX;
  return static_cast<int>(std::clamp<int64_t>(fitting, 1, std::min(allowed, processor_quota())));
}

/// Returns how many of `wanted` additional threads can run at once, by starting them.
int try_threads(int wanted) {
  std::vector<pthread_t> threads;
  threads.reserve(wanted);
  std::mutex gate;
  std::unique_lock closed(gate);
  const auto pass = [](void* mutex) -> void* {
    const std::lock_guard lock(*static_cast<std::mutex*>(mutex));
    return nullptr;
  };
  for (pthread_t thread{};
       std::ssize(threads) < wanted && pthread_create(&thread, nullptr, pass, &gate) == 0;) {
    threads.push_back(thread);
  }
  closed.unlock();
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  return static_cast<int>(threads.size());
}

/// Reading a thread's processor time is a system call, so short loops share one reading.
constexpr nanoseconds reading_interval = 250us;
thread_local Clock::time_point last_reading;
thread_local nanoseconds processor_time;

}  // namespace

void detail::work_alone(bool is_alone) { works_alone = is_alone; }

int thread_count() {
  if (works_alone || has_lost_threads) return 1;
  if (const int chosen = chosen_threads.load(std::memory_order_relaxed)) return chosen;
  static const bool is_set = std::getenv("OMP_NUM_THREADS") != nullptr;
  if (is_set) return omp_get_max_threads();

  // The limits may change while a program runs. Inside an operation they are reread every 20 ms.
  thread_local int limit = 0;
  thread_local nanoseconds expiry{};
  const nanoseconds now = time_by(CLOCK_MONOTONIC_COARSE);
  if (now >= expiry || Operation::current() == nullptr) {
    limit = machine_threads();
    expiry = now + 20ms;
  }
  return std::min(omp_get_max_threads(), limit);
}

void set_thread_count(int count) {
  operation("set_thread_count", [&] {
    if (count < 0 || count > max_threads) {
      fail(ErrorKind::value, "{} is not between 0 and {}", count, max_threads);
    }
    chosen_threads = count;
  });
}

int startable_threads() {
  thread_local int tried = 1;
  thread_local int granted = 1;
  const int wanted = thread_count();
  if (wanted > tried) {
    const int more = try_threads(wanted - granted);
    // Near a limit, half of the room is left to the rest of the program.
    granted += more == wanted - granted ? more : more / 2;
    tried = wanted;
  }
  return std::min(wanted, granted);
}

WorkTimer::WorkTimer() : start_(Clock::now()) {
  if (start_ - last_reading < reading_interval) return;
  last_reading = start_;
  processor_time = time_by(CLOCK_THREAD_CPUTIME_ID);
}

nanoseconds WorkTimer::elapsed() const {
  const nanoseconds passed = Clock::now() - start_;
  if (passed < 2 * reading_interval) return passed;
  return std::min(passed, time_by(CLOCK_THREAD_CPUTIME_ID) - processor_time);
}

void Contention::note_parallel(Duration elapsed, Duration worked) {
  // Waking idle processors costs less than this, and waiting for a busy processor costs more.
  constexpr Duration tolerated_loss = 1500us;
  // Earlier gains must not hide for long that the machine has become busy.
  constexpr Duration most_credit = 10ms;
  // A longer loop has lost its time to something else, such as a disk or a debugger.
  constexpr Duration longest_stall = 100ms;
  constexpr int64_t repayment = 12;

  if (elapsed > longest_stall && worked < elapsed) return;
  const Duration before(balance_.load(std::memory_order_relaxed));
  Duration balance = std::min(before + worked - elapsed, most_credit);
  if (balance < -tolerated_loss) {
    debt_ = -repayment * balance.count();
    balance = {};
  }
  balance_.store(balance.count(), std::memory_order_relaxed);
}

}  // namespace sparsum
