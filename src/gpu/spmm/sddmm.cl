// SDDMM. A warp takes 32 entries of its tile at a time, one for each lane. The LANES lanes of a
// subwarp work on all of their entries together, so each lane holds a part of LANES sums. A
// butterfly exchange halves the number of parts at every step. After LANES - 1 shuffles, each lane
// has the sum of its own entry.

DEFINE_SHUFFLE(warp_broadcast_sum, Value)

WARP_KERNEL sample_tiles(GLOBAL const Cut* cuts, u32 tiles, GLOBAL const Offset* offsets,
                         GLOBAL const i32* columns, GLOBAL const Value* left, u32 left_pitch,
                         GLOBAL const Value* right, u32 right_pitch, i32 depth, GLOBAL Value* sums,
                         Value alpha, Value beta, i32 scales, i32 old EXPR_PARAMETERS) {
  USE_COLLECTIVES;
  SHARED u16 all_bounds[WARPS][MOST_ROWS + 1];
  SHARED i32 all_columns[WARPS][TILE] __attribute__((aligned(16)));
  SHARED i32 all_rows[WARPS][WARP_SIZE] __attribute__((aligned(16)));
  LOCAL u16* const bounds = all_bounds[warp_in_group()];
  LOCAL i32* const tile_columns = all_columns[warp_in_group()];
  LOCAL i32* const lane_rows = all_rows[warp_in_group()];

  if (WARPS > 1 && warp_index() >= tiles) return;
  const Cut from = cuts[warp_index()];
  const Cut to = cuts[warp_index() + 1];
  const i32 count = (i32)(to.entry - from.entry);
  i32 mine[TILE / WARP_SIZE];
  UNROLL
  for (i32 n = 0; n < TILE / WARP_SIZE; ++n) {
    const i32 e = lane_index() + n * WARP_SIZE;
    mine[n] = e < count ? stream_column(columns + from.entry + e) : 0;
  }
  const i32 rows = load_bounds(bounds, offsets, from, to);
  UNROLL
  for (i32 n = 0; n < TILE / WARP_SIZE; ++n) tile_columns[lane_index() + n * WARP_SIZE] = mine[n];
  warp_sync();

  const i32 member = lane_index() & (LANES - 1);
  const i32 subwarp = lane_index() - member;
  UNROLL_BY(1)
  for (i32 first = 0; first < count; first += WARP_SIZE) {
    const i32 e = first + lane_index();
    PARTITION_POINT(r, i32, i, 0, rows - 1, bounds[i + 1] <= e)
    lane_rows[lane_index()] = from.row + r;
    warp_sync();
    Value parts[LANES];
    UNROLL
    for (i32 n = 0; n < LANES; ++n) parts[n] = identity();
    i32 row[LANES];
    i32 column[LANES];
    UNROLL
    for (i32 n = 0; n < LANES; ++n) {
      row[n] = lane_rows[subwarp + n];
      column[n] = tile_columns[first + subwarp + n];
    }
#define REPEATS_ROW(n) ((n) > 0 && row[n] == row[max((n) - 1, 0)])
    UNROLL_BY(1)
    for (i32 k = member * PACK; k < depth; k += LANES * PACK) {
      Pack xs[LANES];
      Pack ys[LANES];
      UNROLL
      for (i32 n = 0; n < LANES; ++n) {
        ys[n] = load_pack(dense_row(right + k, column[n], right_pitch), depth - k);
        if (!REPEATS_ROW(n)) xs[n] = load_pack(dense_row(left + k, row[n], left_pitch), depth - k);
      }
      UNROLL
      for (i32 n = 0; n < LANES; ++n) {
        if (REPEATS_ROW(n)) xs[n] = xs[max(n - 1, 0)];
        UNROLL
        for (i32 i = 0; i < PACK; ++i) {
          if (ALIGNED || k + i < depth)
            parts[n] = add(parts[n], multiply(xs[n].item[i], ys[n].item[i]));
        }
      }
    }
    UNROLL_COLLECTIVES
    for (i32 half_way = LANES / 2; half_way > 0; half_way /= 2) {
      const bool is_upper = (member & half_way) != 0;
      UNROLL_COLLECTIVES
      for (i32 n = 0; n < LANES / 2; ++n) {
        if (n >= half_way) break;
        const Value kept = is_upper ? parts[n + half_way] : parts[n];
        const Value given = is_upper ? parts[n] : parts[n + half_way];
        parts[n] = add(kept, warp_broadcast_sum_xor(temp, given, half_way));
      }
    }
    if (e < count) store_scaled(sums + from.entry + e, parts[0], alpha, beta, scales, old);
    warp_sync();
  }
}
