#include "gpu/graph/key_order.hpp"

#include "core/math.hpp"
#include "gpu/primitives/evaluate.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/primitives/sort.hpp"

namespace sparsum::gpu {

KeyOrder::KeyOrder(Runtime& runtime, int64_t count, const Expr& key, int64_t keys)
    : starts(keys + 1) {
  Dense all = Dense::allocate(runtime, {count}, DType::int32);
  evaluate(all, key.as(DType::int32));
  const SortItems sorted = sort(numbered(std::move(all), DType::int32), bit_width(keys));
  vertices = sorted.payloads->buffer;
  const Dense found = Dense::allocate(runtime, {keys + 1}, DType::int32);
  compress_indices(found, sorted.keys);
  runtime.download(starts.data(), found.buffer, found.bytes());
}

}  // namespace sparsum::gpu
