#include "core/buffer.hpp"

#include "core/runtime.hpp"

namespace sparsum {

Allocation::~Allocation() { runtime.give_back(std::move(block), source, std::move(owner_)); }

std::optional<int64_t> Allocation::distance_to(const Allocation& other) const {
  const int64_t distance =
      reinterpret_cast<intptr_t>(other.block.handle) - reinterpret_cast<intptr_t>(block.handle);
  const bool by_address = runtime.info().kind != DeviceKind::opencl;
  if (&runtime != &other.runtime || (distance != 0 && !by_address)) return std::nullopt;
  return distance;
}

std::shared_ptr<const Watch> Allocation::watch(Extent extent) const {
  auto watch = std::make_shared<Watch>();
  watch->allocation = weak_from_this();
  watch->extent = extent;
  const std::lock_guard lock(runtime.watches_mutex_);
  std::erase_if(runtime.watches_, [](const auto& other) { return other.expired(); });
  runtime.watches_.push_back(watch);
  return watch;
}

void Allocation::note_write(Extent extent) const {
  // An allocation may end with the last hold on it, which must not happen under the lock.
  std::vector<std::shared_ptr<const Allocation>> held;
  const std::lock_guard lock(runtime.watches_mutex_);
  for (const auto& weak : runtime.watches_) {
    const auto watch = weak.lock();
    if (!watch || !held.emplace_back(watch->allocation.lock())) continue;
    const auto distance = distance_to(*held.back());
    if (distance && extent.meets(watch->extent + *distance)) watch->written = true;
  }
}

}  // namespace sparsum
