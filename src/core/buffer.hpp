#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "sparsum/device.hpp"

namespace sparsum {

using detail::Runtime;

struct Stream;

/// A stretch of device memory.
struct Block {
  void* handle = nullptr;  ///< An address, or a `cl_mem`.
  int64_t bytes = 0;
  /// The stream that used it last. The block keeps this in the pool, which is so stream-ordered.
  std::shared_ptr<Stream> last_use{};
};

/// Bytes [begin, end) of an allocation.
struct Extent {
  int64_t begin = 0;
  int64_t end = 0;

  bool meets(const Extent& other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// Tells a plan that Sparsum has written to the values it took a snapshot of.
struct Watch {
  Extent extent;
  std::atomic<bool> written = false;
};

/// A block for as long as handles refer to it.
class Allocation {
 public:
  enum class Source { pool, allocator, borrowed };

  Allocation(Runtime& runtime, Block block, Source source, std::shared_ptr<const void> owner)
      : runtime(runtime), block(std::move(block)), source(source), owner_(std::move(owner)) {}
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  std::shared_ptr<const Watch> watch(Extent extent);
  void note_write(Extent extent);

  Runtime& runtime;
  Block block;
  const Source source;

 private:
  std::shared_ptr<const void> owner_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<Watch>> watches_;
};

/// A place in an allocation, which it keeps alive: the device's counterpart of a pointer.
struct Buffer {
  explicit operator bool() const { return allocation != nullptr; }
  Runtime& runtime() const { return allocation->runtime; }
  Buffer operator+(int64_t bytes) const { return {allocation, offset + bytes}; }

  /// The address, on devices whose handles are addresses. Null for no buffer.
  template <class T>
  T* as() const {
    if (!allocation) return nullptr;
    return reinterpret_cast<T*>(static_cast<std::byte*>(allocation->block.handle) + offset);
  }

  std::shared_ptr<Allocation> allocation{};
  int64_t offset = 0;
};

}  // namespace sparsum
