// SpMV directly from CSR. A work-group takes one tile of the merge path, so its work does not
// depend on the lengths of rows. It loads the entries with coalesced reads and stores their
// products in local memory. The threads are then divided evenly among the tile's rows, and sum the
// products. A row that is far too long for its threads is set aside for a whole warp. The host
// defines ITEMS, and sets JOINS if the last tile to finish its part of a shared row finishes the
// row.

#define TILE (GROUP_SIZE * ITEMS)
#define MOST_SUMMANDS_PER_THREAD 32

// A program may define how a stored column becomes an index into x.
#ifndef COLUMN_INDEX
#define COLUMN_INDEX(stored) (stored)
#endif

DEFINE_STREAMED_LOAD(stream_column, i32)

// Sums a row's products with `lanes` neighbouring lanes, each of which gets the result. `lanes` is
// a power of two.
FUNCTION Value sum_summands(TempStorage temp, LOCAL const Value* summands, i32 begin, i32 end,
                            i32 lanes) {
  Value sum = identity();
  UNROLL_BY(1)
  for (i32 i = begin + (lane_index() & (lanes - 1)); i < end; i += 2 * lanes) {
    sum = add(sum, i + lanes < end ? add(summands[i], summands[i + lanes]) : summands[i]);
  }
  UNROLL_BY(1)
  for (i32 distance = lanes / 2; distance > 0; distance /= 2) {
    sum = add(sum, warp_broadcast_sum_xor(temp, sum, distance));
  }
  return sum;
}

KERNEL multiply_tiles(GLOBAL const Cut* cuts, GLOBAL const Offset* offsets,
                      GLOBAL const i32* columns, GLOBAL const Value* values,
                      GLOBAL const Order* order, GLOBAL const Value* x, GLOBAL Carries* carries,
                      GLOBAL u32* arrivals, GLOBAL Value* y, GLOBAL const Value* u,
                      GLOBAL const Value* v, Value alpha, Value beta, Value gamma, i32 scales,
                      i32 old_y EXPR_PARAMETERS) {
  USE_COLLECTIVES;
  SHARED Value summands[TILE];
  SHARED u32 row_ends[TILE];  // The low words of the offsets.
  SHARED i32 long_rows[TILE / MOST_SUMMANDS_PER_THREAD];
  SHARED i32 long_row_count;
#if JOINS
  SHARED Chain long_chains[2];
#endif
  const Cut from = cuts[group_index()];
  const Cut to = cuts[group_index() + 1];
  // Loads start on a cache line, for which the host leaves room in the tile.
  const i64 start = from.entry & -WARP_SIZE;
  const i32 entries = (i32)(to.entry - start);
  const i32 rows = to.row - from.row;  // Row number `rows` is the start of the row that goes on.

  i32 column[ITEMS];
  Value value[ITEMS];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    column[k] = READS_Y && i < entries
                    ? COLUMN_INDEX(stream_column(columns + start + thread_index() + k * GROUP_SIZE))
                    : 0;
    value[k] = i < entries ? value_of(values, order, start + thread_index() + k * GROUP_SIZE, true)
                           : identity();
  }
  UNROLL_BY(1)
  for (i32 r = thread_index(); r < rows; r += GROUP_SIZE) {
    start_copy(row_ends + r, (GLOBAL const u32*)(offsets + from.row + 1 + r));
  }
  if (thread_index() == 0) long_row_count = 0;
  if (entries > 0) {
    Value operand[ITEMS];
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) operand[k] = READS_Y ? x[column[k]] : one();
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      summands[k * GROUP_SIZE + thread_index()] = multiply(value[k], operand[k]);
    }
  }
  LOAD_SCALING();
  const Result result = RESULT;
  finish_copies();

#define BEGIN(r) ((r) == 0 ? (i32)(from.entry - start) : (i32)(row_ends[(r) - 1] - (u32)start))
#define END(r) ((r) == rows ? entries : (i32)(row_ends[r] - (u32)start))
#define FINISH(r, sum) finish_row(r, sum, rows, from, carries + group_index(), &result)

  const i32 shift = min(max((i32)clz(rows) - (i32)clz(GROUP_SIZE - 1), 0), 5);
  const i32 lanes = 1 << shift;
  const bool leads = (lane_index() & (lanes - 1)) == 0;
  UNROLL_BY(1)
  for (i32 first = 0; first <= rows; first += GROUP_SIZE >> shift) {
    const i32 r = first + (thread_index() >> shift);
    const i32 begin = r <= rows ? BEGIN(r) : 0;
    const i32 end = r <= rows ? END(r) : 0;
    const bool is_long = lanes < WARP_SIZE && end - begin > MOST_SUMMANDS_PER_THREAD * lanes;
    const Value sum = sum_summands(temp, summands, begin, is_long ? begin : end, lanes);
    if (leads && is_long) long_rows[atomic_add(&long_row_count, 1)] = r;
    const bool is_empty = begin == end && r < rows && !(r == 0 && from.splits_row);
    if (leads && !is_long && r <= rows) FINISH(r, is_empty ? empty_sum() : sum);
  }
  group_sync();

  UNROLL_BY(1)
  for (i32 first = 0; first < long_row_count; first += GROUP_WARPS) {
    const bool has_row = first + warp_in_group() < long_row_count;
    const i32 r = has_row ? long_rows[first + warp_in_group()] : 0;
    const Value sum = sum_summands(temp, summands, BEGIN(r), has_row ? END(r) : 0, WARP_SIZE);
    if (has_row && lane_index() == 0) FINISH(r, sum);
  }

#if JOINS
  if (MAY_RETURN_EARLY && !from.splits_row && !to.splits_row) return;
  group_sync();
  if (thread_index() < 2) {
    Chain chain = {0, 0};
    const i32 row = shared_row(from, to, thread_index());
    if (row >= 0) chain = chain_of(cuts, offsets, row, TILE_COST, 1);
    const i64 length = chain.last - chain.first;
    const bool joins = row >= 0 && arrives_last(arrivals + chain.first, (u32)length + 1);
    if (joins && length <= LONGEST_CHAIN) store_row(&result, row, sum_short_chain(carries, chain));
    if (!joins || length <= LONGEST_CHAIN) chain.last = 0;
    long_chains[thread_index()] = chain;
  }
  group_sync();
  const i32 end = long_chains[1].last > 0 ? 2 : long_chains[0].last > 0;
  for (i32 side = long_chains[0].last == 0; side < end; ++side) {
    const Value sum = sum_long_chain(temp, carries, long_chains[side]);
    if (thread_index() == 0) store_row(&result, shared_row(from, to, side), sum);
  }
#endif
}
