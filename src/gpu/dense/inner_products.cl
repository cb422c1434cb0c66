// C = Xᴴ Y for tall X and Y. A warp keeps a tile of HEIGHT × WIDTH sums in registers, while its
// lanes go down the rows of its piece. The pieces take runs of rows in turn, so that all warps move
// through memory together. The warps of one piece are neighbours, and share their loads through the
// cache. A second kernel adds up the pieces.

DEFINE_COLLECTIVES(sum, Value, add, identity())

WARP_KERNEL sum_pieces(GLOBAL const Value* x, i64 x_down, i64 x_across, i32 x_cols,
                       GLOBAL const Value* y, i64 y_down, i64 y_across, i32 y_cols, i64 rows,
                       i32 pieces, GLOBAL Value* partial) {
  USE_COLLECTIVES;
  const i32 x_tiles = (x_cols + HEIGHT - 1) / HEIGHT;
  const i32 tiles = x_tiles * ((y_cols + WIDTH - 1) / WIDTH);
  const i32 piece = (i32)(warp_index() / tiles);
  const i32 tile = (i32)(warp_index() % tiles);
  const i32 i = tile % x_tiles * HEIGHT;
  const i32 j = tile / x_tiles * WIDTH;

  Value sums[HEIGHT * WIDTH];
  UNROLL
  for (i32 n = 0; n < HEIGHT * WIDTH; ++n) sums[n] = identity();
  const i64 end = piece < pieces ? rows : 0;
  UNROLL_BY(1)
  for (i64 row = (i64)piece * WARP_SIZE + lane_index(); row < end; row += (i64)pieces * WARP_SIZE) {
    // A column beyond the last repeats it, and its sums are not stored.
    Value left[HEIGHT];
    Value right[WIDTH];
    UNROLL
    for (i32 p = 0; p < HEIGHT; ++p) left[p] = x[row * x_down + min(i + p, x_cols - 1) * x_across];
    UNROLL
    for (i32 q = 0; q < WIDTH; ++q) right[q] = y[row * y_down + min(j + q, y_cols - 1) * y_across];
    UNROLL
    for (i32 n = 0; n < HEIGHT * WIDTH; ++n) {
      const Value factor = CONJUGATES ? VALUE(conj_)(left[n / WIDTH]) : left[n / WIDTH];
      sums[n] = add(sums[n], VALUE(times_)(factor, right[n % WIDTH]));
    }
  }
  UNROLL_COLLECTIVES
  for (i32 n = 0; n < HEIGHT * WIDTH; ++n) {
    const Value sum = warp_reduce_sum(temp, sums[n]);
    const i32 p = i + n / WIDTH;
    const i32 q = j + n % WIDTH;
    if (lane_index() == 0 && piece < pieces && p < x_cols && q < y_cols)
      partial[((i64)p * y_cols + q) * pieces + piece] = sum;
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
