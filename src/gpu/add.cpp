#include "gpu/add.hpp"

#include "core/math.hpp"
#include "gpu/runtime.hpp"
#include "gpu/scan.hpp"

namespace sparsum::gpu {
namespace {

constexpr int64_t cut_bytes = 24;
constexpr int64_t items_per_thread = 7;

Module& module(const Csr& a, const Algebra& algebra, DType result_offset_type) {
  Program program{"add"};
  program.over(algebra).type("Offset", a.offset_type).type("ResultOffset", result_offset_type);
  return device_of(a.offsets).load(program.constant("ITEMS", items_per_thread).registers(48));
}

}  // namespace

std::pair<Csr, Dense> add(const Addend& a, const Addend& b, const Algebra& algebra) {
  GpuRuntime& device = device_of(a.csr.offsets);
  // A tile keeps room for the twin of its last entry.
  const int64_t tiles = ceil_div(a.csr.nnz + b.csr.nnz + a.csr.rows,
                                 items_per_thread * device.traits().group_size - 1);
  const Buffer cuts = device.allocate((tiles + 1) * cut_bytes);
  const Dense first_entries = Dense::allocate(device, {tiles + 1}, DType::int64);
  Csr csr{.offset_type = a.csr.offset_type};
  Dense values;
  const auto merge = [&](bool writes) {
    module(a.csr, algebra, csr.offset_type)
        .launch("merge_tiles", groups(tiles), cuts, a.csr.offsets, b.csr.offsets, a.csr.columns,
                b.csr.columns, first_entries.buffer, writes, a.values, a.factor, a.scales, b.values,
                b.factor, b.scales, csr.offsets, csr.columns, values.buffer);
  };
  module(a.csr, algebra, csr.offset_type)
      .launch("cut_merge", threads(tiles + 1), a.csr.offsets, b.csr.offsets, a.csr.columns,
              b.csr.columns, static_cast<int32_t>(a.csr.rows), tiles, cuts);
  merge(false);
  exclusive_scan(first_entries);
  csr = Csr::allocate(device, a.csr.rows, a.csr.cols, fetch_index(first_entries, tiles));
  values = Dense::allocate(device, {csr.nnz}, algebra.dtype);
  merge(true);
  return {csr, values};
}

void add_values(const Dense& to, const Addend& a, const Addend& b) {
  module(a.csr, {to.dtype}, a.csr.offset_type)
      .launch("add_values", threads(to.size()), a.values, a.factor, a.scales, b.values, b.factor,
              b.scales, to.size(), to.buffer);
}

}  // namespace sparsum::gpu
