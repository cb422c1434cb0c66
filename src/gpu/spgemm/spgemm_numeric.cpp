#include "gpu/spgemm/spgemm_numeric.hpp"

#include "gpu/primitives/coop_group.hpp"

namespace sparsum::gpu {
namespace {

/// Each member has its share of a `Chunk`.
CoopGroup coop_for(const Csr& a, DType dtype, bool by_warps) {
  return {device_of(a.offsets), by_warps, 8 + 3 * size_of(a.offset_type) + size_of(dtype)};
}

/// A piece takes a sum and a word of its index for each entry, and a place for each bucket.
int64_t piece_bytes(int64_t entries, int64_t buckets, DType dtype) {
  return entries * size_of(dtype) + 4 * (entries + 1) + 2 * buckets;
}

/// Buckets of 32 columns need no search, so a warp gets enough buckets for that width, up to 2048.
int32_t bucket_count(int32_t entries, const Tasks& tasks, bool by_warps) {
  const int32_t words = tasks.widest / 32 + 1;
  return std::max({entries, 512, by_warps && words <= 2048 ? words : 0});
}

}  // namespace

Program& reading(Program& program, const OperandValues& values) {
  const auto& [algebra, a, b, scaling] = values;
  program.over(algebra).constant("WITH_VALUES", 1);
  program.type("LEFT_ORDER", a.order_type).type("RIGHT_ORDER", b.order_type);
  program.constant("LEFT_HAS_VALUES", a.data ? 1 : 0).constant("RIGHT_HAS_VALUES", b.data ? 1 : 0);
  program.constant("LEFT_HAS_ORDER", a.order ? 1 : 0).constant("RIGHT_HAS_ORDER", b.order ? 1 : 0);
  return program.constant("LEFT_CONJUGATES", a.conjugate ? 1 : 0)
      .constant("RIGHT_CONJUGATES", b.conjugate ? 1 : 0);
}

int32_t piece_entries(const Csr& a, DType dtype) {
  const int64_t fitting = coop_for(a, dtype, false).room() / (size_of(dtype) + 6);
  // Longer pieces would leave room for fewer than five groups on a multiprocessor.
  return static_cast<int32_t>(std::min<int64_t>(fitting / 32 * 32 - 32, 2560));
}

void sum_products(const Csr& a, const Csr& b, const Bins& bins, const Csr& c,
                  const OperandValues& v, const Buffer& result) {
  const DType dtype = v.algebra.dtype;
  const auto run = [&](bool by_warps, const Tasks& tasks) {
    if (tasks.count == 0) return;
    Program program{"coop_group",  "scaling",      "spgemm_values", "spgemm_task",
                    "spgemm_walk", "spgemm_index", "spgemm_sums"};
    program.type("Offset", a.offset_type).type("ResultOffset", c.offset_type);
    program.registers(48);
    const auto capacity =
        static_cast<int32_t>(round_up(std::min(tasks.size, piece_entries(a, dtype)), 4));
    const int32_t buckets = bucket_count(capacity, tasks, by_warps);
    const CoopGroup coop = coop_for(a, dtype, by_warps);
    coop.launch(coop.load(reading(program, v)), "sum_products", tasks.count,
                piece_bytes(capacity, buckets, dtype), tasks.list, static_cast<bool>(tasks.list),
                tasks.count, a.offsets, a.columns, v.a.data, v.a.order, b.offsets, b.columns,
                v.b.data, v.b.order, c.offsets, c.columns, result, v.scaling.alpha, v.scaling.beta,
                v.scaling.scales, v.scaling.old, bins.task_entries, capacity, buckets,
                v.algebra.multiply());
  };
  run(false, bins.tasks(sums_heavy, sums_group));
  run(true, bins.tasks(sums_warp));
  run(true, bins.tasks(sums_small));
}

}  // namespace sparsum::gpu
