// Parallel loops on OpenMP threads. Each thread starts on its own contiguous share of the tasks,
// and then steals from the other shares. While the machine is too busy for threads to help, loops
// run on the calling thread.
#include "core/parallel.hpp"

#include <omp.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <exception>
#include <mutex>
#include <utility>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/threads.hpp"
#include "sparsum/device.hpp"

namespace sparsum {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int max_shares = 256;  // Threads beyond this number start on the same shares again.

constinit Contention contention;

struct alignas(64) Share {
  int64_t next;
  int64_t end;
};

/// Adds up the time for which threads work. A report costs a cache miss, so a thread that ends soon
/// makes none, and is taken to have worked as long as the calling thread.
class alignas(64) WorkTotal {
 public:
  void note(Contention::Duration time, bool is_caller) {
    if (is_caller) callers_ = time;
    if (time <= brief) return;
    nanoseconds_ += time.count();
    ++reports_;
  }

  Contention::Duration of(int64_t threads) const {
    return Contention::Duration(nanoseconds_) + (threads - reports_) * std::min(callers_, brief);
  }

 private:
  static constexpr Contention::Duration brief = std::chrono::microseconds(20);

  Contention::Duration callers_{};
  std::atomic<int64_t> nanoseconds_ = 0;
  std::atomic<int64_t> reports_ = 0;
};

class FirstFailure {
 public:
  bool precedes(int64_t task) const { return task_.load(std::memory_order_relaxed) < task; }

  void record(int64_t task) {
    const std::lock_guard lock(mutex_);
    if (precedes(task)) return;
    task_ = task;
    exception_ = std::current_exception();
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::atomic<int64_t> task_ = INT64_MAX;
  std::exception_ptr exception_;
};

/// Gives this thread another thread's rounding and flush-to-zero modes for the object's lifetime.
class FloatingPointMode {
 public:
  static femode_t current() {
    femode_t mode;
    fegetmode(&mode);
    return mode;
  }

  explicit FloatingPointMode(const femode_t& mode) { fesetmode(&mode); }
  ~FloatingPointMode() { fesetmode(&own_); }
  FloatingPointMode(const FloatingPointMode&) = delete;
  FloatingPointMode& operator=(const FloatingPointMode&) = delete;

 private:
  femode_t own_ = current();
};

struct Loop {
  void poll(int64_t done) const {
    Interrupts::poll({stage, static_cast<double>(done) / static_cast<double>(count)});
  }

  void run_here(int64_t index) const {
    if (index > 0) poll(index);
    task(index);
  }

  /// Runs the tasks from `first` on, and returns the time for which the threads worked.
  Contention::Duration share_out(int64_t first, int threads) const;

  int64_t count;
  FunctionRef<void(int64_t)> task;
  const char* stage;
};

Contention::Duration Loop::share_out(int64_t first, int threads) const {
  const int64_t left = count - first;
  // If each task has a thread, shares would only cost cache misses.
  const int64_t share_count = left > threads ? std::min(threads, max_shares) : 0;
  std::array<Share, max_shares> shares;
  for (int64_t s = 0; s < share_count; ++s) {
    shares[s] = {first + left * s / share_count, first + left * (s + 1) / share_count};
  }
  FirstFailure failure;
  std::atomic<int64_t> begun = first;
  // Returns false if an earlier task has failed.
  const auto attempt = [&](int64_t i) {
    if (failure.precedes(i)) return false;
    int64_t blamed = -1;  // An interruption takes precedence over any task's exception.
    try {
      poll(stage != nullptr ? begun++ : 0);
      blamed = i;
      task(i);
    } catch (...) {
      failure.record(blamed);
    }
    return true;
  };
  const auto drain = [&](Share& share) {
    const std::atomic_ref next(share.next);
    while (next.load(std::memory_order_relaxed) < share.end) {
      const int64_t i = next.fetch_add(1, std::memory_order_relaxed);
      if (i >= share.end || !attempt(i)) return;
    }
  };
  WorkTotal worked;
  const char* const caller = Operation::current();
  const femode_t mode = FloatingPointMode::current();

  // Always use all the threads, since libgomp restarts them whenever their number changes.
#pragma omp parallel num_threads(threads)
  // The calling thread must get a task even if there are few, since only it can be interrupted.
  if (const int64_t me = omp_get_thread_num(); me < left) {
    const Operation operation(caller);
    const FloatingPointMode as_the_caller(mode);
    const WorkTimer timer;
    for (int64_t turn = 0; turn < share_count; ++turn) drain(shares[(me + turn) % share_count]);
    // OpenMP may grant fewer threads than were asked for.
    for (int64_t i = me; share_count == 0 && i < left; i += omp_get_num_threads()) {
      attempt(first + i);
    }
    worked.note(timer.elapsed(), me == 0);
  }
  failure.rethrow();
  return worked.of(std::min<int64_t>(left, threads));
}

}  // namespace

int64_t balanced_grain(int64_t count) {
  const int64_t pieces = int64_t{4} * thread_count();
  return std::clamp(ceil_div(count, pieces), default_grain / 4, default_grain);
}

void parallel_for(int64_t count, FunctionRef<void(int64_t)> task, const char* stage) {
  const Loop loop{count, task, stage};
  const int threads = count > 1 && omp_in_parallel() == 0 ? startable_threads() : 1;
  if (threads == 1) {
    for (int64_t i = 0; i < count; ++i) loop.run_here(i);
    return;
  }

  int64_t done = 0;
  Clock::time_point start = Clock::now();
  while (done < count && contention.forbids_threads()) {
    loop.run_here(done++);
    const Clock::time_point before = std::exchange(start, Clock::now());
    contention.note_serial(start - before);
  }
  if (done == count) return;
  const Contention::Duration worked = loop.share_out(done, threads);
  // The time of a loop that had to start its threads says nothing about the machine's load.
  thread_local int running_threads = 1;
  if (std::exchange(running_threads, threads) >= threads) {
    contention.note_parallel(Clock::now() - start, worked);
  }
}

}  // namespace sparsum
