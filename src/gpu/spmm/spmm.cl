// SpMM. A warp takes a tile of the matrix and a panel of X's columns, one subwarp wide, and copies
// the tile to local memory. Its subwarps then work on neighbouring rows at the same time, so that
// the rows of X which they share are fetched once. If the tile has few rows, each row gets several
// subwarps. A row that is far longer than its neighbours gets all of them.
//
// The host defines WINNERS and VALUE_BYTES. It sets JOINS if the last warp to finish its part of a
// shared row finishes the row.

#define ITEMS 4  // The loads that a lane has in flight.
#define LONG 16  // No row this short counts as long.

#if WINNERS
typedef struct {
  Value value;
  u32 k;  // All ones until a product has won.
#if VALUE_BYTES > 4
  u32 zero;  // Explicit padding, since a replay compares these bytes.
#endif
} Sum;

FUNCTION Sum sum_of(Value value, i32 k) {
  const Sum sum = {value, (u32)k};
  return sum;
}
FUNCTION Value value_in(Sum sum) { return sum.value; }
FUNCTION Sum joined(Sum a, Sum b) {
  const Value best = add(a.value, b.value);
  return sum_of(best, (i32)min(a.value == best ? a.k : ~0u, b.value == best ? b.k : ~0u));
}
#else
typedef Value Sum;
#define sum_of(value, k) (value)
#define value_in(sum) (sum)
#define joined add
#endif

DEFINE_SHUFFLE(warp_broadcast_sum, Sum)

typedef struct __attribute__((aligned(8))) {
  Value value;
  i32 column;
} Entry;

typedef struct __attribute__((aligned(PACK * sizeof(Value)))) {
  Sum item[PACK];
} Sums;

FUNCTION Sums all_of(Value value) {
  Sums sums;
  UNROLL
  for (i32 i = 0; i < PACK; ++i) sums.item[i] = sum_of(value, -1);
  return sums;
}

// Sums the entries [begin, end) with 2^`spread` neighbouring subwarps of 2^`shift` lanes. Each of
// these subwarps gets the sums.
FUNCTION Sums sum_entries(TempStorage temp, LOCAL const Entry* entries, i32 begin, i32 end,
                          i32 shift, i32 spread, GLOBAL const Value* x, u32 pitch,
                          i32 room EXPR_PARAMETERS) {
  const i32 step = 1 << spread;
  Sums sums = all_of(identity());
  UNROLL_BY(1)
  for (i32 e = begin + ((lane_index() >> shift) & (step - 1)); e < end; e += ITEMS * step) {
    Entry entry[ITEMS];
    Pack pack[ITEMS];
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      if (e + n * step >= end) continue;
      entry[n] = entries[e + n * step];
      pack[n] = load_pack(dense_row(x, entry[n].column, pitch), room);
    }
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      if (e + n * step >= end) continue;
      UNROLL
      for (i32 i = 0; i < PACK; ++i) {
        const Value summand = multiply(entry[n].value, pack[n].item[i]);
        sums.item[i] = joined(sums.item[i], sum_of(summand, entry[n].column));
      }
    }
  }
  UNROLL_BY(1)
  for (i32 distance = 1 << shift; distance < step << shift; distance *= 2) {
    UNROLL
    for (i32 i = 0; i < PACK; ++i) {
      const Sum other = warp_broadcast_sum_xor(temp, sums.item[i], distance);
      sums.item[i] = joined(sums.item[i], other);
    }
  }
  return sums;
}

// With `is_plain`, the sums go into aligned rows as they are.
#define STORE(row, column, sums)                                                                \
  store_sums(y + (row) * down + (column) * across, across, winners + (row) * stride + (column), \
             sums, width - (column), is_plain, alpha, beta, scales, old_y)

FUNCTION void store_sums(GLOBAL Value* y, i64 across, GLOBAL i32* winners, Sums sums, i32 room,
                         i32 is_plain, Value alpha, Value beta, i32 scales, i32 old_y) {
  Pack pack;
  UNROLL
  for (i32 i = 0; i < PACK; ++i) pack.item[i] = value_in(sums.item[i]);
  if (is_plain) *(GLOBAL Pack*)y = pack;
  if (is_plain && !WINNERS) return;
  UNROLL
  for (i32 i = 0; i < PACK; ++i) {
    if (i >= room) continue;
    if (!is_plain) store_scaled(y + i * across, pack.item[i], alpha, beta, scales, old_y);
#if WINNERS
    winners[i] = (i32)sums.item[i].k;
#endif
  }
}

// Each tile has two rows of `pieces`, which hold its carries. The first is for a row that began in
// an earlier tile and ends in this one. The second is for the row that continues in the next tile.
#define piece(tile, goes_on, column) \
  pieces[(2 * (i64)(tile) + (goes_on)) * ((width + PACK - 1) / PACK) + (column) / PACK]

FUNCTION Sums sum_chain(GLOBAL const Sums* pieces, i32 width, Chain chain, i32 column) {
  Sums sums = all_of(identity());
  UNROLL_BY(8)
  for (i64 tile = chain.first; tile <= chain.last; ++tile) {
    const Sums next = piece(tile, tile < chain.last, column);
    UNROLL
    for (i32 i = 0; i < PACK; ++i) sums.item[i] = joined(sums.item[i], next.item[i]);
  }
  return sums;
}

WARP_KERNEL multiply_panels(GLOBAL const Cut* cuts, u32 tiles, GLOBAL Sums* pieces, i32 width,
                            RESULT_PARAMETERS, GLOBAL u32* arrivals, u32 panels, i32 shift,
                            GLOBAL const Offset* offsets, GLOBAL const i32* columns,
                            GLOBAL const Value* values, GLOBAL const Order* order,
                            GLOBAL const Value* x, u32 pitch EXPR_PARAMETERS) {
  USE_COLLECTIVES;
  SHARED Entry all_entries[WARPS][TILE];
  SHARED u16 all_bounds[WARPS][MOST_ROWS + 1];
  LOCAL Entry* const entries = all_entries[warp_in_group()];
  LOCAL u16* const bounds = all_bounds[warp_in_group()];

  const u32 tile = (u32)warp_index() / panels;
  if (WARPS > 1 && tile >= tiles) return;
  const Cut from = cuts[tile];
  const Cut to = cuts[tile + 1];
  const i32 count = (i32)(to.entry - from.entry);
  Entry mine[TILE / WARP_SIZE];
  UNROLL
  for (i32 n = 0; n < TILE / WARP_SIZE; ++n) {
    const i64 entry = from.entry + lane_index() + n * WARP_SIZE;
    if (lane_index() + n * WARP_SIZE >= count) continue;
    mine[n].column = stream_column(columns + entry);
    mine[n].value = value_of(values, order, entry, true);
  }
  const i32 rows = load_bounds(bounds, offsets, from, to);
  UNROLL
  for (i32 n = 0; n < TILE / WARP_SIZE; ++n) {
    if (lane_index() + n * WARP_SIZE < count) entries[lane_index() + n * WARP_SIZE] = mine[n];
  }
  warp_sync();

  // Lanes past the last column read the first, and store nothing.
  const i32 panel = (i32)((u32)warp_index() - tile * panels);
  const i32 column = ((panel << shift) + (lane_index() & ((1 << shift) - 1))) * PACK;
  const i32 source = column < width ? column : 0;
  const i32 all_subwarps = 5 - shift;
  const i32 spread = max(all_subwarps - (32 - (i32)clz(max(rows, 1) - 1)), 0);
  const i32 longest = spread == all_subwarps ? TILE : max(LONG << spread, 2 * count / max(rows, 1));

#define SUM_ROW(r, begin, end, spread, is_mine)                                                  \
  {                                                                                              \
    const Sums sums = sum_entries(temp, entries, begin, end, shift, spread, x + source, pitch,   \
                                  width - source multiply_arguments);                            \
    const bool goes_on = from.row + (r) == to.row;                                               \
    if (!(is_mine) || column >= width || (lane_index() >> shift & ((1 << (spread)) - 1)) != 0) { \
    } else if (goes_on || ((r) == 0 && from.splits_row)) {                                       \
      piece(tile, goes_on, column) = sums;                                                       \
    } else {                                                                                     \
      STORE(from.row + (i64)(r), column, (begin) == (end) ? all_of(empty_sum()) : sums);         \
    }                                                                                            \
  }
  UNROLL_BY(1)
  for (i32 first = 0; first < rows; first += WARP_SIZE >> (shift + spread)) {
    const i32 r = first + (lane_index() >> (shift + spread));
    const i32 begin = bounds[min(r, rows)];
    const i32 end = bounds[min(r + 1, rows)];
    const bool is_long = end - begin > longest;
    SUM_ROW(r, begin, is_long ? begin : end, spread, r < rows && !is_long)
    const bool leads = (lane_index() & ((1 << (shift + spread)) - 1)) == 0;
    for (u32 left = warp_ballot(temp, is_long && leads); left != 0; left &= left - 1) {
      const i32 long_row = first + (popcount(~left & (left - 1)) >> (shift + spread));
      SUM_ROW(long_row, bounds[long_row], bounds[long_row + 1], all_subwarps, true)
    }
  }

#if JOINS
  warp_sync();
  for (i32 side = 0; side < 2; ++side) {
    const i64 row = shared_row(from, to, side);
    Chain chain = {0, 0};
    if (row >= 0) chain = chain_of(cuts, offsets, row, TILE_COST, ROW_COST);
    const bool is_last =
        row >= 0 && lane_index() == 0 &&
        arrives_last(arrivals + chain.first * panels + panel, (u32)(chain.last - chain.first) + 1);
    warp_sync();
    if (warp_ballot(temp, is_last) != 0 && lane_index() >> shift == 0 && column < width) {
      STORE(row, column, sum_chain(pieces, width, chain, column));
    }
  }
#endif
}

// Finishes the rows that were summed in pieces. A thread for each pack of each tile.
KERNEL join_panels(GLOBAL const Cut* cuts, u32 tiles, GLOBAL const Sums* pieces, i32 width,
                   RESULT_PARAMETERS, GLOBAL const Offset* offsets) {
  const u32 packs = (u32)(width + PACK - 1) / PACK;
  const u32 last = (u32)global_index() / packs;
  if (last >= tiles || !cuts[last].splits_row || cuts[last + 1].row == cuts[last].row) return;
  const i32 column = (i32)((u32)global_index() - last * packs) * PACK;
  const i64 row = cuts[last].row;
  const Chain chain = chain_of(cuts, offsets, row, TILE_COST, ROW_COST);
  STORE(row, column, sum_chain(pieces, width, chain, column));
}
