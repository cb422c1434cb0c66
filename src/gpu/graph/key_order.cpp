#include "gpu/graph/key_order.hpp"

#include "core/math.hpp"
#include "gpu/primitives/evaluate.hpp"
#include "gpu/primitives/sort.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

KeyOrder::KeyOrder(Runtime& runtime, int64_t count, const Expr& key, int64_t keys)
    : starts(keys + 1) {
  Dense all = Dense::allocate(runtime, {count}, DType::int32);
  evaluate(all, key.as(DType::int32));
  const SortItems sorted = sort(numbered(std::move(all), DType::int32), bit_width(keys));
  vertices = sorted.payloads->buffer;
  const Buffer found = runtime.allocate<int32_t>(keys + 1);
  device_of(found)
      .load(Program{"key_order"})
      .launch("find_starts", threads(keys + 1), sorted.keys.buffer, count, found, keys + 1);
  runtime.download(starts.data(), found, 4 * (keys + 1));
}

}  // namespace sparsum::gpu
