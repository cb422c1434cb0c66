#include "gpu/spgemm/spgemm_short.hpp"

#include "gpu/primitives/coop_group.hpp"
#include "gpu/spgemm/spgemm_numeric.hpp"
#include "gpu/spgemm/spgemm_table.hpp"

namespace sparsum::gpu {
namespace {

/// Given `lengths`, the kernels only count.
void make_rows(const Csr& a, const Csr& b, const Bins& bins, const Csr& c, bool lists,
               const OperandValues* values, const Buffer& result, const Buffer& lengths) {
  const OperandValues v = values != nullptr ? *values : no_values();
  const auto with = [&](std::string_view file) {
    return values != nullptr
               ? Program{"coop_group", "scaling", "spgemm_values", "spgemm_task", file}
               : Program{"coop_group", "spgemm_values", "spgemm_task", file};
  };
  // A row has 2^lane_bits lanes.
  const auto launch = [&](Program program, const char* kernel, const Tasks& tasks,
                          int32_t lane_bits) {
    program.type("Offset", a.offset_type).type("ResultOffset", c.offset_type);
    if (values != nullptr) reading(program, v);
    CoopGroup(device_of(a.offsets), true, 0)
        .load(program)
        .launch(kernel, warps(ceil_div(tasks.count << lane_bits, warp_size), CoopGroup::most_warps),
                tasks.list, static_cast<bool>(tasks.list), tasks.count, a.offsets, a.columns,
                v.a.data, v.a.order, b.offsets, b.columns, v.b.data, v.b.order, c.offsets,
                c.columns, result, v.scaling.alpha, v.scaling.beta, v.scaling.scales, v.scaling.old,
                lists, static_cast<bool>(lengths), lengths, lane_bits, v.algebra.multiply());
  };

  for (const Bin bin : {sort_256, sort_128, sort_64, sort_32}) {
    const Tasks tasks = bins.tasks(bin);
    if (tasks.count == 0) continue;
    // A key is a column and one of 256 slots.
    Program program = with("spgemm_sort").constant("KEY_BYTES", b.cols < 1 << 24 ? 4 : 8);
    launch(program.registers(values != nullptr ? 64 : 40), "sort_rows", tasks, 2 + bin - sort_32);
  }
  if (const Tasks tasks = bins.tasks(merge); tasks.count > 0) {
    Program program = with("spgemm_merge");
    program.constant("WAYS", tasks.size <= most_ways / 2 ? most_ways / 2 : most_ways);
    if (values != nullptr) program.registers(96);
    launch(program, "merge_rows", tasks, 0);
  }
}

}  // namespace

void count_short_rows(const Csr& a, const Csr& b, const Bins& bins, const Buffer& lengths) {
  make_rows(a, b, bins, {.offset_type = a.offset_type}, false, nullptr, {}, lengths);
}

void write_short_rows(const Csr& a, const Csr& b, const Bins& bins, const Csr& c, bool lists,
                      const OperandValues* values, const Buffer& result) {
  make_rows(a, b, bins, c, lists, values, result, {});
  write_table_rows(a, b, bins, c, lists, values, result);
}

}  // namespace sparsum::gpu
