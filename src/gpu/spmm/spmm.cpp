#include "gpu/spmm/spmm.hpp"

#include <bit>

#include "core/alignment.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/merge_path.hpp"
#include "gpu/primitives/small.hpp"

namespace sparsum::gpu {
namespace {

/// A work-group runs until its slowest warp ends, so it is given few warps.
constexpr int most_warps = 4;

/// Eight packs make a cache line. Wider subwarps leave a warp too few rows to share lines among.
constexpr int most_lanes = 8;

/// The carries of split rows may take `piece_budget` bytes. They take more if a pass would
/// otherwise cover less than `least_pass_bytes` of each row of X.
constexpr int64_t piece_budget = 64 << 20;
constexpr int64_t least_pass_bytes = 512;

/// A product with no more scratch than this finishes its split rows within the same launch.
constexpr int64_t most_bytes_in_one_launch = 4 << 20;
constexpr int short_tile_entries = 128;

/// The narrower the subwarps, the more rows it takes to keep them all busy.
int tile_entries(int64_t value_bytes, int lanes) {
  if (value_bytes > 4) return 192;
  return lanes <= 2 ? 512 : 320;
}

/// The elements that a lane loads at once.
int pack_of(DType dtype) { return static_cast<int>(std::min<int64_t>(16 / size_of(dtype), 4)); }

/// The lanes that span `width` elements, as a power of two up to `most`.
int subwarp_lanes(int64_t width, DType dtype, int most) {
  const int64_t packs = std::min<int64_t>(ceil_div(width, pack_of(dtype)), most);
  return static_cast<int>(std::bit_ceil(static_cast<uint64_t>(packs)));
}

/// Whether each row is a run of whole packs, all of them aligned.
bool is_packed(const Dense& x) {
  const int pack = pack_of(x.dtype);
  return address_of(x.buffer) % (pack * size_of(x.dtype)) == 0 && x.shape[1] % pack == 0 &&
         x.strides[0] % pack == 0 && x.strides[1] == 1;
}

uint32_t pitch_of(const Dense& x) { return static_cast<uint32_t>(x.strides[0] * size_of(x.dtype)); }

/// Loads a program that includes packs.cl.
Module& load_packs(Program& program, const Csr& a, const Algebra& algebra, const MergePath& path,
                   bool is_aligned) {
  program.over(algebra)
      .type("Offset", a.offset_type)
      .constant("PACK", pack_of(algebra.dtype))
      .constant("ALIGNED", is_aligned ? 1 : 0)
      .constant("TILE", path.tile_cost + path.slack)
      .constant("MOST_WARPS", most_warps)
      .constant("MOST_ROWS", path.tile_cost / path.row_cost + warp_size + 2);
  return device_of(a.offsets).load(program);
}

Module& load_spmm(const Csr& a, const Values& values, const Algebra& algebra,
                  const SpmmArrays& arrays, const MergePath& path) {
  Program program{"values", "merge_path", "scaling", "packs", "spmm"};
  program.constant("WINNERS", arrays.winners ? 1 : 0)
      .constant("VALUE_BYTES", size_of(algebra.dtype))
      .constant("JOINS", path.counters > 0 ? 1 : 0)
      .constant("TILE_COST", path.tile_cost)
      .constant("ROW_COST", path.row_cost)
      .parameters("RESULT_PARAMETERS",
                  "GLOBAL Value* y, i64 down, i64 across, i32 is_plain, GLOBAL i32* winners, "
                  "i64 stride, Value alpha, Value beta, i32 scales, i32 old_y");
  return load_packs(reading(program, values), a, algebra, path, is_packed(arrays.x));
}

}  // namespace

void spmm(const Csr& a, const Values& values, const Algebra& algebra, const SpmmArrays& arrays,
          Memo* memo) {
  const int64_t width = arrays.y.shape[1];
  const int64_t size = size_of(algebra.dtype);
  const int lanes = subwarp_lanes(width, algebra.dtype, most_lanes);
  const bool is_short = is_small(a.nnz + a.rows, most_cost_for_short_tiles);
  const int entries = is_short ? short_tile_entries : tile_entries(size, lanes);
  const int slack = is_short || size > 4 ? 48 : 96;
  MergePath path{entries - slack, 2, slack};

  // A wide X takes several passes, so that the pieces of split rows need little room.
  const int64_t panel = int64_t{lanes} * pack_of(algebra.dtype);
  const int64_t piece_bytes = 2 * (arrays.winners ? 2 * std::max<int64_t>(size, 4) : size);
  const int64_t pass = std::min(
      round_up(width, panel),
      round_up(std::max(piece_budget / (path.tiles(a) * piece_bytes), least_pass_bytes / size),
               panel));
  path.carry_bytes = pass * piece_bytes;
  if (device_of(a.offsets).traits().has_device_fences && pass >= width &&
      is_small(path.scratch_bytes(a), most_bytes_in_one_launch)) {
    path.counters = static_cast<int32_t>(pass / panel);
  }

  const bool is_plain = is_packed(arrays.y) && !arrays.scales && arrays.old == OldValue::ignored;
  const int64_t variant =
      4 * form_of(values) + (arrays.winners ? 2 : 0) + (is_packed(arrays.x) ? 1 : 0);
  with_tiling(a, path, memo, [&](Tiling& tiling) {
    Module& module = tiling.module(
        algebra, variant, [&]() -> Module& { return load_spmm(a, values, algebra, arrays, path); });
    tiling.cut(module, a);
    for (int64_t first = 0; first < width; first += pass) {
      const int64_t columns = std::min(pass, width - first);
      const auto launch = [&](const char* kernel, Grid grid, const auto&... more) {
        module.launch(kernel, grid, tiling.cuts, static_cast<uint32_t>(tiling.tiles),
                      tiling.carries, static_cast<int32_t>(columns), arrays.y.column(first).buffer,
                      arrays.y.strides[0], arrays.y.strides[1], is_plain,
                      arrays.winners ? arrays.winners + 4 * first : Buffer{}, width, arrays.alpha,
                      arrays.beta, arrays.scales, arrays.old, more...);
      };
      const int64_t panels = ceil_div(columns, panel);
      launch("multiply_panels", warps(tiling.tiles * panels, most_warps), tiling.arrivals,
             static_cast<uint32_t>(panels), std::countr_zero(static_cast<uint32_t>(lanes)),
             a.offsets, a.columns, values.data, values.order, arrays.x.column(first).buffer,
             pitch_of(arrays.x), algebra.multiply());
      if (path.counters > 0) continue;
      launch("join_panels", threads(tiling.tiles * ceil_div(columns, pack_of(algebra.dtype))),
             a.offsets);
    }
  });
}

void sddmm(const Csr& pattern, const Algebra& algebra, const SddmmArrays& arrays, Memo* memo) {
  const int64_t depth = arrays.left.shape[1];
  // Where one cache line holds a row, half the lanes with two packs each leave less to shuffle.
  const bool is_deep = depth > most_lanes * pack_of(algebra.dtype);
  const int lanes = subwarp_lanes(depth, algebra.dtype, is_deep ? most_lanes : most_lanes / 2);
  const bool is_aligned = is_packed(arrays.left) && is_packed(arrays.right);
  const bool is_short = is_small(pattern.nnz + pattern.rows, most_cost_for_short_tiles);
  const int32_t long_tile = is_deep ? 128 : 256;
  const MergePath path{is_short ? warp_size : long_tile};
  with_tiling(pattern, path, memo, [&](Tiling& tiling) {
    Module& module = tiling.module(algebra, 2 * lanes + (is_aligned ? 1 : 0), [&]() -> Module& {
      Program program{"merge_path", "scaling", "packs", "sddmm"};
      program.constant("LANES", lanes).registers(is_deep ? 128 : 64);
      return load_packs(program, pattern, algebra, path, is_aligned);
    });
    tiling.cut(module, pattern);
    module.launch("sample_tiles", warps(tiling.tiles, most_warps), tiling.cuts,
                  static_cast<uint32_t>(tiling.tiles), pattern.offsets, pattern.columns,
                  arrays.left.buffer, pitch_of(arrays.left), arrays.right.buffer,
                  pitch_of(arrays.right), static_cast<int32_t>(depth), arrays.sums, arrays.alpha,
                  arrays.beta, arrays.scales, arrays.old, algebra.multiply());
  });
}

}  // namespace sparsum::gpu
