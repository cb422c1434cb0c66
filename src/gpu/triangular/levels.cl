// Finds each row's level, on a device whose work-groups may wait. The levels start at -1. Each
// thread takes one step of the sequential sweep. A warp first waits for the levels of all the
// earlier warps' rows that it reads, and then settles its own rows by shuffles.

#if GROUPS_MAY_WAIT

#define BATCH 8

// @vendor
KERNEL find_levels(GLOBAL const i32* columns, GLOBAL const i64* begins, GLOBAL const i64* ends,
                   i32 rows, i32 is_lower, GLOBAL u32* counter, GLOBAL i32* results) {
  SHARED u32 ticket;
  if (thread_index() == 0) ticket = atomic_add(counter, 1u);
  group_sync();
  volatile GLOBAL i32* const levels = results;
  const i64 step = (i64)ticket * GROUP_SIZE + thread_index();
  const i64 row = is_lower ? step : rows - 1 - step;
  const i64 begin = step < rows ? begins[row] : 0;
  const i64 end = step < rows ? ends[row] : 0;

  i32 level = 0;
  u32 needed_lanes = 0;
  // The farthest columns come first, since their rows finish first.
  for (i64 done = 0; done < end - begin; done += BATCH) {
    i32 others[BATCH];
    i32 seen[BATCH];
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      const i64 n = min(done + k, end - begin - 1);
      others[k] = columns[is_lower ? begin + n : end - 1 - n];
    }
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      const i32 lane = lane_index() - (i32)(is_lower ? row - others[k] : others[k] - row);
      if (lane >= 0) needed_lanes |= 1u << lane;
      seen[k] = lane >= 0 || done + k >= end - begin ? 0 : -1;
    }
    for (bool waits = true; waits;) {
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) {
        if (seen[k] < 0) seen[k] = levels[others[k]];
      }
      waits = false;
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) {
        waits = waits || seen[k] < 0;
        level = max(level, seen[k] + 1);
      }
    }
  }
  UNROLL
  for (i32 lane = 0; lane < WARP_SIZE - 1; ++lane) {
    const i32 other = warp_broadcast_count(0, level, lane);
    if ((needed_lanes >> lane) & 1) level = max(level, other + 1);
  }
  if (step < rows) levels[row] = level;
}

#endif
