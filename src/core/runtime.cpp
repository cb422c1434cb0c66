#include "core/runtime.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/poison.hpp"

namespace sparsum {
namespace {
/// The pool keeps at most this fraction of a device's memory, since other libraries share it.
constexpr int64_t pool_share = 4;
}  // namespace

void Runtime::require(DType dtype) const {
  if (info_.has_float64 || (dtype != DType::float64 && dtype != DType::complex128)) return;
  fail(ErrorKind::type, "{} ({}) has no float64, which {} needs; use astype for single precision",
       info_.name, info_.model, name_of(dtype));
}

Buffer Runtime::allocate(int64_t bytes) {
  if (bytes > info_.largest_allocation) {
    fail(ErrorKind::memory, "{} bytes are needed in one piece, and {} allows {}", bytes, info_.name,
         info_.largest_allocation);
  }
  std::unique_lock lock(allocator_mutex_);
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
  for (int64_t peak = peak_; peak < in_use && !peak_.compare_exchange_weak(peak, in_use);) {
  }
  const auto source = allocator ? Allocation::Source::allocator : Allocation::Source::pool;
  try {
    return {std::make_shared<Allocation>(*this, block, bytes, source, owner)};
  } catch (const std::bad_alloc&) {
    give_back(std::move(block), source, std::move(owner));
    throw;
  }
}

Buffer Runtime::borrow(void* handle, int64_t bytes, std::shared_ptr<const void> owner) {
  if (handle != nullptr && bytes > capacity(handle)) {
    fail(ErrorKind::value, "the array ends at byte {} of a buffer of {}", bytes, capacity(handle));
  }
  return {std::make_shared<Allocation>(*this, Block{handle, bytes}, bytes,
                                       Allocation::Source::borrowed, std::move(owner))};
}

void Runtime::set_allocator(Allocator allocator) {
  auto shared = allocator ? std::make_shared<const Allocator>(std::move(allocator)) : nullptr;
  const std::lock_guard lock(allocator_mutex_);
  allocator_.swap(shared);
}

Block Runtime::pooled_block(int64_t bytes) {
  if (auto cached = pool_.take(bytes)) return std::move(*cached);
  // A host grants memory that it does not have, and kills the process that touches it. So the pool
  // gives way before the device refuses, and what cannot fit is not asked for.
  if (is_cpu() && bytes > info_.memory - in_use_) return {};
  shrink_pool(std::max<int64_t>(info_.memory - info_.memory / pool_share - in_use_ - bytes, 0));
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
    // This runs in destructors. A block that the heap has no room to list goes to the system, and
    // a pool that cannot shrink now does so the next time.
    bool is_listed = false;
    try {
      pool_.put(block);
      is_listed = true;
      shrink_pool(info_.memory / pool_share);
    } catch (const std::bad_alloc&) {
      if (!is_listed) release(block);
    }
  } else if (owner.use_count() > 0) {
    retire(block, std::move(owner));
  }
}

void Runtime::shrink_pool(int64_t bytes) {
  for (const Block& block : pool_.shrink_to(bytes)) release(block);
}

void Runtime::out_of_memory(int64_t bytes) const {
  fail(ErrorKind::memory, "out of memory on {}: {} bytes are needed, with {} of its {} in use here",
       info_.name, bytes, in_use_.load(), info_.memory);
}

}  // namespace sparsum
