// Finds the columns of rows that have many products for their range of columns. A bitmap has a bit
// for each column of a window, which moves along the row. The bits are in column order, so nothing
// needs sorting.

// The columns of one uint4.
#define QUAD 128
#define STAGE (16 * COOP_SIZE)

// After the walk, its local memory is reused to stage columns before they are written out.
typedef union {
  Chunk chunk;
  u16 stage[STAGE];
} Staging;

FUNCTION i32 take_lowest_bit(u32* bits) {
  const u32 lowest = *bits & (0 - *bits);
  *bits ^= lowest;
  return 31 - clz(lowest);
}

// Writes the columns of `count` words, whose bit 0 is column `low`, and returns their number. Each
// member takes `run` words, 32 at most. Scattered writes are slow, so they pass through the stage
// as far as it has room.
FUNCTION i32 write_words(TempStorage temp, LOCAL const u32* words, i32 count, i32 run, i32 low,
                         LOCAL u16* stage, GLOBAL i32* columns) {
  const i32 first = member_index() * run;
  u32 filled = 0;
  i32 own = 0;
  UNROLL_BY(4)
  for (i32 w = min(run, count - first) - 1; w >= 0; --w) {
    own += popcount(words[first + w]);
    filled = 2 * filled + (words[first + w] != 0);
  }
  i32 total;
  i32 place = coop_scan(temp, own, &total);
  u32 bits = 0;
  i32 word = 0;
  UNROLL_BY(1)
  for (const i32 end = place + own; place < end; ++place) {
    if (bits == 0) {
      word = first + take_lowest_bit(&filled);
      bits = words[word];
    }
    const i32 column = 32 * word + take_lowest_bit(&bits);
    if (place < STAGE) {
      stage[place] = (u16)column;
    } else {
      columns[place] = low + column;
    }
  }
  coop_sync();
  FOR_EACH_SHARE (i, min(total, STAGE)) columns[i] = low + stage[i];
  coop_sync();
  return total;
}

// Counts each row's columns or, with `lists`, writes them. A cooperative group's memory holds
// `window` quads.
COOP_KERNEL mark_columns(GLOBAL const int2* tasks, i32 listed, i64 task_count,
                         GLOBAL const Reach* reaches, GLOBAL const Offset* a_offsets,
                         GLOBAL const i32* a_columns, GLOBAL const Offset* b_offsets,
                         GLOBAL const i32* b_columns, GLOBAL i32* lengths, i32 lists,
                         GLOBAL const ResultOffset* offsets, GLOBAL i32* columns, i32 window,
                         i32 coop_bytes, DYNAMIC_MEMORY) {
  USE_COLLECTIVES;
  SHARED Staging stagings[MOST_COOPS];
  if (is_spare_coop(task_count)) return;
  LOCAL Staging* const staging = stagings + coop_in_group();
  LOCAL uint4* const quads = (LOCAL uint4*)coop_memory(coop_bytes);
  LOCAL u32* const words = (LOCAL u32*)quads;
  FOR_EACH_TASK (task) {
    const i32 row = task_at(tasks, listed, task).x;
    const Reach reach = reaches[row];
    Walk walk = {a_columns,      b_offsets,          b_columns,
                 a_offsets[row], a_offsets[row + 1], &staging->chunk};
    walk.cuts = !BY_WARPS && reach.high - reach.low >= window * QUAD;
    // `run` is chosen so that the columns fill about three quarters of the stage and their range
    // fits in 16 bits. It is odd, so that the members use different memory banks.
    i32 run = 1;
    if (lists) {
      columns += offsets[row];
      const float fitting =
          0.75f * (STAGE / COOP_SIZE) / 32 * (reach.high - reach.low) / lengths[row];
      run = (i32)fmin(fitting, min(32, 2048 / COOP_SIZE) - 1.0f) | 1;
    }

    i32 length = 0;
    for (i32 rest = reach.high - reach.low; rest >= 0; rest -= window * QUAD) {
      walk.low = reach.high - rest;
      walk.high = walk.low + min(rest, window * QUAD - 1);
      const i32 word_count = (walk.high - walk.low) / 32u + 1;
      const uint4 zeros = {0, 0, 0, 0};
      FOR_EACH_SHARE (q, (word_count + 3) >> 2) quads[q] = zeros;
      FOR_EACH_BATCH (walk, batch, (void)0) {
        i32 found[ITEMS];
        bool wanted[ITEMS];
        load_columns(&walk, batch, found, wanted);
        // Most columns of a warp's products repeat. Atomics on one word are serialised and reads
        // are not, so the warp tests the bit first. A stale read is harmless.
        UNROLL
        for (i32 k = 0; k < ITEMS; ++k) {
          found[k] -= walk.low;
          if (HAS_UNTORN_ACCESSES && BY_WARPS)
            wanted[k] &= (words[found[k] >> 5] & 1u << (found[k] & 31)) == 0;
        }
        UNROLL
        for (i32 k = 0; k < ITEMS; ++k) {
          if (wanted[k]) atomic_or(words + (found[k] >> 5), 1u << (found[k] & 31));
        }
      }
      coop_sync();

      for (i32 w = 0; lists && w < word_count; w += run * COOP_SIZE) {
        const i32 count = min(word_count - w, run * COOP_SIZE);
        length += write_words(temp, words + w, count, (count - 1) / (u32)COOP_SIZE + 1 | 1,
                              walk.low + 32 * w, staging->stage, columns + length);
      }
      FOR_EACH_SHARE (q, lists ? 0 : (word_count + 3) >> 2) {
        const uint4 quad = quads[q];
        length += popcount(quad.x) + popcount(quad.y) + popcount(quad.z) + popcount(quad.w);
      }
    }
    coop_scan(temp, lists ? 0 : length, &length);
    if (!lists && member_index() == 0) lengths[row] = length;
  }
}
