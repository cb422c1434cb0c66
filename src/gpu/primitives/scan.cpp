#include "gpu/primitives/scan.hpp"

#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

void exclusive_scan(const Dense& items, int64_t start) { scan_into(items, items, start); }

void scan_into(const Dense& items, const Dense& counts, int64_t start) {
  GpuRuntime& device = device_of(items.buffer);
  // Odd, and as many as local memory is sure to hold.
  const int64_t items_per_thread = items.dtype == DType::int64 ? 11 : 27;
  Module& module = device.load(Program{"scan"}
                                   .type("Count", counts.dtype)
                                   .type("Item", items.dtype)
                                   .constant("ITEMS", items_per_thread));
  const int64_t count = items.size() - 1;
  const int64_t tiles = ceil_div(items.size(), items_per_thread * device.traits().group_size);
  Dense tile_starts;
  if (tiles > 1 && device.traits().groups_may_wait()) {
    tile_starts = Dense::allocate(device, {tiles + 1}, DType::int64);
    fill(tile_starts, Element::of(int64_t{0}));
  } else if (tiles > 1) {
    tile_starts = Dense::allocate(device, {tiles}, items.dtype);
    module.launch("total_tiles", groups(tiles - 1), counts.buffer, count, tile_starts.buffer);
    exclusive_scan(tile_starts);
  }
  module.launch("scan_tiles", groups(tiles), counts.buffer, items.buffer, count, start,
                tile_starts.buffer);
}

}  // namespace sparsum::gpu
