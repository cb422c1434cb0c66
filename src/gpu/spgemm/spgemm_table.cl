// Computes rows with few distinct columns, however many products fall on those. A row gets a
// subwarp of 2^`lane_bits` lanes and a hash table in local memory. In each step the subwarp takes
// one segment of a row of B, with an entry for each lane. A row of B has no column twice, so the
// lanes add to different sums, and each sum grows in ascending k. The subwarp should be about as
// wide as the rows of B are long.

#define ITEMS 4  // The segments that are loaded together.

// What is left of a row of B.
typedef struct __attribute__((aligned(8))) {
  Offset start;
  i32 length;
#ifdef WITH_VALUES
  Value a_entry;
#endif
} Source;

typedef struct {
  i32 lanes;
  i32 member;
  u32 mask;  // The subwarp's lanes.
  i32 size;
  LOCAL i32* keys;
  LOCAL Value* sums;
  LOCAL Source* sources;  // One for each lane.
} Table;

// Divides a warp's memory among its rows. `size` is a multiple of the lanes.
FUNCTION Table open_table(LOCAL u8* memory, LOCAL Source* sources, i32 size, i32 lane_bits) {
  const i32 lanes = 1 << lane_bits;
  const i32 leader = lane_index() & -lanes;
  const i32 before = (leader >> lane_bits) * size;
  LOCAL i32* const keys = (LOCAL i32*)memory;
  const Table table = {lanes,
                       lane_index() - leader,
                       ~0u >> (WARP_SIZE - lanes) << leader,
                       size,
                       keys + before,
                       (LOCAL Value*)(keys + (WARP_SIZE >> lane_bits) * size) + before,
                       sources + leader};
  const int4 empty = {NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN};
  FOR_EACH_SHARE (q, (WARP_SIZE >> lane_bits) * size / 4) ((LOCAL int4*)keys)[q] = empty;
  return table;
}

// The table must have a free slot.
FUNCTION i32 find_slot(const Table* table, i32 column, bool* is_new) {
  for (i32 slot = (i32)mul_hi((u32)column * 0x9e3779b1u, (u32)table->size);;) {
    // Atomics are slower than reads, and a key never changes once it is set.
    i32 held = HAS_UNTORN_ACCESSES ? table->keys[slot] : NO_COLUMN;
    if (held == NO_COLUMN) held = atomic_cmpxchg(table->keys + slot, NO_COLUMN, column);
    *is_new = held == NO_COLUMN;
    if (*is_new || held == column) return slot;
    slot = slot + 1 == table->size ? 0 : slot + 1;
  }
}

// Enters the products of the `left` entries of A from `entry` on. With `counts`, it returns the
// number of their columns. It gives up and returns -1 once the table is three quarters full, or
// after `most_steps` segments.
FUNCTION i32 fill_table(TempStorage temp, const Table* table, Offset entry, i32 left,
                        GLOBAL const i32* a_columns, GLOBAL const Value* a_values,
                        GLOBAL const LEFT_ORDER* a_order, GLOBAL const Offset* b_offsets,
                        GLOBAL const i32* b_columns, GLOBAL const Value* b_values,
                        GLOBAL const RIGHT_ORDER* b_order, bool counts,
                        i32 most_steps EXPR_PARAMETERS) {
  i32 found = 0;
  i32 steps = 0;
  bool gives_up = counts && left > most_steps;
  if (gives_up) left = 0;
  for (; warp_ballot(temp, left > 0) != 0; left -= table->lanes, entry += table->lanes) {
    Source source = {0, 0};
    if (table->member < left) {
      const i32 k = a_columns[entry + table->member];
      source.start = b_offsets[k];
      source.length = (i32)(b_offsets[k + 1] - source.start);
#ifdef WITH_VALUES
      source.a_entry = left_value(a_values, a_order, entry + table->member);
#endif
    }
    // One long row of B shows that the table will overflow.
    if (counts && (warp_ballot(temp, source.length > table->size / 4 * 3) & table->mask) != 0) {
      gives_up = true;
      left = 0;
    }
    warp_sync();
    table->sources[table->member] = source;
    warp_sync();

    source.length = 0;
    i32 sources = min(left, table->lanes);
    for (i32 next = 0; warp_ballot(temp, next < sources || source.length > 0) != 0;) {
      i32 columns[ITEMS];
#ifdef WITH_VALUES
      Value a_entries[ITEMS];
      Value b_entries[ITEMS];
#endif
      UNROLL
      for (i32 k = 0; k < ITEMS; ++k) {
        if (source.length <= 0 && next < sources) source = table->sources[next++];
        const bool is_mine = table->member < source.length;
        const Offset b_entry = is_mine ? source.start + table->member : 0;
        columns[k] = is_mine ? b_columns[b_entry] : NO_COLUMN;
#ifdef WITH_VALUES
        a_entries[k] = source.a_entry;
        b_entries[k] = right_value(b_values, b_order, b_entry);
#endif
        steps += source.length > 0;
        source.start += source.length > table->lanes ? table->lanes : 0;
        source.length = max(source.length - table->lanes, 0);
      }
      UNROLL_COLLECTIVES
      for (i32 k = 0; k < ITEMS; ++k) {
        bool is_new = false;
        if (columns[k] != NO_COLUMN) {
          const i32 slot = find_slot(table, columns[k], &is_new);
#ifdef WITH_VALUES
          table->sums[slot] =
              add(is_new ? identity() : table->sums[slot], multiply(a_entries[k], b_entries[k]));
#endif
        }
        if (counts) found += popcount(warp_ballot(temp, is_new) & table->mask);
        if (!counts) warp_sync();
      }
      if (counts && (4 * found > 3 * table->size || steps > most_steps)) {
        gives_up = true;
        left = sources = source.length = 0;
      }
    }
  }
  return gives_up ? -1 : found;
}

#ifndef WITH_VALUES
// Finds the length of each row, or -1. With `lists_rest`, the rows with -1 are appended to `rest`,
// whose first item counts them.
// @racy rest
COOP_KERNEL count_in_tables(i32 rows, GLOBAL const Offset* a_offsets, GLOBAL const i32* a_columns,
                            GLOBAL const Offset* b_offsets, GLOBAL const i32* b_columns,
                            GLOBAL i32* lengths, i32 lists_rest, GLOBAL int2* rest, i32 most_steps,
                            i32 lane_bits, i32 size, i32 coop_bytes, DYNAMIC_MEMORY) {
  USE_COLLECTIVES;
  SHARED Source sources[MOST_COOPS][WARP_SIZE];
  const Table table =
      open_table(coop_memory(coop_bytes), sources[coop_in_group()], size, lane_bits);
  const i64 row = (coop_index() * WARP_SIZE + lane_index()) >> lane_bits;
  const Offset begin = a_offsets[min(row, (i64)rows)];
  const i32 entries = (i32)(a_offsets[min(row + 1, (i64)rows)] - begin);
  const i32 length = fill_table(temp, &table, begin, entries, a_columns, 0, 0, b_offsets, b_columns,
                                0, 0, true, most_steps);
  if (row >= rows || table.member > 0) return;
  lengths[row] = length;
  if (length < 0 && lists_rest)
    rest[1 + atomic_add((GLOBAL i32*)rest, 1)] = PAIR(int2, (i32)row, 0);
}
#define multiply_arguments
#endif

// Writes the rows' values if WITH_VALUES is defined, and their columns if `lists` is set. A table
// has at least four slots to spare.
COOP_KERNEL table_rows(GLOBAL const int2* tasks, i32 listed, i64 task_count,
                       GLOBAL const Offset* a_offsets, GLOBAL const i32* a_columns,
                       GLOBAL const Value* a_values, GLOBAL const LEFT_ORDER* a_order,
                       GLOBAL const Offset* b_offsets, GLOBAL const i32* b_columns,
                       GLOBAL const Value* b_values, GLOBAL const RIGHT_ORDER* b_order,
                       GLOBAL const ResultOffset* offsets, GLOBAL i32* columns,
                       GLOBAL Value* values, Value alpha, Value beta, i32 scales, i32 old,
                       i32 lists, i32 lane_bits, i32 size EXPR_PARAMETERS, i32 coop_bytes,
                       DYNAMIC_MEMORY) {
  USE_COLLECTIVES;
  SHARED Source sources[MOST_COOPS][WARP_SIZE];
  const Table table =
      open_table(coop_memory(coop_bytes), sources[coop_in_group()], size, lane_bits);
  const i64 task = (coop_index() * WARP_SIZE + lane_index()) >> lane_bits;
  const i32 row = task_at(tasks, listed, min(task, task_count - 1)).x;
  const ResultOffset start = offsets[row];
  const Offset begin = a_offsets[row];
  fill_table(temp, &table, begin, task < task_count ? (i32)(a_offsets[row + 1] - begin) : 0,
             a_columns, a_values, a_order, b_offsets, b_columns, b_values, b_order, false,
             0 multiply_arguments);
  warp_sync();

  // The entries move to the front of the table.
  i32 length = 0;
  for (i32 first = 0; first < size; first += table.lanes) {
    const i32 key = table.keys[first + table.member];
#ifdef WITH_VALUES
    const Value sum = key != NO_COLUMN ? table.sums[first + table.member] : identity();
#endif
    const u32 taken = warp_ballot(temp, key != NO_COLUMN) & table.mask;
    const i32 place = length + popcount(taken & lanes_before());
    length += popcount(taken);
    warp_sync();
    if (key != NO_COLUMN) table.keys[place] = key;
#ifdef WITH_VALUES
    if (key != NO_COLUMN) table.sums[place] = sum;
#endif
  }
  if (table.member < 4) table.keys[length + table.member] = NO_COLUMN;
  warp_sync();

  // An entry's place in the row is the number of lower columns.
  for (i32 i = table.member; i < length; i += table.lanes) {
    const i32 key = table.keys[i];
    i32 rank = 0;
    UNROLL_BY(2)
    for (i32 q = 0; 4 * q < length; ++q) {
      const int4 others = ((LOCAL const int4*)table.keys)[q];
      rank += (others.x < key) + (others.y < key) + (others.z < key) + (others.w < key);
    }
    if (lists) columns[start + rank] = key;
#ifdef WITH_VALUES
    store_scaled(values + start + rank, table.sums[i], alpha, beta, scales, old);
#endif
  }
}
