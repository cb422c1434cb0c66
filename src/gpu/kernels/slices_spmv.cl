// SpMV on the sliced layout (slices.cl). A group for each block.
//
// A team sees its share of the block as one flat run of steps, and loads BATCH of them before it
// uses any. So it has as many loads in flight on rows of two entries as on rows of a thousand.
// The host defines BATCH, and WINDOWS if any block has one.

DEFINE_STREAMED_LOAD(stream_offset, u16)

#if NVIDIA && defined(HOT)
FUNCTION double cold_load(GLOBAL const double* address) {
  double v;
  asm volatile("ld.global.nc.L1::no_allocate.f64 %0, [%1];" : "=d"(v) : "l"((u64)address));
  return v;
}
#endif

KERNEL multiply_blocks(GLOBAL const Cut* cuts, GLOBAL const Block* blocks,
                       GLOBAL const Step* all_steps, GLOBAL const u16* planes,
                       GLOBAL const u16* all_slots, GLOBAL const Value* values,
                       GLOBAL const Value* x, GLOBAL Value* heads, GLOBAL Value* tails,
                       GLOBAL Value* y, Value alpha, Value beta, i32 scales, i32 reads_y,
                       DYNAMIC_MEMORY) {
  SHARED Value
      unfinished[GROUP_SIZE];  // What each team has summed of a slice that it does not end.
  const Block block = blocks[group_index()];
  const Cut from = cuts[group_index()];
  const i32 rows = block_rows(from, cuts[group_index() + 1]);
  LOCAL Step* const steps = (LOCAL Step*)dynamic_memory;
  LOCAL Value* const sums = (LOCAL Value*)(steps + (block.steps + 1) / 2 * 2);
  LOCAL Value* const window = sums + block.slices * TEAM_SIZE;
  LOCAL u16* const slots = (LOCAL u16*)(window + (block.window_length + 1) / 2 * 2);

  for (i32 s = thread_index(); s < block.steps; s += GROUP_SIZE)
    steps[s] = all_steps[block.first_step + s];
  all_slots += first_place(from, group_index());
  UNROLL_BY(4)
  for (i32 i = thread_index(); i < rows; i += GROUP_SIZE) slots[i] = all_slots[i];
#if WINDOWS
  UNROLL_BY(8)
  for (i32 i = thread_index(); i < block.window_length; i += GROUP_SIZE)
    window[i] = x[block.window_start + i];
#endif
  group_sync();

  planes += block.first_plane * TEAM_SIZE + lane_index();
  values += block.first_step * TEAM_SIZE + lane_index();
  const i32 end = first_step_of_team(block.steps, team_in_group() + 1);
  Value sum = identity();
  for (i32 first = first_step_of_team(block.steps, team_in_group()); first < end; first += BATCH) {
    const Step idle = {0, 0};
    Step step[BATCH];
    u32 low[BATCH];
    u32 high[BATCH];
    Value value[BATCH];
    Value operand[BATCH];
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      step[k] = first + k < end ? steps[first + k] : idle;
      GLOBAL const u16* const plane = planes + plane_of(step[k]) * TEAM_SIZE;
#if PLANE_HINT
      low[k] = is_active(step[k]) ? stream_offset(plane) : 0;
      high[k] = WIDE && is_wide(step[k]) ? stream_offset(plane + TEAM_SIZE) : 0;
#else
      low[k] = is_active(step[k]) ? *plane : 0;
      high[k] = WIDE && is_wide(step[k]) ? plane[TEAM_SIZE] : 0;
#endif
      value[k] =
          is_active(step[k]) ? value_of(values, 0, (first + k) * TEAM_SIZE, true) : identity();
    }
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      const i32 column = step[k].base + (i32)(low[k] | high[k] << 16);
      operand[k] = identity();
      if (WINDOWS && block.window_length > 0) {
        if (is_active(step[k])) operand[k] = window[column - block.window_start];
#if NVIDIA && defined(HOT)
      } else if (is_active(step[k]) && column >= HOT) {
        operand[k] = cold_load(x + column);
#endif
      } else if (is_active(step[k])) {
        operand[k] = x[column];
      }
    }
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      if (is_active(step[k])) sum = add(sum, multiply(value[k], operand[k]));
      if (is_last(step[k])) {
        sums[slot_of(step[k])] = sum;
        sum = identity();
      }
    }
  }
  unfinished[thread_index()] = sum;
  group_sync();

  // A slice that several teams shared is completed by the one that took its first step.
  const i32 begin = first_step_of_team(block.steps, team_in_group());
  if (begin < end && !is_last(steps[end - 1])) {
    const i32 slot = slot_of(steps[end - 1]);
    if (begin == 0 || slot_of(steps[begin - 1]) != slot) {
      for (i32 team = team_in_group() + 1; team < GROUP_TEAMS; ++team) {
        const Step last = steps[first_step_of_team(block.steps, team + 1) - 1];
        if (is_last(last) || slot_of(last) != slot) break;
        sum = add(sum, unfinished[team * TEAM_SIZE + lane_index()]);
      }
      sums[slot] = add(sum, sums[slot]);
    }
  }
  group_sync();

  for (i32 i = thread_index(); i < rows; i += GROUP_SIZE) {
    const i32 slot = slots[i];
    sum = identity();
    if (slot < block.long_rows * TEAM_SIZE) {
      // Each thread starts at a lane of its own, and so in a bank of its own.
      for (i32 k = 0; k < TEAM_SIZE; ++k) sum = add(sum, sums[slot + ((i + k) & (TEAM_SIZE - 1))]);
    } else if (slot != NO_SLOT) {
      sum = sums[slot];
    }
    if (i == rows - 1) {
      tails[group_index()] = sum;
    } else if (i == 0 && from.splits_row) {
      heads[group_index()] = sum;
    } else {
      store_row(y + from.row + i, sum, alpha, beta, scales, reads_y);
    }
  }
}
