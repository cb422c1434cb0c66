// SpMV straight from CSR. A group takes one tile of the merge path, so its work does not depend on
// the lengths of rows. It loads the entries side by side and leaves their products in local memory.
// Each thread then sums ITEMS neighbouring products, a segmented scan carries sums from thread to
// thread, and the sum of each row ends up in the place of its last product.
//
// ITEMS is odd, to spread the threads over the banks, and at most 8, a byte each in a u64.

#define TILE (GROUP_SIZE * ITEMS)

DEFINE_STREAMED_LOAD(stream_column, i32)

KERNEL multiply_tiles(GLOBAL const Cut* cuts, GLOBAL const Offset* offsets,
                      GLOBAL const i32* columns, GLOBAL const Value* values,
                      GLOBAL const Order* order, GLOBAL const Value* x, GLOBAL Value* heads,
                      GLOBAL Value* tails, GLOBAL Value* y, Value alpha, Value beta, i32 scales,
                      i32 reads_y) {
  USE_COLLECTIVES;
  SHARED Value terms[TILE];
  SHARED u64 row_ends[GROUP_SIZE];  // Byte k of word t is set if a row ends at thread t's term k.
  const Cut from = cuts[group_index()];
  const Cut to = cuts[group_index() + 1];
  const i32 entries = (i32)(to.entry - from.entry);
  const i32 rows = to.row - from.row;
  offsets += from.row;

  i32 column[ITEMS];
  Value value[ITEMS];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    column[k] = i < entries ? stream_column(columns + from.entry + i) : -1;
    value[k] = i < entries ? value_of(values, order, from.entry + i, true) : identity();
  }
  row_ends[thread_index()] = 0;
  group_sync();

  for (i32 r = thread_index(); r < rows; r += GROUP_SIZE) {
    const Offset end = offsets[r + 1];
    const i32 last = (i32)(end - from.entry) - 1;
    if (last >= 0 && end > offsets[r]) ((LOCAL u8*)row_ends)[last / ITEMS * 8 + last % ITEMS] = 1;
  }
  Value operand[ITEMS];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) operand[k] = column[k] >= 0 ? x[column[k]] : identity();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    terms[k * GROUP_SIZE + thread_index()] =
        column[k] >= 0 ? multiply(value[k], operand[k]) : identity();
  }
  group_sync();

  LOCAL Value* const mine = terms + thread_index() * ITEMS;
  const u64 ends = row_ends[thread_index()];
  i32 first_end = -1;
  Value sum = identity();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    sum = add(sum, mine[k]);
    if ((ends >> (8 * k)) & 1) {
      mine[k] = sum;
      sum = identity();
      if (first_end < 0) first_end = k;
    }
  }
  Value tail;
  const Value carried = group_scan_sum(mail, sum, ends != 0, &tail);
  if (ends != 0) mine[first_end] = add(carried, mine[first_end]);
  if (thread_index() == 0) tails[group_index()] = tail;
  group_sync();

  for (i32 r = thread_index(); r < rows; r += GROUP_SIZE) {
    const Offset end = offsets[r + 1];
    const i32 last = (i32)(end - from.entry) - 1;
    sum = last >= 0 && end > offsets[r] ? terms[last] : identity();
    if (r == 0 && from.splits_row) {
      heads[group_index()] = sum;
    } else {
      store_row(y + from.row + r, sum, alpha, beta, scales, reads_y);
    }
  }
}
