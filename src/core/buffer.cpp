#include "core/buffer.hpp"

#include "core/runtime.hpp"

namespace sparsum {

Allocation::~Allocation() { runtime.give_back(std::move(block), source, std::move(owner_)); }

std::shared_ptr<const Watch> Allocation::watch(Extent extent) {
  auto watch = std::make_shared<Watch>();
  watch->extent = extent;
  const std::lock_guard lock(mutex_);
  std::erase_if(watches_, [](const auto& other) { return other.expired(); });
  watches_.push_back(watch);
  return watch;
}

void Allocation::note_write(Extent extent) {
  const std::lock_guard lock(mutex_);
  for (const auto& weak : watches_) {
    const auto watch = weak.lock();
    if (watch && watch->extent.meets(extent)) watch->written = true;
  }
}

}  // namespace sparsum
