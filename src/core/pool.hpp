#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "core/buffer.hpp"

namespace sparsum {

/// A cache of free blocks. Drivers take milliseconds to allocate, and fresh host pages cost more to
/// fault in than to fill.
class Pool {
 public:
  using Clock = std::chrono::steady_clock;

  /// The size to allocate for a request. Sizes are rounded up to one of sixteen steps between
  /// powers of two, so that similar requests can reuse the same blocks.
  static int64_t size_class(int64_t bytes);

  /// While one of these exists, its thread may be given idle blocks of up to twice the size that it
  /// asks for. A long call with temporaries of many sizes would otherwise leave a block of each
  /// size in the pool, and overflow it.
  class LooseFit {
   public:
    LooseFit();
    ~LooseFit();
    LooseFit(const LooseFit&) = delete;
    LooseFit& operator=(const LooseFit&) = delete;
  };

  /// The most recently freed block of this size class, or of the next that `LooseFit` allows.
  std::optional<Block> take(int64_t bytes);
  void put(Block block);
  /// Removes the blocks that have waited longest, until at most `bytes` remain and none was put
  /// before `oldest`.
  std::vector<Block> shrink_to(int64_t bytes, Clock::time_point oldest = {});
  int64_t bytes() const { return bytes_; }

 private:
  struct Entry {
    Block block;
    Clock::time_point since;
  };

  std::list<Entry> by_age_;
  std::multimap<int64_t, std::list<Entry>::iterator> by_size_;  // Equal sizes are in order of age.
  std::atomic<int64_t> bytes_ = 0;
};

}  // namespace sparsum
