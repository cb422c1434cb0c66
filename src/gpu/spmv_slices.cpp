#include "gpu/spmv_slices.hpp"

#include "gpu/copy.hpp"
#include "gpu/scan.hpp"

namespace sparsum::gpu {
namespace {

// The sizes of the structs in slices.cl.
constexpr int64_t block_bytes = 48;
constexpr int64_t step_bytes = 8;
constexpr int64_t plane_bytes = team_size * sizeof(uint16_t);

constexpr int32_t min_block_cost = 1024;
/// Blocks shrink until each compute unit has this many.
constexpr int64_t blocks_per_unit = 8;

/// The local memory that is left for a block's steps, sums, slots and window.
int64_t local_limit(const Traits& traits, DType dtype) {
  return traits.local_bytes - traits.group_size * size_of(dtype) - 256;
}

/// The most that any block of this path can need, without a window. Up to half a team's rows are
/// long for want of company, and others from 255 entries on. The lanes that idle in sorted slices
/// add up to less than one slice of the longest short row.
int64_t local_bytes_at_most(const MergePath& path, DType dtype) {
  const int64_t cost = path.tile_cost + path.slack + int64_t{team_size} * path.row_cost;
  const int64_t rows = cost / path.row_cost + 2;
  const int64_t long_rows = team_size + cost / 255;
  const int64_t slices =
      team_size + 3 + cost / std::min(int64_t{team_size} * path.row_cost, int64_t{255});
  const int64_t steps = cost / team_size + long_rows + 255;
  return slices * team_size * size_of(dtype) + steps * step_bytes + rows * 2 + 16;
}

MergePath choose_path(const Csr& a, const Traits& traits, DType dtype) {
  for (auto cost = static_cast<int32_t>(tune("COST", 16384));; cost /= 2) {
    const MergePath path{cost, static_cast<int32_t>(tune("ROWCOST", 8)), cost / 4};
    if (cost <= min_block_cost ||
        (local_bytes_at_most(path, dtype) <= local_limit(traits, dtype) + tune("SLOP", 0) &&
         path.tiles(a.rows, a.nnz) >= blocks_per_unit * traits.compute_units)) {
      return path;
    }
  }
}

/// Counts, with room for their total.
Dense counts(Runtime& device, int64_t count) {
  return Dense::allocate(device, {count + 1}, DType::int64);
}

int64_t scan_and_total(const Dense& counts) {
  exclusive_scan(counts);
  return fetch<int64_t>(counts.buffer, counts.size() - 1);
}

}  // namespace

SlicedPanel::SlicedPanel(const Panel& panel, const Algebra& algebra, bool has_values, Arena& arena)
    : algebra_(algebra), offset_type_(panel.csr.offset_type) {
  build(panel, arena);
  if (has_values) values_ = arena.take((step_count_ + 8) * team_size * size_of(algebra.dtype));
  Program program{"values", "merge_path", "spmv_result", "slices", "slices_spmv"};
  program.over(algebra).type("Offset", offset_type_);
  program.constant("BATCH", tune("BATCH", summary_.windows > 0 ? 8 : 4))
      .constant("WINDOWS", summary_.windows > 0);
  program.constant("PLANE_HINT", tune("PLANE_HINT", 0))
      .registers((int)tune("REGS", panel.busy_columns > 0 ? 80
                                   : summary_.windows > 0 ? 64
                                                          : 48));
  module_ = &device_of(blocks_).load(reading(program, {values_}));
}

void SlicedPanel::build(const Panel& panel, Arena& arena) {
  const Csr& a = panel.csr;
  GpuRuntime& device = device_of(a.offsets);
  Module& module =
      device.load(Program{"merge_path", "slices", "slices_build"}.type("Offset", offset_type_));

  const MergePath path = choose_path(a, device.traits(), algebra_.dtype);
  const int64_t blocks = path.tiles(a.rows, a.nnz);
  tiling_ = Tiling(arena.take(Tiling::bytes(blocks, algebra_.dtype)), blocks, algebra_.dtype);
  path.cut(module, a.offsets, a.rows, a.nnz, tiling_.cuts);

  blocks_ = arena.take(blocks * block_bytes);
  slots_ = arena.take<uint16_t>(a.rows + blocks + 2);
  const Dense first_slices = counts(device, blocks);
  module.launch("sort_rows", teams(blocks), tiling_.cuts, blocks, a.offsets, panel.starts, slots_,
                blocks_, first_slices.buffer);
  const int64_t slices = scan_and_total(first_slices);

  sources_ = arena.take(slices * team_size * size_of(offset_type_));
  const Dense lengths = Dense::allocate(device, {slices * team_size}, DType::int32);
  fill(lengths, Element::of(int32_t{0}));
  const Buffer slice_blocks = device.allocate<int32_t>(slices);
  const Dense first_steps = counts(device, slices);
  module.launch("fill_slots", groups(blocks), tiling_.cuts, a.offsets, panel.starts, slots_,
                first_slices.buffer, blocks_, sources_, lengths.buffer, slice_blocks,
                first_steps.buffer);
  step_count_ = scan_and_total(first_steps);
  steps_ = arena.take(step_count_ * step_bytes);

  const Dense first_planes = counts(device, slices);
  const auto encode = [&](bool writes) {
    module.launch("encode_slices", teams(slices), slices, slice_blocks, blocks_, sources_,
                  lengths.buffer, a.columns, first_steps.buffer, first_planes.buffer, writes,
                  steps_, planes_);
  };
  encode(false);
  plane_count_ = scan_and_total(first_planes);
  planes_ = arena.take(plane_count_ * plane_bytes);
  encode(true);

  const Buffer summary = to_device(device, Summary{});
  module.launch("finish_blocks", threads(blocks), tiling_.cuts, blocks, first_steps.buffer,
                first_planes.buffer, static_cast<int32_t>(size_of(algebra_.dtype)),
                static_cast<int32_t>(local_limit(device.traits(), algebra_.dtype) - 128),
                static_cast<int32_t>(tune("REUSE", 8)),
                static_cast<int32_t>(std::min(panel.busy_columns, tune("BUSY", 3072))), blocks_,
                summary);
  summary_ = fetch<Summary>(summary);
  // All groups get the local memory of the neediest, at the cost of cache and of groups in flight.
  if (2 * int64_t{summary_.windows} < blocks) summary_.windows = 0;
  if (summary_.windows > 0) summary_.local_bytes = summary_.local_bytes_with_windows;
}

void SlicedPanel::load(const Values& values) const {
  Program program{"values", "merge_path", "slices", "slices_load"};
  device_of(blocks_)
      .load(reading(program.over(algebra_).type("Offset", offset_type_), values))
      .launch("load_values", groups(blocks()), blocks_, steps_, sources_, values.data, values.order,
              values_);
}

void SlicedPanel::run(const SpmvVectors& v) const {
  module_->launch("multiply_blocks", groups(blocks()), tiling_.cuts, blocks_, steps_, planes_,
                  slots_, values_, v.x, tiling_.heads, tiling_.tails, v.y, v.alpha, v.beta,
                  v.scales, v.reads_y, LocalBytes{summary_.local_bytes + 128 + tune("PAD", 0)});
  if (summary_.split_rows != 0) tiling_.join(*module_, v);
}

int64_t SlicedPanel::index_bytes() const {
  return step_count_ * step_bytes + plane_count_ * plane_bytes;
}

}  // namespace sparsum::gpu
