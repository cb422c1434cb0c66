#include "gpu/spmv/spmv_slices.hpp"

#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/scan.hpp"
#include "gpu/spmv/spmv.hpp"

namespace sparsum::gpu {
namespace {

// The sizes of the structs in slices.cl.
constexpr int64_t block_bytes = 48;
constexpr int64_t step_bytes = 8;
constexpr int64_t plane_bytes = warp_size * sizeof(uint16_t);

/// Blocks are cut at this cost, or at a half, a quarter and so on.
constexpr int32_t max_block_cost = 16384;
/// A row's sum waits in local memory, so a row costs more than an entry.
constexpr int32_t row_cost = 8;
/// Below this cost, a block has too few rows for sorting to fill its slices.
constexpr int32_t least_useful_cost = 4096;
/// Blocks shrink until each compute unit has this many.
constexpr int64_t blocks_per_unit = 8;

/// How the product kernel is compiled. A kernel that only streams is fastest with many work-groups
/// in flight. A kernel that gathers is fastest with fewer work-groups and larger batches, since
/// local memory and pending misses share the first-level cache.
struct KernelShape {
  int batch;
  int registers;
};
constexpr KernelShape streaming{.batch = 4, .registers = 48};
constexpr KernelShape gathering{.batch = 8, .registers = 64};
constexpr KernelShape scattered{.batch = 8, .registers = 80};
/// A last batch may read this many steps past its block.
constexpr int64_t max_batch = 8;

/// With shorter rows on average, neighbouring blocks share too little of x to repay a claim.
constexpr int64_t least_row_for_claims = 4;
/// Meshes and circuits keep more of the lanes busy than this, and power-law graphs fewer.
constexpr int64_t most_busy_percent_for_claims = 92;

/// The kernel that reads codes is used if at least one block in this many is coded.
constexpr int64_t least_coded_share = 8;

/// The local memory that is left for a block's steps, sums, slots and window.
int64_t local_limit(const Traits& traits, DType dtype) {
  return traits.local_bytes - traits.group_size * size_of(dtype) - 256;
}

/// The most local memory that any block of this path can need, without a window. Up to 32 rows may
/// be chosen as long rows, and every row of 255 entries or more is long too. The idle lanes of the
/// sorted slices add up to less than one slice of the longest short row.
int64_t local_bytes_at_most(const MergePath& path, DType dtype) {
  const int64_t cost = path.tile_cost + path.slack + int64_t{warp_size} * path.row_cost;
  const int64_t rows = cost / path.row_cost + 2;
  const int64_t long_rows = warp_size + cost / 255;
  const int64_t slices =
      warp_size + 3 + cost / std::min(int64_t{warp_size} * path.row_cost, int64_t{255});
  const int64_t steps = cost / warp_size + long_rows + 255;
  return slices * warp_size * size_of(dtype) + steps * step_bytes + rows * 2 + 128;
}

MergePath choose_path(const Csr& a, const Traits& traits, DType dtype) {
  for (int32_t cost = max_block_cost;; cost /= 2) {
    const MergePath path{.tile_cost = cost,
                         .row_cost = row_cost,
                         .slack = cost / 4,
                         .carry_bytes = 2 * size_of(dtype)};
    const bool fits = local_bytes_at_most(path, dtype) <= local_limit(traits, dtype);
    const bool enough = path.tiles(a) >= blocks_per_unit * traits.compute_units;
    if (fits && (enough || cost <= least_useful_cost)) return path;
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
    : algebra_(algebra),
      offset_type_(panel.csr.offset_type),
      is_scattered_(panel.busiest_first > 0),
      codes_(has_values && size_of(algebra.dtype) >= 4) {
  build(panel, arena);
  if (has_values) {
    values_ = arena.take((step_count_ + max_batch) * warp_size * size_of(algebra.dtype));
  } else {
    module_ = &compile(false);
  }
}

Module& SlicedPanel::compile(bool replaces) const {
  KernelShape shape = summary_.windows > 0 || claims_.buffer ? gathering : streaming;
  if (is_scattered_) shape = scattered;
  Program program{"values", "merge_path", "scaling", "spmv_result", "slices", "slices_spmv"};
  program.over(algebra_).type("Offset", offset_type_).registers(shape.registers);
  program.type("WordIndex", offset_type(plane_count_ * warp_size / 2));
  program.constant("CLAIMS", claims_.buffer ? 1 : 0);
  program.constant("BATCH", shape.batch).constant("WINDOWS", summary_.windows > 0 ? 1 : 0);
  program.constant("REPLACES", replaces ? 1 : 0);
  return device_of(blocks_).load(reading(program.constant("CODES", codes_ ? 1 : 0), {values_}));
}

void SlicedPanel::build(const Panel& panel, Arena& arena) {
  const Csr& a = panel.csr;
  GpuRuntime& device = device_of(a.offsets);
  Module& module =
      device.load(Program{"merge_path", "slices", "slices_build"}.type("Offset", offset_type_));

  const MergePath path = choose_path(a, device.traits(), algebra_.dtype);
  const int64_t blocks = path.tiles(a);
  tiling_ = Tiling(a, path, arena.take(path.scratch_bytes(a)));
  tiling_.cut(module, a);

  blocks_ = arena.take(blocks * block_bytes);
  slots_ = arena.take<uint16_t>(a.rows + blocks + 2);
  const Dense first_slices = counts(device, blocks);
  module.launch("sort_rows", warps(blocks), tiling_.cuts, blocks, a.offsets, panel.starts, slots_,
                blocks_, first_slices.buffer);
  const int64_t slices = scan_and_total(first_slices);

  sources_ = arena.take(slices * warp_size * size_of(offset_type_));
  const Dense lengths = Dense::allocate(device, {slices * warp_size}, DType::int32);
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
    module.launch("encode_slices", warps(slices), slices, slice_blocks, blocks_, sources_,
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
                static_cast<int32_t>(local_limit(device.traits(), algebra_.dtype)),
                static_cast<int32_t>(panel.busiest_first), blocks_, summary);
  summary_ = fetch<Summary>(summary);
  // Every work-group gets as much local memory as the largest block needs. That costs cache and
  // work-groups in flight.
  if (2 * int64_t{summary_.windows} < blocks) summary_.windows = 0;
  if (summary_.windows > 0) summary_.local_bytes = summary_.local_bytes_with_windows;

  // In a graph with very uneven rows, many blocks gather the same few elements of x. They gain from
  // what their neighbours have left in the first-level cache.
  const Traits& traits = device.traits();
  const bool gathers = summary_.windows == 0 && 2 * plane_count_ > step_count_;
  const bool is_uneven = 100 * a.nnz < most_busy_percent_for_claims * step_count_ * warp_size;
  if (traits.has_shuffles() && gathers && is_uneven && a.nnz >= least_row_for_claims * a.rows &&
      blocks >= blocks_per_unit * traits.compute_units) {
    claims_ = Dense::vector(arena.take<int32_t>(traits.compute_units), traits.compute_units,
                            DType::int32);
  }
}

void SlicedPanel::load(const Values& values) {
  const auto kernels = [&](std::string_view file) -> Module& {
    Program program{"values", "merge_path", "slices", file};
    return device_of(blocks_).load(
        reading(program.over(algebra_).type("Offset", offset_type_), values));
  };
  if (codes_) {
    kernels("slices_code")
        .launch("code_values", groups(blocks()), blocks_, steps_, sources_, values.data,
                values.order, values_);
  }
  if (module_ == nullptr) {
    const int64_t coded = codes_ ? count_coded_blocks() : 0;
    codes_ = coded * least_coded_share >= blocks();
    coded_blocks_ = codes_ ? coded : 0;
    module_ = &compile(false);
  }
  kernels("slices_load")
      .launch("load_values", groups(blocks()), blocks_, steps_, sources_, values.data, values.order,
              codes_, values_);
}

int64_t SlicedPanel::count_coded_blocks() const {
  std::vector<std::array<int32_t, block_bytes / 4>> words(blocks());
  device_of(blocks_).download(words.data(), blocks_, blocks() * block_bytes);
  return std::ranges::count_if(words, [](const auto& block) { return block.back() != 0; });
}

void SlicedPanel::run(const SpmvVectors& v) {
  const bool replaces = v.old == OldValue::replaced;
  if (replaces && replacing_module_ == nullptr) replacing_module_ = &compile(true);
  Module& module = replaces ? *replacing_module_ : *module_;
  if (claims_.buffer) fill(claims_, Element::of(int32_t{0}));
  module.launch("multiply_blocks", groups(blocks()), tiling_.cuts, blocks_, steps_, planes_, slots_,
                values_, v.x, tiling_.carries, claims_.buffer, static_cast<int32_t>(claims_.size()),
                v.y, v.u, v.v, v.alpha, v.beta, gamma_of(v), v.scales, v.old,
                LocalBytes{summary_.local_bytes});
  if (summary_.split_rows != 0) join_rows(module, tiling_, v);
}

int64_t SlicedPanel::index_bytes() const {
  return step_count_ * step_bytes + plane_count_ * plane_bytes;
}

}  // namespace sparsum::gpu
