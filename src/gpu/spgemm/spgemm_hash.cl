// Finds the columns of rows that have few products for their range of columns, with a hash table
// and then a bucket sort. A row with too many columns for the table is processed in windows of
// columns. Each window is narrowed until its columns fit.

// More columns than any table holds.
#define TOO_MANY (1 << 16)

// Returns 1 if the column is new, 0 if it is in the table already, or TOO_MANY if `probes` probes
// find no slot.
FUNCTION i32 insert(LOCAL i32* table, i32 size, i32 column, i32 probes) {
  for (i32 slot = (i32)mul_hi((u32)column * 0x9e3779b1u, (u32)size); probes > 0; --probes) {
    const i32 held = atomic_cmpxchg(table + slot, NO_COLUMN, column);
    if (held == NO_COLUMN || held == column) return held == NO_COLUMN;
    slot = slot + 1 == size ? 0 : slot + 1;
  }
  return TOO_MANY;
}

// Writes the table's `count` columns in order. They are distributed into `count` buckets, which
// divide the window evenly. Each column is then ranked among the few in its bucket.
FUNCTION void write_sorted(TempStorage temp, const Walk* walk, LOCAL const i32* table, i32 size,
                           i32 count, LOCAL i32* ends, GLOBAL i32* sorted) {
  LOCAL i32* const dealt = ends + count;
  const i32 shift = shift_below(walk->high - walk->low, max(count, 1));
#define BUCKET(column) (((column) - walk->low) >> shift)
  FOR_EACH_SHARE (b, count) ends[b] = 0;
  coop_sync();
  FOR_EACH_SHARE (slot, count > 0 ? size : 0) {
    const i32 column = table[slot];
    if (column != NO_COLUMN) atomic_add(ends + BUCKET(column), 1);
  }
  coop_sync();

  const i32 run = (count + COOP_SIZE - 1) / COOP_SIZE | 1;
  const i32 end = min((member_index() + 1) * run, count);
  i32 place = 0;
  for (i32 b = member_index() * run; b < end; ++b) place += ends[b];
  i32 total;
  place = coop_scan(temp, place, &total);
  for (i32 b = member_index() * run; b < end; ++b) {
    const i32 in_bucket = ends[b];
    ends[b] = place;
    place += in_bucket;
  }
  coop_sync();
  FOR_EACH_SHARE (slot, count > 0 ? size : 0) {
    const i32 column = table[slot];
    if (column != NO_COLUMN) dealt[atomic_add(ends + BUCKET(column), 1)] = column;
  }
  coop_sync();

  FOR_EACH_SHARE (i, count) {
    const i32 column = dealt[i];
    const i32 bucket = BUCKET(column);
    const i32 first = bucket > 0 ? ends[bucket - 1] : 0;
    const i32 last = ends[bucket];
    i32 rank = first;
    UNROLL_BY(1)
    for (i32 other = first; other < last; ++other) rank += dealt[other] < column;
    sorted[rank] = column;
  }
}

// Counts each row's columns or, with `lists`, writes them. A cooperative group's memory holds a
// table for `capacity` columns and, to list them, as much again.
COOP_KERNEL hash_columns(GLOBAL const int2* tasks, i32 listed, i64 task_count,
                         GLOBAL const Reach* reaches, GLOBAL const Offset* a_offsets,
                         GLOBAL const i32* a_columns, GLOBAL const Offset* b_offsets,
                         GLOBAL const i32* b_columns, GLOBAL i32* lengths, i32 lists,
                         GLOBAL const ResultOffset* offsets, GLOBAL i32* columns, i32 capacity,
                         i32 coop_bytes, DYNAMIC_MEMORY) {
  USE_COLLECTIVES;
  SHARED Chunk chunks[MOST_COOPS];
  if (is_spare_coop(task_count)) return;
  LOCAL i32* const table = (LOCAL i32*)coop_memory(coop_bytes);
  FOR_EACH_TASK (task) {
    const i32 row = task_at(tasks, listed, task).x;
    const Reach reach = reaches[row];
    Walk walk = {a_columns,      b_offsets,          b_columns,
                 a_offsets[row], a_offsets[row + 1], chunks + coop_in_group()};
    // The most columns that the row can have.
    const i32 bound = lists ? lengths[row] : reach.products;
    const i32 size = 2 * (bound < capacity / 2 ? 2 * bound : capacity);
    walk.cuts = !BY_WARPS && bound > capacity;
    if (lists) columns += offsets[row];

    i32 length = 0;
    i32 width = reach.high - reach.low + 1;
    if (walk.cuts) width = max(width / (bound / (capacity / 4 * 3) + 1), capacity);
    for (i32 rest = reach.high - reach.low + 1; rest > 0;) {
      width = min(width, rest);
      walk.low = reach.high - rest + 1;
      walk.high = walk.low + width - 1;
      FOR_EACH_SHARE (slot, size) table[slot] = NO_COLUMN;
      const i32 probes = walk.cuts && width > capacity ? 64 : size;
      i32 count = 0;
      FOR_EACH_BATCH (walk, batch, (void)0) {
        i32 found[ITEMS];
        bool wanted[ITEMS];
        load_columns(&walk, batch, found, wanted);
        UNROLL
        for (i32 k = 0; k < ITEMS; ++k) {
          if (wanted[k] && count < TOO_MANY) {
            count += insert(table, size, found[k], probes);
          }
        }
      }
      coop_scan(temp, count, &count);
      const bool fits = count <= capacity;
      if (!fits) count = 0;
      coop_sync();
      if (lists) {
        write_sorted(temp, &walk, table, size, count, table + 2 * capacity, columns + length);
      }
      coop_sync();
      length += count;
      rest -= fits ? width : 0;
      if (!fits) width = max(width / 2, capacity);
      if (fits && count <= capacity / 4 && width < rest / 2) width *= 2;
    }
    if (!lists && member_index() == 0) lengths[row] = length;
  }
}
