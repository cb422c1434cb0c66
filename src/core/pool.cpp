#include "core/pool.hpp"

#include <algorithm>
#include <bit>

#include "core/fork.hpp"
#include "core/math.hpp"

namespace sparsum {
namespace {

thread_local int loose_fits = 0;

}  // namespace

Pool::LooseFit::LooseFit() { ++loose_fits; }

Pool::LooseFit::~LooseFit() { --loose_fits; }

int64_t Pool::size_class(int64_t bytes) {
  const auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)) / 16);
  return round_up(std::max<int64_t>(bytes, 1), std::max<int64_t>(step, 256));
}

std::optional<Block> Pool::take(int64_t bytes) {
  const std::lock_guard lock(bookkeeping_mutex());
  const auto smallest = by_size_.lower_bound(bytes);
  if (smallest == by_size_.end() || smallest->first > (loose_fits > 0 ? 2 * bytes : bytes))
    return std::nullopt;
  const auto newest = std::prev(by_size_.upper_bound(smallest->first));
  Block block = std::move(newest->second->block);
  by_age_.erase(newest->second);
  by_size_.erase(newest);
  bytes_ -= block.bytes;
  return block;
}

void Pool::put(Block block) {
  const std::lock_guard lock(bookkeeping_mutex());
  const int64_t bytes = block.bytes;
  // Both nodes are allocated before the pool changes, so it stays consistent if the heap is full.
  std::list<Entry> node;
  by_size_.emplace(bytes, node.insert(node.end(), {std::move(block), Clock::now()}));
  by_age_.splice(by_age_.end(), node);
  bytes_ += bytes;
}

std::vector<Block> Pool::shrink_to(int64_t bytes, Clock::time_point oldest) {
  std::vector<Block> removed;
  const std::lock_guard lock(bookkeeping_mutex());
  auto kept = by_age_.begin();
  int64_t left = bytes_;
  // Only these copies can fail, and nothing has changed by then.
  for (; kept != by_age_.end() && (left > bytes || kept->since < oldest); ++kept) {
    left -= removed.emplace_back(kept->block).bytes;
  }
  for (const Block& block : removed) by_size_.erase(by_size_.lower_bound(block.bytes));
  by_age_.erase(by_age_.begin(), kept);
  bytes_ = left;
  return removed;
}

}  // namespace sparsum
