// C = Xᴴ Y for tall X and Y. A work-group takes a block of C, and copies the columns that it needs
// to local memory, one run of rows at a time. It adds up one run while the next arrives. Each
// thread keeps a tile of SIDE × SIDE sums in registers, and the threads of one tile share out the
// rows.
//
// The pieces take the runs in turn, so that all groups move through memory together. A second
// kernel adds up the pieces. The host defines SIDE, and RUN_ROOM as the elements of a run.

DEFINE_COLLECTIVES(sum, Value, add, identity())

// Starts copying a run, whose columns go `height` + 1 elements apart. Neighbouring threads take
// elements that are neighbours in memory.
FUNCTION void fetch_run(LOCAL Value* to, GLOBAL const Value* from, i64 down, i64 across, i32 height,
                        i32 cols, i64 first_row, i64 rows) {
  const bool is_by_rows = across < down;
  const i32 length = is_by_rows ? cols : height;
  const i32 step = GROUP_SIZE / length;
  const i32 line = thread_index() / length;
  const i32 row = is_by_rows ? line : thread_index() % length;
  const i32 column = is_by_rows ? thread_index() % length : line;
  const i32 rows_left = (i32)min(rows - first_row, (i64)height);
  if (line >= step || row >= rows_left) return;
  to += column * (height + 1) + row;
  from += (first_row + row) * down + column * across;
  for (i32 n = line; n < (is_by_rows ? rows_left : cols); n += step) {
    start_copy(to, from);
    to += is_by_rows ? step : step * (height + 1);
    from += step * (is_by_rows ? down : across);
  }
}

KERNEL sum_pieces(GLOBAL const Value* x, i64 x_down, i64 x_across, i32 x_cols, i32 x_block,
                  GLOBAL const Value* y, i64 y_down, i64 y_across, i32 y_cols, i32 y_block,
                  i64 rows, i32 height, i32 pieces, GLOBAL Value* partial) {
  SHARED Value runs[2 * RUN_ROOM];
  const i32 x_blocks = (x_cols + x_block - 1) / x_block;
  const i32 blocks = x_blocks * ((y_cols + y_block - 1) / y_block);
  const i32 piece = (i32)(group_index() / blocks);
  const i32 i = (i32)(group_index() % blocks) % x_blocks * x_block;
  const i32 j = (i32)(group_index() % blocks) / x_blocks * y_block;
  const i32 x_count = min(x_block, x_cols - i);
  const i32 y_count = min(y_block, y_cols - j);

  // The tiles' columns are interleaved, which spreads a warp's loads over the banks. A column
  // beyond the last repeats it, and its sums are not stored.
  const i32 x_tiles = (x_count + SIDE - 1) / SIDE;
  const i32 y_tiles = (y_count + SIDE - 1) / SIDE;
  const i32 tiles = x_tiles * y_tiles;
  const i32 shares = GROUP_SIZE / tiles;
  const i32 share = thread_index() / tiles;
#define x_column(p) (thread_index() % x_tiles + (p) * x_tiles)
#define y_column(q) (thread_index() % tiles / x_tiles + (q) * y_tiles)
  i32 x_starts[SIDE];
  i32 y_starts[SIDE];
  UNROLL
  for (i32 n = 0; n < SIDE; ++n) {
    x_starts[n] = min(x_column(n), x_count - 1) * (height + 1);
    y_starts[n] = (x_count + min(y_column(n), y_count - 1)) * (height + 1);
  }

  Value sums[SIDE * SIDE];
  UNROLL
  for (i32 n = 0; n < SIDE * SIDE; ++n) sums[n] = identity();
  const i64 stride = (i64)pieces * height;
  i32 turn = 0;
  for (i64 first = (i64)piece * height - stride; first < rows; first += stride, turn ^= 1) {
    LOCAL Value* const next = runs + (turn ^ 1) * RUN_ROOM;
    fetch_run(next, x + i * x_across, x_down, x_across, height, x_count, first + stride, rows);
    fetch_run(next + x_count * (height + 1), y + j * y_across, y_down, y_across, height, y_count,
              first + stride, rows);
    const i32 count = first >= 0 && share < shares ? (i32)min(rows - first, (i64)height) : 0;
    UNROLL_BY(1)
    for (i32 row = share; row < count; row += shares) {
      LOCAL const Value* const items = runs + turn * RUN_ROOM + row;
      UNROLL
      for (i32 n = 0; n < SIDE * SIDE; ++n) {
        const Value left = items[x_starts[n / SIDE]];
        sums[n] = plus_product(sums[n], CONJUGATES ? VALUE(conj_)(left) : left,
                               items[y_starts[n % SIDE]]);
      }
    }
    finish_copies();
  }

  UNROLL_COLLECTIVES
  for (i32 p = 0; p < SIDE; ++p) {
    LOCAL Value* const own = runs + thread_index();
    UNROLL
    for (i32 q = 0; q < SIDE; ++q) own[q * GROUP_SIZE] = sums[p * SIDE + q];
    for (i32 left = shares; left > 1; left -= left / 2) {
      group_sync();
      for (i32 q = 0; share < left / 2 && q < SIDE; ++q)
        own[q * GROUP_SIZE] =
            add(own[q * GROUP_SIZE], own[q * GROUP_SIZE + (left - left / 2) * tiles]);
    }
    for (i32 q = 0; share == 0 && x_column(p) < x_count && y_column(q) < y_count && q < SIDE; ++q) {
      partial[((i64)(i + x_column(p)) * y_cols + j + y_column(q)) * pieces + piece] =
          own[q * GROUP_SIZE];
    }
    group_sync();
  }
}

WARP_KERNEL join_pieces(GLOBAL const Value* partial, i32 pieces, GLOBAL Value* c, i64 down,
                        i64 across, i32 rows, i32 cols, Value alpha, Value beta, i32 scales,
                        i32 old) {
  USE_COLLECTIVES;
  const i64 element = warp_index();
  const bool exists = element < (i64)rows * cols;
  Value sum = identity();
  for (i32 piece = lane_index(); exists && piece < pieces; piece += WARP_SIZE)
    sum = add(sum, partial[element * pieces + piece]);
  sum = warp_reduce_sum(temp, sum);
  if (exists && lane_index() == 0)
    store_scaled(c + element / cols * down + element % cols * across, sum, alpha, beta, scales,
                 old);
}
