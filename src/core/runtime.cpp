// Allocates device memory through a pool of freed blocks, and limits the size of that pool.
#include "core/runtime.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/fork.hpp"
#include "core/poison.hpp"

namespace sparsum {
namespace {

/// The pool keeps at most this fraction of a device's memory, since other libraries share it.
constexpr int64_t pool_share = 4;
/// Under a memory limit on the process, the pool keeps a smaller fraction, because the rest of the
/// program has no other memory.
constexpr int64_t limited_pool_share = 8;
/// The pool keeps at most this multiple of the peak use, or `small_pool` if that is more. A call's
/// steps need blocks of different sizes, so a pool of only the peak could not serve the call again.
constexpr int64_t peak_multiple = 2;
constexpr int64_t small_pool = 32 << 20;
/// Freeing a block smaller than this does not check the pool's limits.
constexpr int64_t large_block = 1 << 20;

void raise_to(std::atomic<int64_t>& peak, int64_t bytes) {
  for (int64_t known = peak; known < bytes && !peak.compare_exchange_weak(known, bytes);) {
  }
}

}  // namespace

void Runtime::require(DType dtype) const {
  require_arithmetic(dtype);
  if (info_.has_float64 || real_type(dtype) != DType::float64) return;
  fail(ErrorKind::type, "{} ({}) has no float64, which {} needs; use astype for single precision",
       info_.name, info_.model, name_of(dtype));
}

void Runtime::refuse_capture(std::string_view what) {
  if (!is_capturing()) return;
  fail(ErrorKind::value,
       "{} cannot be captured in a CUDA graph; do that before or after the capture", what);
}

Buffer Runtime::allocate(int64_t bytes) {
  if (bytes > info_.largest_allocation) {
    fail(ErrorKind::memory, "{} bytes are needed in one piece, and {} allows {}", bytes, info_.name,
         info_.largest_allocation);
  }
  const int64_t resets_so_far = resets();
  std::unique_lock lock(bookkeeping_mutex());
  const auto allocator = allocator_;
  lock.unlock();

  std::shared_ptr<void> owner;
  Block block;
  if (allocator) {
    block.bytes = std::max<int64_t>(bytes, 1);
    owner = (*allocator)(block.bytes, native_stream());
    if (!owner) {
      reclaim();
      trim();
      owner = (*allocator)(block.bytes, native_stream());
    }
    block.handle = owner.get();
  } else {
    block = pooled_block(std::min(Pool::size_class(bytes), info_.largest_allocation));
  }
  if (block.handle == nullptr) out_of_memory(bytes);
  if (is_cpu() && !allocator) poison_after(block.handle, bytes, block.bytes);
  const int64_t in_use = in_use_ += block.bytes;
  raise_to(peak_, in_use);
  raise_to(peak_since_trim_, in_use);
  block.resets = resets_so_far;
  const auto source = allocator ? Allocation::Source::allocator : Allocation::Source::pool;
  Buffer buffer;
  try {
    buffer = {std::make_shared<Allocation>(*this, block, bytes, source, owner)};
  } catch (const std::bad_alloc&) {
    give_back(std::move(block), source, std::move(owner));
    throw;
  }
  lend_to_capture(buffer);
  return buffer;
}

Buffer Runtime::borrow(void* handle, int64_t bytes, std::shared_ptr<const void> owner) {
  if (handle != nullptr && bytes > capacity(handle)) {
    fail(ErrorKind::value, "the array ends at byte {} of a buffer of {}", bytes, capacity(handle));
  }
  return {std::make_shared<Allocation>(*this, Block{handle, bytes, {}, resets()}, bytes,
                                       Allocation::Source::borrowed, std::move(owner))};
}

void Runtime::set_allocator(Allocator allocator) {
  auto shared = allocator ? std::make_shared<const Allocator>(std::move(allocator)) : nullptr;
  const std::lock_guard lock(bookkeeping_mutex());
  allocator_.swap(shared);
}

void Runtime::trim() {
  shrink_pool(0);
  peak_since_trim_ = in_use_.load();
  return_released();
}

Block Runtime::pooled_block(int64_t bytes) {
  // Reusing or releasing a block may wait for the whole device, which would spoil a capture.
  if (is_capturing()) {
    if (void* const handle = acquire(bytes)) return {handle, bytes};
    trim();
    return {acquire(bytes), bytes};
  }
  while (auto cached = pool_.take(bytes)) {
    try {
      if (recycle(*cached)) return std::move(*cached);
    } catch (...) {
      release(*cached);
      throw;
    }
  }
  // A host, and some OpenCL drivers, overcommit memory and end the process that touches it. So the
  // pool shrinks before the device runs out, and a block that cannot fit is never requested.
  const int64_t total = usable_bytes();
  if (bytes > total - in_use_) reclaim();
  if (bytes > total - in_use_) return {};
  limit_pool();
  shrink_pool(std::max<int64_t>(total - total / pool_share - in_use_ - bytes, 0));
  void* handle = acquire(bytes);
  if (handle == nullptr) {
    reclaim();
    trim();
    handle = acquire(bytes);
  }
  return {handle, bytes};
}

void Runtime::give_back(Block block, Allocation::Source source, std::shared_ptr<const void> owner) {
  if (source != Allocation::Source::borrowed) in_use_ -= block.bytes;
  if (source == Allocation::Source::pool) {
    if (is_cpu()) poison_after(block.handle, 0, block.bytes);
    // This runs in destructors, so it must not throw. If the heap has no room to list the block,
    // the block is released. A pool that cannot shrink now shrinks the next time.
    bool is_listed = false;
    try {
      pool_.put(block);
      is_listed = true;
      if (block.bytes < large_block) return;
      limit_pool();
      if (pool_.bytes() > small_pool) note_idle_memory();
    } catch (const std::bad_alloc&) {
      if (!is_listed) release(block);
    }
  } else if (owner.use_count() > 0) {
    retire(block, std::move(owner));
  }
}

void Runtime::limit_pool() {
  const int64_t total = usable_bytes();
  const int64_t room = total / (total < info_.memory ? limited_pool_share : pool_share);
  shrink_pool(std::min(room, std::max(peak_multiple * peak_since_trim_, small_pool)),
              Pool::Clock::now() - longest_wait);
}

void Runtime::shrink_pool(int64_t bytes, Pool::Clock::time_point oldest) {
  for (const Block& block : pool_.shrink_to(bytes, oldest)) release(block);
}

std::vector<std::shared_ptr<Watch>> Runtime::live_watches() const {
  std::vector<std::shared_ptr<Watch>> live;
  const std::lock_guard lock(bookkeeping_mutex());
  live.reserve(watches_.size());
  for (const auto& weak : watches_) {
    if (auto watch = weak.lock()) live.push_back(std::move(watch));
  }
  return live;
}

void Runtime::out_of_memory(int64_t bytes) const {
  fail(ErrorKind::memory, "out of memory on {}: {} bytes are needed, with {} of its {} in use here",
       info_.name, bytes, in_use_.load(), usable_bytes());
}

}  // namespace sparsum
