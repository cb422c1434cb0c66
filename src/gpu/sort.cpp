#include "gpu/sort.hpp"

#include "core/math.hpp"
#include "gpu/runtime.hpp"
#include "gpu/scan.hpp"

namespace sparsum::gpu {
namespace {
constexpr int digit_bits = 8;
constexpr int64_t tile_bytes_per_thread = 64;
}  // namespace

Sorted sort_keys(const Dense& keys, int64_t bound, DType order_type) {
  GpuRuntime& device = device_of(keys.buffer);
  const int64_t items = tile_bytes_per_thread / size_of(order_type);
  Module& module =
      device.load(Program{"sort"}.type("Position", order_type).constant("ITEMS", items));
  const int64_t count = keys.size();
  const int64_t tiles = ceil_div(count, items * device.traits().group_size);
  const Dense starts = Dense::allocate(device, {(tiles << digit_bits) + 1}, order_type);

  Sorted sorted{keys.buffer, {}};
  for (int32_t shift = 0; shift == 0 || (bound - 1) >> shift > 0; shift += digit_bits) {
    Sorted next{device.allocate<uint32_t>(count), device.allocate(count * size_of(order_type))};
    module.launch("count_digits", groups(tiles), sorted.keys, count, shift, tiles, starts.buffer);
    exclusive_scan(starts);
    module.launch("scatter_digits", groups(tiles), sorted.keys, sorted.order, shift == 0, count,
                  shift, tiles, starts.buffer, next.keys, next.order);
    sorted = std::move(next);
  }
  return sorted;
}

}  // namespace sparsum::gpu
