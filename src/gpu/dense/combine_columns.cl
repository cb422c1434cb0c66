// C = A B for a tall A. A thread computes WIDTH columns of HEIGHT rows, and all lanes of a warp
// read the same elements of B. The groups of one run of rows are neighbours, and share their loads
// of A through the cache. A thread stores only after its last load, so a C of up to WIDTH columns
// may be columns of A.

KERNEL combine_columns(GLOBAL const Value* a, i64 a_down, i64 a_across, GLOBAL const Value* b,
                       i64 b_down, i64 b_across, GLOBAL Value* c, i64 c_down, i64 c_across,
                       i64 rows, i64 cols, i64 depth, Value alpha, Value beta, i32 scales,
                       i32 old) {
  const i64 tiles = (cols + WIDTH - 1) / WIDTH;
  const i64 first_row = group_index() / tiles * (GROUP_SIZE * HEIGHT) + thread_index();
  const i64 first_column = group_index() % tiles * WIDTH;
  const i32 width = (i32)min((i64)WIDTH, cols - first_column);
  if (first_row >= rows) return;
  // A row or column beyond the last repeats the thread's first, and its sums are not stored.
  GLOBAL const Value* from[HEIGHT];
  UNROLL
  for (i32 p = 0; p < HEIGHT; ++p) {
    const i64 row = first_row + p * GROUP_SIZE;
    from[p] = a + (row < rows ? row : first_row) * a_down;
  }
  b += first_column * b_across;

  Value sums[HEIGHT * WIDTH];
  UNROLL
  for (i32 n = 0; n < HEIGHT * WIDTH; ++n) sums[n] = identity();
  UNROLL_BY(4)
  for (i64 k = 0; k < depth; ++k) {
    Value left[HEIGHT];
    UNROLL
    for (i32 p = 0; p < HEIGHT; ++p) left[p] = from[p][k * a_across];
    UNROLL
    for (i32 q = 0; q < WIDTH; ++q) {
      const Value factor = b[k * b_down + (q < width ? q : 0) * b_across];
      UNROLL
      for (i32 p = 0; p < HEIGHT; ++p)
        sums[p * WIDTH + q] = add(sums[p * WIDTH + q], VALUE(times_)(left[p], factor));
    }
  }
  UNROLL
  for (i32 n = 0; n < HEIGHT * WIDTH; ++n) {
    const i64 row = first_row + n / WIDTH * GROUP_SIZE;
    if (row < rows && n % WIDTH < width) {
      store_scaled(c + row * c_down + (first_column + n % WIDTH) * c_across, sums[n], alpha, beta,
                   scales, old);
    }
  }
}
