// Finds each row's level, on a device whose work-groups may wait. The levels and the counter start
// at -1. Each thread takes one step of the sequential sweep. It reads the levels of other warps'
// rows from memory, and those of its own warp's rows by shuffles.

#if GROUPS_MAY_WAIT

#define BATCH 8

// @vendor
KERNEL find_levels(GLOBAL const i32* columns, GLOBAL const i64* begins, GLOBAL const i64* ends,
                   i32 rows, i32 is_lower, GLOBAL u32* counter, GLOBAL i32* results) {
  SHARED u32 ticket;
  if (thread_index() == 0) ticket = atomic_add(counter, 1u) + 1;
  group_sync();
  volatile GLOBAL i32* const levels = results;
  const i64 step = (i64)ticket * GROUP_SIZE + thread_index();
  const i64 row = is_lower ? step : rows - 1 - step;
  // The farthest columns come first, since their rows finish first.
  const i32 stride = is_lower ? 1 : -1;
  GLOBAL const i32* next = columns + (step >= rows ? 0 : is_lower ? begins[row] : ends[row] - 1);
  i32 left = step < rows ? (i32)(ends[row] - begins[row]) : 0;

  u32 needed_lanes = 0;
  for (; left > 0; --left) {
    const i32 lane = lane_index() - stride * (i32)(row - next[stride * (left - 1)]);
    if (lane < 0) break;
    needed_lanes |= 1u << lane;
  }

  i32 level = 0;
  i32 awaited_row = -1;  // While a row is not ready, the thread polls only that one.
  for (u32 done = 0; done != ~0u;) {
    if (left > 0 && (awaited_row < 0 || levels[awaited_row] >= 0)) {
      i32 others[BATCH];
      i32 seen[BATCH];
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) others[k] = next[stride * min(k, left - 1)];
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) seen[k] = levels[others[k]];
      awaited_row = -1;
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) {
        if (seen[k] < 0) awaited_row = others[k];
        level = max(level, seen[k] + 1);
      }
      if (awaited_row < 0) {
        next += stride * BATCH;
        left -= BATCH;
      }
    }
    const u32 done_before = done;
    for (u32 fresh;
         (fresh = warp_ballot(0, left <= 0 && (needed_lanes & ~done) == 0) & ~done) != 0;) {
      done |= fresh;
      for (u32 rest = warp_ballot(0, (needed_lanes & fresh) != 0) != 0 ? fresh : 0; rest != 0;
           rest &= rest - 1) {
        const i32 lane = popcount((rest & (0 - rest)) - 1);
        const i32 other = warp_broadcast_count(0, level, lane);
        if ((needed_lanes >> lane) & 1) level = max(level, other + 1);
      }
    }
    if (step < rows && (((done & ~done_before) >> lane_index()) & 1) != 0) levels[row] = level;
  }
}

#endif
