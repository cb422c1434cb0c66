#include "core/pool.hpp"

#include <algorithm>
#include <bit>

#include "core/math.hpp"

namespace sparsum {

int64_t Pool::size_class(int64_t bytes) {
  const auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)) / 16);
  return round_up(std::max<int64_t>(bytes, 1), std::max<int64_t>(step, 256));
}

std::optional<Block> Pool::take(int64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = by_size_.equal_range(bytes);
  if (first == last) return std::nullopt;
  const auto newest = std::prev(last);
  Block block = std::move(*newest->second);
  by_age_.erase(newest->second);
  by_size_.erase(newest);
  bytes_ -= block.bytes;
  return block;
}

void Pool::put(Block block) {
  const std::lock_guard lock(mutex_);
  const int64_t bytes = block.bytes;
  by_size_.emplace(bytes, by_age_.insert(by_age_.end(), std::move(block)));
  bytes_ += bytes;
}

std::vector<Block> Pool::shrink_to(int64_t bytes) {
  const std::lock_guard lock(mutex_);
  std::vector<Block> removed;
  while (bytes_ > bytes) {
    Block& oldest = by_age_.front();
    bytes_ -= oldest.bytes;
    by_size_.erase(by_size_.lower_bound(oldest.bytes));
    removed.push_back(std::move(oldest));
    by_age_.pop_front();
  }
  return removed;
}

int64_t Pool::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace sparsum
