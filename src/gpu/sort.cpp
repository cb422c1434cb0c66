#include "gpu/sort.hpp"

#include "core/csr.hpp"
#include "core/math.hpp"
#include "gpu/runtime.hpp"
#include "gpu/scan.hpp"

namespace sparsum::gpu {
namespace {
constexpr int max_digit_bits = 8;
/// The larger a tile, the longer the runs that it writes. That outweighs having few groups in
/// flight.
constexpr int64_t most_per_thread = 32;
constexpr int registers = 128;
}  // namespace

SortItems sort(SortItems items, int bits) {
  GpuRuntime& device = device_of(items.keys.buffer);
  const int64_t count = items.keys.size();
  const DType key_type = items.keys.dtype;
  const DType payload_type = items.payloads ? items.payloads->dtype : DType::int32;
  const int64_t widest = std::max(size_of(key_type), size_of(payload_type));
  // A tile lies in local memory beside 15 KiB of counters and mail at most.
  const int64_t room =
      (device.traits().local_bytes - (15 << 10)) / (widest * device.traits().group_size);
  const int64_t per_thread = std::min(room, most_per_thread);

  Program program{"sort"};
  program.type("Key", key_type).type("Position", offset_type(count)).registers(registers);
  program.type("Payload", size_of(payload_type) == 8 ? DType::int64 : DType::int32);
  program.constant("ITEMS", per_thread).constant("HAS_PAYLOADS", items.payloads ? 1 : 0);
  Module& module = device.load(program);

  // Digits as narrow as the number of passes allows make the longest runs.
  const int64_t passes = std::max<int64_t>(ceil_div(bits, max_digit_bits), 1);
  const auto digit_bits = static_cast<int32_t>(ceil_div(bits, passes));
  const int64_t tiles = ceil_div(count, per_thread * device.traits().group_size);
  const Dense starts = Dense::allocate(device, {(tiles << digit_bits) + 1}, offset_type(count));
  for (int32_t pass = 0; pass < passes; ++pass) {
    SortItems next{Dense::allocate(device, {count}, key_type)};
    if (items.payloads) next.payloads = Dense::allocate(device, {count}, payload_type);
    const Buffer payloads = items.payloads.value_or(Dense{}).buffer;
    module.launch("count_digits", groups(tiles), items.keys.buffer, count, pass * digit_bits,
                  digit_bits, tiles, starts.buffer);
    exclusive_scan(starts);
    module.launch("scatter_digits", groups(tiles), items.keys.buffer, payloads, !payloads, count,
                  pass * digit_bits, digit_bits, tiles, starts.buffer, next.keys.buffer,
                  next.payloads.value_or(Dense{}).buffer);
    items = std::move(next);
  }
  return items;
}

}  // namespace sparsum::gpu
