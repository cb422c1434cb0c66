#include "gpu/spgemm/spgemm_table.hpp"

#include "gpu/primitives/coop_group.hpp"
#include "gpu/spgemm/spgemm_numeric.hpp"

namespace sparsum::gpu {
namespace {

constexpr int32_t counting_slots_per_lane = 32;

/// Each lane has a `Source`, of at most this size.
CoopGroup table_warps(const Csr& a) { return {device_of(a.offsets), true, 32}; }

Module& table_kernels(const Csr& a, DType result_offset, const OperandValues* values) {
  Program program =
      values != nullptr
          ? Program{"coop_group", "scaling", "spgemm_values", "spgemm_task", "spgemm_table"}
          : Program{"coop_group", "spgemm_values", "spgemm_task", "spgemm_table"};
  program.type("Offset", a.offset_type).type("ResultOffset", result_offset);
  if (values != nullptr) reading(program, *values);
  return table_warps(a).load(program.registers(values != nullptr ? 56 : 40));
}

}  // namespace

void count_in_tables(const Csr& a, const Csr& b, const Strategy& strategy, const Buffer& lengths,
                     const Buffer& rest) {
  const int32_t bits = strategy.lane_bits;
  table_warps(a).launch(
      table_kernels(a, a.offset_type, nullptr), "count_in_tables",
      ceil_div(a.rows << bits, warp_size), int64_t{4} * warp_size * counting_slots_per_lane,
      static_cast<int32_t>(a.rows), a.offsets, a.columns, b.offsets, b.columns, lengths,
      static_cast<bool>(rest), rest, strategy.most_steps, bits, counting_slots_per_lane << bits);
}

void write_table_rows(const Csr& a, const Csr& b, const Bins& bins, const Csr& c, bool lists,
                      const OperandValues* values, const Buffer& result) {
  const Tasks tasks = bins.tasks(table);
  if (tasks.count == 0) return;
  const OperandValues v = values != nullptr ? *values : no_values();
  const int32_t bits = bins.lane_bits;
  const auto size = static_cast<int32_t>(round_up(tasks.size * 3 / 2 + 4, 1 << bits));
  const int64_t slot_bytes = 4 + (values != nullptr ? size_of(v.algebra.dtype) : 0);
  table_warps(a).launch(
      table_kernels(a, c.offset_type, values), "table_rows",
      ceil_div(tasks.count << bits, warp_size), (warp_size >> bits) * slot_bytes * size, tasks.list,
      static_cast<bool>(tasks.list), tasks.count, a.offsets, a.columns, v.a.data, v.a.order,
      b.offsets, b.columns, v.b.data, v.b.order, c.offsets, c.columns, result, v.scaling.alpha,
      v.scaling.beta, v.scaling.scales, v.scaling.old, lists, bits, size, v.algebra.multiply());
}

}  // namespace sparsum::gpu
