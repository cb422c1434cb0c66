#pragma once

#include <atomic>
#include <string>

#include "core/buffer.hpp"
#include "core/pool.hpp"
#include "sparsum/device.hpp"
#include "sparsum/dtype.hpp"

namespace sparsum {

struct DeviceInfo {
  DeviceKind kind = DeviceKind::cpu;
  std::string name{};
  std::string model{};
  int64_t memory = 0;
  int64_t largest_allocation = 0;
  bool has_float64 = true;
  /// A GPU's likely speed, which is used to choose between GPUs. It is 0 for other devices.
  int64_t gpu_rank = 0;
};

/// The implementation of `Device`. It manages the device's memory and the order of work on it. The
/// runtimes of the device list are never destroyed, so handles may outlive `main`.
class detail::Runtime {
 public:
  explicit Runtime(DeviceInfo info) : info_(std::move(info)) {}
  virtual ~Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  const DeviceInfo& info() const { return info_; }
  bool is_cpu() const { return info_.kind == DeviceKind::cpu; }
  /// True if a block's handle is an address. A `cl_mem` is not one.
  bool has_addresses() const { return info_.kind != DeviceKind::opencl; }
  /// Refuses a type that the device cannot compute in.
  void require(DType dtype) const;

  /// Uninitialised memory.
  Buffer allocate(int64_t bytes);
  template <class T>
  Buffer allocate(int64_t count) {
    return allocate(count * int64_t{sizeof(T)});
  }
  Buffer borrow(void* handle, int64_t bytes, std::shared_ptr<const void> owner);
  void set_allocator(Allocator allocator);
  void trim();
  MemoryUse memory() const { return {usable_bytes(), in_use_, pool_.bytes(), peak_}; }
  void reset_peak() { peak_ = in_use_.load(); }

  /// When `upload` or `download` returns, it no longer uses the host memory.
  virtual void upload(const Buffer& to, const void* from, int64_t bytes) = 0;
  virtual void download(void* to, const Buffer& from, int64_t bytes) = 0;

  virtual void synchronize() {}
  /// Makes the current stream wait for the work queued on `buffer`.
  virtual void await(const Buffer& /*buffer*/) {}
  virtual void push_stream(void* /*stream*/) {}
  virtual void pop_stream() noexcept {}
  virtual void* native_stream() { return nullptr; }
  /// The most bytes that a caller's handle can refer to.
  virtual int64_t capacity(void* /*handle*/) { return INT64_MAX; }
  virtual void* native_context() { return nullptr; }
  virtual void share(const Buffer& /*buffer*/, const Sharing& /*sharing*/) {}
  /// Sets this thread's library streams, and returns the previous ones.
  virtual LibraryStreams exchange_library_streams(const LibraryStreams& /*streams*/) { return {}; }

  /// Returns a function that repeats `work`. A GPU notes the launches of the first call, and
  /// replays them in later calls. So `work` must launch the same kernels with the same arguments
  /// every time. Work that waits for the device is never replayed.
  virtual std::function<void()> recorded(std::function<void()> work) { return work; }

  /// True if the caller is capturing this thread's work in a CUDA graph. The work then runs only
  /// when the graph is replayed.
  virtual bool is_capturing() { return false; }
  /// Fails during such a capture. `what` is the subject of the message.
  void refuse_capture(std::string_view what);
  /// A graph's replays are not seen, so memory that it writes counts as lent while it exists.
  virtual void lend_to_capture(const Buffer& /*buffer*/) {}

 protected:
  /// The pool gives up a block that has waited this long.
  static constexpr std::chrono::seconds longest_wait{10};

  /// The device's memory, or less under a limit on this process.
  virtual int64_t usable_bytes() const { return info_.memory; }
  /// The number of times the device has been reset. Fails if this process cannot use the device.
  virtual int64_t resets() { return 0; }
  /// Prepares a pooled block for reuse. Returns false if the block can no longer be used.
  virtual bool recycle(Block& /*block*/) { return true; }
  /// Called when the pool takes in a large block, because there may be no later call to release it.
  virtual void note_idle_memory() noexcept {}
  /// Called after `trim`, for a system that does not take back memory as it is released.
  virtual void return_released() noexcept {}
  /// Releases the blocks that have waited too long, and those for which the pool has no room.
  void limit_pool();

  /// Allocates from the device. Returns null if the device has no room.
  virtual void* acquire(int64_t bytes) = 0;
  virtual void release(const Block& block) noexcept = 0;
  /// Drops the owner of foreign memory once the work queued on it has ended.
  virtual void retire(const Block& /*block*/, std::shared_ptr<const void> /*owner*/) noexcept {}

  /// Waits until all retired owners can be dropped, and drops them.
  virtual void reclaim() {}

 private:
  friend Allocation;
  void give_back(Block block, Allocation::Source source, std::shared_ptr<const void> owner);
  Block pooled_block(int64_t bytes);
  void shrink_pool(int64_t bytes, Pool::Clock::time_point oldest = {});
  /// A returned pointer may be the last reference to its watch, so callers use the list unlocked.
  std::vector<std::shared_ptr<Watch>> live_watches() const;
  [[noreturn]] void out_of_memory(int64_t bytes) const;

  DeviceInfo info_;
  Pool pool_;
  std::atomic<int64_t> in_use_ = 0;
  std::atomic<int64_t> peak_ = 0;
  std::atomic<int64_t> peak_since_trim_ = 0;
  // The bookkeeping mutex guards these two members.
  std::shared_ptr<const Allocator> allocator_;
  std::vector<std::weak_ptr<Watch>> watches_;
};

/// Element `index` of a buffer of `T`, on any device.
template <class T>
T fetch(const Buffer& buffer, int64_t index = 0) {
  T value;
  buffer.runtime().download(&value, buffer + index * int64_t{sizeof(T)}, sizeof(T));
  return value;
}

}  // namespace sparsum
