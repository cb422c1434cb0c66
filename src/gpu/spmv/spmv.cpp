#include "gpu/spmv/spmv.hpp"

#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/small.hpp"

namespace sparsum::gpu {
namespace {

/// Five groups fit a multiprocessor, with all their loads in flight.
constexpr int registers = 48;

/// The entries for each thread. The counts are odd, because those measure faster than the even
/// numbers beside them.
constexpr int many_items = 7;
constexpr int few_items = 3;

/// Up to this many entries and rows, a second launch costs more than the fences that replace it.
constexpr int64_t most_cost_for_one_launch = 1 << 23;

}  // namespace

MergePath spmv_path(const Csr& a, DType dtype) {
  const Traits& traits = device_of(a.offsets).traits();
  const int64_t cost = a.nnz + a.rows;
  const bool is_short = size_of(dtype) > 8 || is_small(cost, most_cost_for_short_tiles);
  // A tile keeps room to start its loads at a multiple of the warp size.
  const int32_t room = (is_short ? few_items : many_items) * traits.group_size - warp_size;
  if (!is_small(cost, most_cost_for_one_launch))
    return {.tile_cost = room, .carry_bytes = 2 * size_of(dtype)};
  // Finishing a shared row delays the end of a short kernel, so the cuts spare most rows.
  const int32_t slack = room > 8 * warp_size ? traits.group_size / 2 : 0;
  return {room - slack, 1, slack, 2 * size_of(dtype), traits.has_device_fences ? 1 : 0};
}

Module& load_spmv(Program program, const Csr& a, const Values& values, const Algebra& algebra,
                  const MergePath& path, bool replaces) {
  GpuRuntime& device = device_of(a.offsets);
  program.over(algebra).type("Offset", a.offset_type).registers(registers);
  program.constant("ITEMS",
                   ceil_div(path.tile_cost + path.slack + warp_size, device.traits().group_size));
  program.constant("JOINS", path.counters).constant("TILE_COST", path.tile_cost);
  return device.load(reading(program.constant("REPLACES", replaces ? 1 : 0), values));
}

int64_t spmv_scratch_bytes(const Csr& a, const Algebra& algebra) {
  return spmv_path(a, algebra.dtype).scratch_bytes(a);
}

void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          Tiling& tiling) {
  const bool replaces = vectors.old == OldValue::replaced;
  Module& module =
      tiling.module(algebra, 2 * form_of(values) + (replaces ? 1 : 0), [&]() -> Module& {
        return load_spmv({"values", "merge_path", "scaling", "spmv_result", "spmv"}, a, values,
                         algebra, tiling.path, replaces);
      });
  tiling.cut(module, a);
  multiply_tiles(module, tiling, a, values, vectors, algebra.multiply());
}

void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          const Buffer& scratch) {
  Tiling tiling(a, spmv_path(a, algebra.dtype), scratch);
  spmv(a, values, algebra, vectors, tiling);
}

void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          Memo& memo) {
  with_tiling(a, spmv_path(a, algebra.dtype), &memo,
              [&](Tiling& tiling) { spmv(a, values, algebra, vectors, tiling); });
}

}  // namespace sparsum::gpu
