// SpMV on the sliced layout (slices.cl), with one work-group for each block.
//
// A warp treats its share of the block as one flat run of steps, and loads BATCH steps before it
// uses any. It therefore has as many loads in flight on rows of two entries as on rows of a
// thousand. Idle lanes load too, since a condition on each load makes the compiler wait for each.
// The host defines BATCH, WINDOWS if blocks have windows, CODES if blocks may be coded, and CLAIMS
// if work-groups claim their blocks. It also defines the type WordIndex, which can count the words
// of all planes.

DEFINE_STREAMED_LOAD(stream_codes, u32)

// A lane's offset lies in one word, whether the plane is narrow or wide. An idle lane's offset is
// valid too.
#define PLANE_WORDS (WARP_SIZE / 2)
FUNCTION WordIndex word_of(Step step, WordIndex first) {
  return plane_of(step) * PLANE_WORDS +
         (is_wide(step) ? first + lane_index() : first + lane_index() / 2);
}
FUNCTION u32 column_of(Step step, u32 word) {
  return step.base + (is_wide(step) ? word : word >> (lane_index() % 2 * 16) & 0xffff);
}

// Indexing the sums through this struct takes fewer instructions than indexing them by slot.
typedef struct {
  Value lanes[WARP_SIZE];
} Slice;

// Stores the sums of the slices that end in these steps, and returns what is left over.
FUNCTION Value sum_steps(LOCAL const Step* steps, i32 begin, i32 end, Block block,
                         GLOBAL const u32* planes, GLOBAL const Value* values,
                         LOCAL const Value* palette, LOCAL const Value* window,
                         GLOBAL const Value* x, LOCAL Value* sums, bool is_coded) {
  GLOBAL const u32* const codes = (GLOBAL const u32*)(values + GROUP_SIZE);
  const WordIndex first_word = (WordIndex)block.first_plane * PLANE_WORDS;
  LOCAL Slice* const own_sums = (LOCAL Slice*)(sums + lane_index());
  Value sum = identity();
  UNROLL_BY(1)
  for (i32 first = begin; first < end; first += BATCH) {
    Step step[BATCH];
    u32 word[BATCH];
    Value value[BATCH];
    Value operand[BATCH];
    u32 code[BATCH / CODES_PER_WORD];
    if (is_coded) {
      UNROLL
      for (i32 k = 0; k < BATCH / CODES_PER_WORD; ++k) {
        code[k] = stream_codes(codes + word_of_codes(first) + k * WARP_SIZE);
      }
    } else {
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) {
        value[k] = value_of(values + first * WARP_SIZE + lane_index(), 0, k * WARP_SIZE, true);
      }
    }
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      step[k] = steps[first + k];
      GLOBAL const u32* const at = planes + word_of(step[k], first_word);
      word[k] = CLAIMS ? stream_codes(at) : *at;
    }
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) word[k] = column_of(step[k], word[k]);
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      const u32 within = word[k] - block.window_start;
      operand[k] = WINDOWS && within < (u32)block.window_length ? window[within] : x[word[k]];
    }
    if (is_coded) {
      UNROLL
      for (i32 k = 0; k < BATCH; ++k) {
        value[k] = palette[code[k / CODES_PER_WORD] >> k % CODES_PER_WORD * 8 & (GROUP_SIZE - 1)];
      }
    }
    UNROLL
    for (i32 k = 0; k < BATCH; ++k) {
      if (is_active(step[k])) sum = add(sum, multiply(value[k], operand[k]));
      if (is_last(step[k])) {
        own_sums[slice_of(step[k])].lanes[0] = sum;
        sum = identity();
      }
    }
  }
  return sum;
}

#if CLAIMS && HAS_SHUFFLES
// Neighbouring blocks read much the same part of x, but the device deals neighbouring work-groups
// to different compute units, each with its own cache. So each unit has a range of the blocks, and
// a work-group claims the next block of the unit that it runs on. Once that range is used up, it
// claims a block of another unit. `claims` counts the attempts on each range, from zero.
FUNCTION i32 claim_block(TempStorage temp, volatile GLOBAL i32* claims, i32 units) {
#define RANGE_START(unit) ((i32)(group_count() * (unit) / units))
  for (i32 unit = unit_index() % units;;) {
    const i32 taken = lane_index() == 0 ? atomic_add((GLOBAL i32*)claims + unit, 1) : 0;
    const i32 block = RANGE_START(unit) + warp_broadcast_count(temp, taken, 0);
    if (block < RANGE_START(unit + 1)) return block;
    u32 open = 0;
    for (; open == 0; unit += WARP_SIZE) {
      const i32 other = (unit + lane_index()) % units;
      open = warp_ballot(temp, RANGE_START(other) + claims[other] < RANGE_START(other + 1));
    }
    unit = (unit - WARP_SIZE + popcount(~open & (open - 1))) % units;
  }
}
#endif

// @racy claims
KERNEL multiply_blocks(GLOBAL const Cut* cuts, GLOBAL const Block* blocks,
                       GLOBAL const Step* all_steps, GLOBAL const u32* planes,
                       GLOBAL const u32* all_slot_pairs, GLOBAL const Value* values,
                       GLOBAL const Value* x, GLOBAL Carries* carries, GLOBAL i32* claims,
                       i32 units, GLOBAL Value* y, GLOBAL const Value* u, GLOBAL const Value* v,
                       Value alpha, Value beta, Value gamma, i32 scales, i32 old_y,
                       DYNAMIC_MEMORY) {
  // Holds the palette at first, and later each warp's partial sums of a slice that it does not end.
  SHARED Value unfinished[GROUP_SIZE];
#if CLAIMS && HAS_SHUFFLES
  SHARED i32 claimed;
  if (warp_in_group() == 0) {
    const i32 found = claim_block(0, claims, units);
    if (lane_index() == 0) claimed = found;
  }
  group_sync();
  const i64 index = claimed;
#else
  const i64 index = group_index();
#endif
  const Block block = blocks[index];
  const Cut from = cuts[index];
  const i32 rows = block_rows(from, cuts[index + 1]);
  LOCAL Step* const steps = (LOCAL Step*)dynamic_memory;
  LOCAL Value* const sums = (LOCAL Value*)(steps + (block.steps + BATCH - 1) / BATCH * BATCH);
  LOCAL Value* const window = sums + block.slices * WARP_SIZE;
  LOCAL u32* const slot_pairs =
      (LOCAL u32*)(window + (WINDOWS ? (block.window_length + 3) / 4 * 4 : 0));
  const i64 place = first_place(from, index);
  LOCAL const u16* const slots = (LOCAL u16*)slot_pairs + (place & 1);

  const bool is_coded = CODES && block.is_coded;
  values += block.first_step * WARP_SIZE;
  if (is_coded) start_copy(unfinished + thread_index(), values + thread_index());
  all_steps += block.first_step;
  UNROLL_BY(1)
  for (i32 s = thread_index(); s < block.steps; s += GROUP_SIZE) {
    start_copy(steps + s, all_steps + s);
  }
  UNROLL_BY(1)
  for (i32 i = thread_index(); i <= rows / 2; i += GROUP_SIZE) {
    start_copy(slot_pairs + i, all_slot_pairs + (place >> 1) + i);
  }
#if WINDOWS
  UNROLL_BY(1)
  for (i32 i = thread_index(); i < block.window_length; i += GROUP_SIZE) {
    start_copy(window + i, x + block.window_start + i);
  }
#endif
  // The last batch is padded with copies of the last step that have no active lanes.
  if (thread_index() < (-block.steps & (BATCH - 1))) {
    steps[block.steps + thread_index()] = idle(all_steps[block.steps - 1]);
  }
  finish_copies();

  const i32 begin = first_step_of_warp(block.steps, warp_in_group(), BATCH);
  const i32 end = first_step_of_warp(block.steps, warp_in_group() + 1, BATCH);
  // The instruction count limits the speed of coded blocks, so they get their own copy of the loop.
  Value sum =
      is_coded
          ? sum_steps(steps, begin, end, block, planes, values, unfinished, window, x, sums, true)
          : sum_steps(steps, begin, end, block, planes, values, unfinished, window, x, sums, false);
  if (CODES) group_sync();
  unfinished[thread_index()] = sum;
  group_sync();

  // A slice that several warps shared is completed by the one that took its first step.
  if (begin < end && !is_last(steps[end - 1])) {
    const i32 slot = slot_of(steps[end - 1]);
    if (begin == 0 || slot_of(steps[begin - 1]) != slot) {
      for (i32 warp = warp_in_group() + 1; warp < GROUP_WARPS; ++warp) {
        const Step last = steps[first_step_of_warp(block.steps, warp + 1, BATCH) - 1];
        if (is_last(last) || slot_of(last) != slot) break;
        sum = add(sum, unfinished[warp * WARP_SIZE + lane_index()]);
      }
      sums[slot] = add(sum, sums[slot]);
    }
  }
  group_sync();

  const Result result = RESULT;
  UNROLL_BY(1)
  for (i32 i = thread_index(); i < rows; i += GROUP_SIZE) {
    const i32 slot = slots[i];
    sum = identity();
    if (slot < block.long_rows * WARP_SIZE) {
      // Each thread starts at a lane of its own, and so in a bank of its own.
      UNROLL_BY(8)
      for (i32 k = 0; k < WARP_SIZE; ++k) sum = add(sum, sums[slot + ((i + k) & (WARP_SIZE - 1))]);
    } else if (slot != NO_SLOT) {
      sum = sums[slot];
    }
    finish_row(i, sum, rows - 1, from, carries + index, &result);
  }
}
