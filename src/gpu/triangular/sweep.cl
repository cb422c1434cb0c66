// Runs `run_row` on each row of a triangle, for each of `width` right-hand sides. The rows lie in
// slots, level by level. A row's level comes after the levels of all the rows that it
// reads. LANES neighbouring threads share a row.

#if GROUPS_MAY_WAIT

// Work-groups draw their slots from a counter, so they wait only for groups that are running. Empty
// slots keep two levels from sharing a warp. The last draw sets the counter back to zero.
// @vendor
KERNEL sweep(GLOBAL const i32* rows, GLOBAL const Offset* begins, GLOBAL const Offset* ends,
             i64 slots, i64 width, GLOBAL u32* counter, TASK_PARAMETERS) {
  SHARED u32 ticket;
  const i64 tickets = (slots * LANES + GROUP_SIZE - 1) / GROUP_SIZE * width;
  while (true) {
    if (thread_index() == 0) ticket = atomic_add(counter, 1u);
    group_sync();
    const u32 drawn = ticket;
    group_sync();
    if (drawn >= tickets) {
      if (thread_index() == 0 && drawn == tickets + group_count() - 1) *counter = 0;
      return;
    }
    const i64 slot = ((i64)(drawn / (u32)width) * GROUP_SIZE + thread_index()) / LANES;
    const bool exists = slot < slots;
    run_row(exists ? rows[slot] : -1, slot, exists ? begins[slot] : 0, exists ? ends[slot] : 0,
            thread_index() % LANES, drawn % (u32)width, width, TASK_ARGUMENTS);
  }
}

#else

// A launch with several work-groups takes one level. A single work-group may take many.
// @vendor
KERNEL sweep(GLOBAL const i32* rows, GLOBAL const Offset* begins, GLOBAL const Offset* ends,
             GLOBAL const i64* level_starts, i64 first_level, i64 last_level, i64 width,
             TASK_PARAMETERS) {
  for (i64 level = first_level; level <= last_level; ++level) {
    const i64 last = level_starts[level + 1] * width;
    for (i64 task = level_starts[level] * width + global_index(); task < last;
         task += group_count() * GROUP_SIZE) {
      const i64 slot = task / width;
      run_row(rows[slot], slot, begins[slot], ends[slot], 0, task % width, width, TASK_ARGUMENTS);
    }
    group_sync_global();
  }
}

#endif
