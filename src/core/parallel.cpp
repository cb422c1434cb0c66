#include "core/parallel.hpp"

#include <omp.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <exception>
#include <mutex>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "sparsum/device.hpp"

namespace sparsum {
namespace {

constexpr int max_threads = 4096;
constexpr int max_shares = 256;  // Further threads start on the same shares again.

std::atomic<int> chosen_threads = 0;

// A child of fork has none of libgomp's threads, and would wait for them for ever.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

struct alignas(64) Share {
  int64_t next;
  int64_t end;
};

void run(FunctionRef<void(int64_t)> task, int64_t index) {
  try {
    task(index);
  } catch (const std::bad_alloc&) {
    fail(ErrorKind::memory, "out of memory on cpu, for a thread's scratch");
  }
}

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

}  // namespace

int thread_count() {
  const int chosen = chosen_threads.load(std::memory_order_relaxed);
  return chosen > 0 ? chosen : omp_get_max_threads();
}

void set_thread_count(int count) {
  const Operation operation("set_thread_count");
  if (count < 0 || count > max_threads) {
    fail(ErrorKind::value, "{} is not between 0 and {}", count, max_threads);
  }
  chosen_threads = count;
}

void parallel_for(int64_t count, FunctionRef<void(int64_t)> task, const char* stage) {
  const auto progress = [=](int64_t done) {
    return Progress{stage, static_cast<double>(done) / static_cast<double>(count)};
  };
  const int threads = count > 1 && omp_in_parallel() == 0 ? thread_count() : 1;
  if (threads == 1) {
    for (int64_t i = 0; i < count; ++i) {
      if (i > 0) Interrupts::poll(progress(i));
      run(task, i);
    }
    return;
  }

  const int64_t share_count = std::min<int64_t>({threads, max_shares, count});
  std::array<Share, max_shares> shares;
  for (int64_t s = 0; s < share_count; ++s) {
    shares[s] = {.next = count * s / share_count, .end = count * (s + 1) / share_count};
  }
  FirstFailure failure;
  std::atomic<int64_t> begun = 0;
  const char* const caller = Operation::current();

  // Always the full team: libgomp ends and restarts threads whenever its size changes.
#pragma omp parallel num_threads(threads)
  {
    const Operation operation(caller);
    // With fewer tasks than threads, the caller must get one, since only it can be interrupted.
    const int64_t turns = omp_get_thread_num() < count ? share_count : 0;
    for (int64_t turn = 0; turn < turns; ++turn) {
      Share& share = shares[(omp_get_thread_num() + turn) % share_count];
      const std::atomic_ref next(share.next);
      while (next.load(std::memory_order_relaxed) < share.end) {
        const int64_t i = next.fetch_add(1, std::memory_order_relaxed);
        if (i >= share.end || failure.precedes(i)) break;
        int64_t blamed = -1;  // An interruption comes before every task.
        try {
          Interrupts::poll(progress(stage != nullptr ? begun++ : 0));
          blamed = i;
          run(task, i);
        } catch (...) {
          failure.record(blamed);
        }
      }
    }
  }
  failure.rethrow();
}

}  // namespace sparsum
