#include "gpu/spgemm/top_k.hpp"

#include "gpu/primitives/coop_group.hpp"

namespace sparsum::gpu {
namespace {

/// This leaves room for some two dozen warps on a multiprocessor.
constexpr int64_t window_bytes = 8192;
constexpr int64_t counter_bytes = 4 * warp_size;

/// Adds what top_k_list.cl needs to know, beside `Value`.
Program& listing(Program& program, DType dtype, bool in_local_memory) {
  return program.constant("KEY_BITS", 8 * size_of(dtype))
      .constant("IS_REAL", kind_of(dtype) == Kind::real ? 1 : 0)
      .constant("IS_SIGNED", dtype != DType::boolean && dtype != DType::uint32 ? 1 : 0)
      .constant("IN_LOCAL_MEMORY", in_local_memory ? 1 : 0);
}

}  // namespace

RowLists best_products(const BestProducts& job) {
  const auto& [a, b, limit, is_repeated] = job.operands;
  const OperandValues& v = job.values;
  const DType dtype = v.algebra.dtype;
  const int64_t window = window_bytes / std::max<int64_t>(size_of(dtype), 4);
  Program program{"coop_group", "top_k_list", "top_k_window", "top_k_products"};
  program.over(v.algebra).type("Offset", a.offset_type).constant("WINDOW", window);
  program.constant("SCALES", v.scaling.scales ? 1 : 0).registers(80);

  const RowLists lists = allocate_lists(job, job.k);
  const Csr excluded = job.excluded.value_or(Csr{});
  const auto capacity = static_cast<int32_t>(round_up(job.capacity(), 2));
  const int64_t bytes = window * size_of(dtype) + window / 8 + counter_bytes +
                        (capacity + warp_size) * (4 + size_of(dtype));
  const CoopGroup coop(device_of(a.offsets), true, 0);
  coop.launch(coop.load(listing(program, dtype, true)), "best_products", job.rows, bytes,
              job.first_row, job.rows, static_cast<int32_t>(b.cols), a.offsets, a.columns, v.a.data,
              b.offsets, b.columns, v.b.data, job.excluded.has_value(), excluded.offsets,
              excluded.columns, v.scaling.alpha, job.least, job.k, capacity, lists.lengths.buffer,
              lists.columns.buffer, lists.values.buffer, v.algebra.multiply());
  return lists;
}

void copy_best(const Csr& from, const Dense& values, const Csr& to, const Dense& best) {
  Program program{"coop_group", "top_k_list", "top_k_rows"};
  program.type("Value", values.dtype);
  program.type("Offset", from.offset_type).type("ResultOffset", to.offset_type);
  const CoopGroup coop(device_of(from.offsets), true, 0);
  coop.launch(coop.load(listing(program, values.dtype, false)), "copy_best", from.rows,
              counter_bytes, from.rows, from.offsets, from.columns, values.buffer, to.offsets,
              to.columns, best.buffer);
}

}  // namespace sparsum::gpu
