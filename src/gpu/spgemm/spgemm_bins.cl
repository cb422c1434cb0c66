// Sorts the rows of a product into bins by their amount of work. The first sorting chooses the
// kernel that finds a row's columns. The second, once the lengths are known, chooses the kernel
// that sums its values. gpu/spgemm/spgemm_bins.cpp defines each bin's number and limits.

typedef struct {
  u32 entries[2];  // The entries of all rows: the low word, then the high word.
  i32 tasks[BINS];
  i32 sizes[BINS];    // The most that a task asks of its accumulator.
  i32 longest[BINS];  // The longest row in each bin of the first sorting.
  i32 widest[BINS];   // The widest reach in each bin of the second.
} Tally;

DEFINE_COLLECTIVES(wide, i64, PLUS, 0)

FUNCTION void clear_tally(LOCAL Tally* tally) {
  const i32 b = thread_index();
  if (b < BINS) tally->tasks[b] = tally->sizes[b] = tally->longest[b] = tally->widest[b] = 0;
}

#define RAISE(target, value) \
  if (!HAS_UNTORN_ACCESSES || (value) > (target)) atomic_max(&(target), value)

// Adds each thread's row to the work-group's tally, and adds that to the global tally. Returns the
// position of the row's first task in its bin. The position varies from run to run, but changes no
// result.
FUNCTION i32 enrol(LOCAL Tally* own, GLOBAL Tally* tally, i32 bin, i32 tasks, i32 size) {
  i32 place = 0;
  if (bin != IDLE) {
    place = atomic_add(own->tasks + bin, tasks);
    RAISE(own->sizes[bin], size);
  }
  group_sync();
  const i32 b = thread_index();
  if (b < BINS && own->longest[b] > 0) RAISE(tally->longest[b], own->longest[b]);
  if (b < BINS && own->tasks[b] > 0) {
    RAISE(tally->sizes[b], own->sizes[b]);
    RAISE(tally->widest[b], own->widest[b]);
    own->tasks[b] = atomic_add(tally->tasks + b, own->tasks[b]);
  }
  group_sync();
  return own->tasks[bin] + place;
}

// Extends a row's reach with every `step`-th entry of the row, starting at `first`. With `counts`,
// it adds the number of products. With `spans`, it widens the range of columns.
FUNCTION void extend_reach(LOCAL Reach* reach, i64 first, i64 end, i32 step,
                           GLOBAL const i32* a_columns, GLOBAL const Offset* b_offsets,
                           GLOBAL const i32* b_columns, bool counts, bool spans) {
  i32 low = NO_COLUMN;
  i32 high = 0;
  i64 products = 0;
  UNROLL_BY(4)
  for (i64 entry = first; entry < end; entry += step) {
    const i32 k = a_columns[entry];
    const Offset start = b_offsets[k];
    const Offset stop = b_offsets[k + 1];
    products += stop - start;
    if (!spans) continue;
    const i32 left = b_columns[start < stop ? start : 0];
    const i32 right = b_columns[start < stop ? stop - 1 : 0];
    low = start < stop ? min(low, left) : low;
    high = start < stop ? max(high, right) : high;
  }
  if (products == 0) return;
  if (counts) atomic_add(&reach->products, (i32)min(products, (i64)(1 << 30) / GROUP_SIZE));
  if (spans) atomic_min(&reach->low, low);
  if (spans) atomic_max(&reach->high, high);
}

// Whether most of a row's `count` columns are near the columns `count` entries earlier.
FUNCTION bool follows_on(GLOBAL const i32* a_columns, Offset begin, i32 count) {
  i32 near = 0;
  for (i32 i = 0; i < count; ++i) {
    near += abs(a_columns[begin + i] - a_columns[max(begin + i - count, (Offset)0)]) <= 8;
  }
  return 2 * near > count;
}

// Returns the bin of a short row, or IDLE for any other row. A merge reads each row of B a little
// at a time, so the cache must hold the rows of B that all threads read. Those rows must therefore
// be very short, or shared with neighbouring threads.
FUNCTION i32 short_bin(GLOBAL const i32* a_columns, Offset begin, i32 count, i32 products) {
  if (count > WARP_SIZE || products > 256) return IDLE;
  if (count <= MERGE_WAYS && products <= MERGE_NEAR_PRODUCTS &&
      (products <= MERGE_FAR_PRODUCTS || follows_on(a_columns, begin, count))) {
    return MERGE;
  }
  // A sort has eight slots for each lane, and needs a lane for each entry.
  return SORT_32 + 32 - clz((max(max(8 * count, products), 32) - 1) / 32);
}

// A work-group takes GROUP_SIZE / `lanes` rows, with `lanes` threads for each. All its threads work
// together on a long row. A row that repeats the previous row goes into the IDLE bin.
//
// If `table_length` is positive, the `lengths` have been counted in tables, and rows up to that
// length go into the TABLE bin. `repeats` is then absent. The other arguments are those of
// `Strategy`.
// @unordered places
KERNEL bin_by_products(GLOBAL const Offset* a_offsets, GLOBAL const i32* a_columns, i32 rows,
                       GLOBAL const Offset* b_offsets, GLOBAL const i32* b_columns,
                       GLOBAL const u8* repeats, i32 lanes, i32 table_length, i32 is_blind,
                       i32 warp_work, GLOBAL Reach* reaches, GLOBAL i32* lengths, GLOBAL u8* bins,
                       GLOBAL i32* places, GLOBAL Tally* tally) {
  SHARED Tally own;
  SHARED Reach found[GROUP_SIZE];
  SHARED i32 long_rows[GROUP_SIZE];
  SHARED i32 long_count;
  const i64 first_row = group_index() * (GROUP_SIZE / lanes);
  const i32 mine = thread_index() / lanes;
  const i64 row = first_row + mine;
  const bool leads = thread_index() % lanes == 0 && row < rows;
  const Offset begin = a_offsets[min(row, (i64)rows)];
  const Offset next = a_offsets[min(row + 1, (i64)rows)];
  const i32 length = table_length > 0 ? lengths[min(row, (i64)rows - 1)] : -1;
  const bool is_in_table = length >= 0 && length <= table_length;
  const bool is_settled = table_length > 0 ? is_in_table : repeats[min(row, (i64)rows - 1)] != 0;
  const Offset end = is_settled ? begin : next;
  const Reach nothing = {NO_COLUMN, 0, 0, 0};
  found[thread_index()] = nothing;
  clear_tally(&own);
  if (thread_index() == 0) long_count = 0;
  group_sync_global();  // All threads have read the lengths before a leader writes one.

  const bool is_long = end - begin > 32 * lanes;
  const i64 first = is_long ? end : (i64)begin + thread_index() % lanes;
  if (is_long && leads) long_rows[atomic_add(&long_count, 1)] = mine;
  extend_reach(found + mine, first, end, lanes, a_columns, b_offsets, b_columns, true, false);
  group_sync();
  const i32 as_short = is_long || is_settled || is_blind
                           ? IDLE
                           : short_bin(a_columns, begin, (i32)(end - begin), found[mine].products);
  if (as_short == IDLE) {
    extend_reach(found + mine, first, end, lanes, a_columns, b_offsets, b_columns, false, true);
  }
  for (i32 i = 0; i < long_count; ++i) {
    GLOBAL const Offset* const range = a_offsets + first_row + long_rows[i];
    extend_reach(found + long_rows[i], (i64)range[0] + thread_index(), range[1], GROUP_SIZE,
                 a_columns, b_offsets, b_columns, true, true);
  }
  group_sync();

  Reach reach = found[mine];
  // A small product ends with its slowest row. Each entry of A costs a warp at least one step.
  reach.suits_warp = reach.products + (is_blind ? WARP_SIZE * (i64)(end - begin) : 0) <= warp_work;
  const i32 quads = (reach.high - reach.low) / 128 + 1;
  const bool dense = quads <= max(reach.products, is_blind ? BLIND_QUADS : 0);
  i32 bin = reach.products > LIGHT_PRODUCTS ? BITMAP_HEAVY : BITMAP_GROUP;
  if (!dense) bin = HASH_GROUP;
  if (reach.products <= HASH_WARP_PRODUCTS && reach.suits_warp) bin = HASH_WARP;
  if (dense && quads <= BITMAP_WARP_QUADS && reach.suits_warp) {
    bin = quads <= BITMAP_SMALL_QUADS ? BITMAP_SMALL : BITMAP_WARP;
  }
  if (as_short != IDLE || reach.products == 0) bin = as_short;
  i32 size = bin == MERGE ? (i32)(end - begin) : bin <= HASH_GROUP ? reach.products : quads;
  if (is_in_table) {
    bin = TABLE;
    size = length;
  }
  const i32 place = enrol(&own, tally, leads ? bin : IDLE, 1, size);
  if (!leads) return;
  bins[row] = (u8)bin;
  places[row] = place;
  if (bin == IDLE) lengths[row] = 0;
  // A blind survey also counts a row without products, if the tables gave up on it.
  if (bin > SORT_256 || (is_blind && bin == IDLE)) reaches[row] = reach;
}

FUNCTION i32 task_count(i32 bin, i32 length, i32 task_entries) {
  return bin >= SUMS_HEAVY ? (length - 1) / task_entries + 1 : 1;
}

// A row that repeats the one before gets the length and the bin of its leader.
// @racy places
KERNEL bin_by_length(GLOBAL const Offset* a_offsets, i32 rows, GLOBAL const Reach* reaches,
                     i32 has_repeats, GLOBAL const u8* repeats, GLOBAL i32* lengths,
                     GLOBAL const u8* old_bins, i32 task_entries, GLOBAL u8* bins,
                     GLOBAL i32* places, GLOBAL Tally* tally) {
  USE_COLLECTIVES;
  SHARED Tally own;
  const i64 row = global_index();
  i64 leader = row;
  while (has_repeats && row < rows && repeats[leader]) --leader;
  const i32 length = row < rows ? lengths[leader] : 0;
  i32 bin = row < rows ? old_bins[leader] : IDLE;
  if (leader != row) lengths[row] = length;
  clear_tally(&own);
  group_sync();
  if (bin > SORT_256) {
    const Reach reach = reaches[leader];
    RAISE(own.longest[bin], length);
    if (length <= SUMS_WARP_LENGTH && reach.suits_warp) {
      bin = length <= SUMS_SMALL_LENGTH ? SUMS_SMALL : SUMS_WARP;
    } else {
      bin = a_offsets[row + 1] - a_offsets[row] > GROUP_SIZE ? SUMS_HEAVY : SUMS_GROUP;
    }
    RAISE(own.widest[bin], reach.high - reach.low);
  }
  const i32 place =
      enrol(&own, tally, bin, task_count(bin, length, task_entries), bin > SORT_256 ? length : 0);
  if (row < rows) {
    bins[row] = (u8)bin;
    places[row] = place;
  }

  // Not every device has atomics of 64 bits, so the total is added word by word.
  i64 total;
  group_scan_wide(temp, length, false, &total);
  if (thread_index() > 0 || total == 0) return;
  const bool carries = atomic_add(tally->entries, (u32)total) > ~(u32)total;
  const u32 high = (u32)(total >> 32) + carries;
  if (high > 0) atomic_add(tally->entries + 1, high);
}

KERNEL list_tasks(i32 rows, GLOBAL const u8* bins, GLOBAL const i32* places,
                  GLOBAL const i32* lengths, i32 task_entries, GLOBAL const Tally* tally,
                  GLOBAL int2* tasks) {
  const i64 row = global_index();
  if (row >= rows || bins[row] == IDLE) return;
  const i32 bin = bins[row];
  i64 place = places[row];
  for (i32 earlier = 0; earlier < bin; ++earlier) place += tally->tasks[earlier];
  const i32 parts = bin >= SUMS_HEAVY ? task_count(bin, lengths[row], task_entries) : 1;
  for (i32 part = 0; part < parts; ++part) tasks[place + part] = PAIR(int2, (i32)row, part);
}
