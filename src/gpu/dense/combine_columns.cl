// C = A B for a tall A. A thread computes WIDTH columns of HEIGHT rows. A work-group copies those
// columns of B to local memory, DEPTH rows at a time. The groups of one run of rows are neighbours,
// and share their loads of A through the cache. A thread stores only after its last load, so a C of
// up to WIDTH columns may be columns of A.

#define DEPTH 64

KERNEL combine_columns(GLOBAL const Value* a, i64 a_down, i64 a_across, GLOBAL const Value* b,
                       i64 b_down, i64 b_across, GLOBAL Value* c, i64 c_down, i64 c_across,
                       i64 rows, i64 cols, i64 depth, Value alpha, Value beta, i32 scales,
                       i32 old) {
  SHARED Value factors[DEPTH * WIDTH] __attribute__((aligned(16)));
  const i64 tiles = (cols + WIDTH - 1) / WIDTH;
  const i64 first_row = group_index() / tiles * (GROUP_SIZE * HEIGHT) + thread_index();
  const i64 first_column = group_index() % tiles * WIDTH;
  const i32 width = (i32)min((i64)WIDTH, cols - first_column);
  // A row or column beyond the last repeats it, and its sums are not stored.
  GLOBAL const Value* from[HEIGHT];
  UNROLL
  for (i32 p = 0; p < HEIGHT; ++p) from[p] = a + min(first_row + p * GROUP_SIZE, rows - 1) * a_down;
  b += first_column * b_across;

  Value sums[HEIGHT * WIDTH];
  UNROLL
  for (i32 n = 0; n < HEIGHT * WIDTH; ++n) sums[n] = identity();
  for (i64 first = 0; first < depth; first += DEPTH) {
    const i32 count = (i32)min(depth - first, (i64)DEPTH);
    for (i32 n = thread_index(); n < count * WIDTH; n += GROUP_SIZE)
      factors[n] = b[(first + n / WIDTH) * b_down + min(n % WIDTH, width - 1) * b_across];
    group_sync();
    UNROLL_BY(4)
    for (i32 k = 0; k < count; ++k) {
      Value left[HEIGHT];
      UNROLL
      for (i32 p = 0; p < HEIGHT; ++p) left[p] = from[p][(first + k) * a_across];
      UNROLL
      for (i32 n = 0; n < HEIGHT * WIDTH; ++n)
        sums[n] = plus_product(sums[n], left[n / WIDTH], factors[k * WIDTH + n % WIDTH]);
    }
    group_sync();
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
