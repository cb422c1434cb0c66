#include "gpu/runtime/opencl/exit.hpp"

#include <atomic>
#include <thread>

#include "core/fork.hpp"

namespace sparsum::gpu::opencl {
namespace {

struct OpenQueue {
  cl_command_queue queue;
  uint32_t generation;
  const OpenQueue* next;
};

/// The list only grows, so that it can be read at exit without a lock.
std::atomic<const OpenQueue*> open_queues = nullptr;

/// `exit` destroys its thread's `thread_local` objects before any static object. A function given
/// to `atexit` would run too late, because a compiler creates static objects during its first use.
struct ExitGuard {
  ExitGuard() = default;
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  /// The driver's own `thread_local` objects on this thread are gone by now, so a new thread calls
  /// it.
  ~ExitGuard() {
    const OpenQueue* const newest = open_queues;
    if (newest == nullptr || newest->generation != fork_generation()) return;
    try {
      std::thread(finish_queues).join();
    } catch (const std::exception&) {
      finish_queues();
    }
  }
};

[[gnu::constructor]] void guard_loading_thread() { thread_local const ExitGuard guard; }

}  // namespace

void finish_at_exit(cl_command_queue queue) {
  const std::lock_guard lock(bookkeeping_mutex());
  open_queues = new OpenQueue{queue, fork_generation(), open_queues};
}

void finish_queues() noexcept {
  for (const OpenQueue* open = open_queues; open != nullptr; open = open->next) {
    // A child of `fork` has none of the driver's threads, and would wait for ever.
    if (open->generation == fork_generation()) api.clFinish(open->queue);
  }
}

}  // namespace sparsum::gpu::opencl
