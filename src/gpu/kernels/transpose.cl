// The last step of a transpose: each entry, now in column order, fetches its row and its value.
// The host defines ITEMS.

KERNEL fetch_entries(GLOBAL const Order* order, i64 count, GLOBAL const i32* rows,
                     GLOBAL const Value* values, GLOBAL i32* moved_rows,
                     GLOBAL Value* moved_values) {
  const i64 first = group_index() * GROUP_SIZE * ITEMS + thread_index();
  Order source[ITEMS];
  i32 row[ITEMS];
  Value value[ITEMS];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    source[k] = stream_order(order + min(first + k * GROUP_SIZE, count - 1));
  }
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    row[k] = rows[source[k]];
    value[k] = values[source[k]];
  }
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    if (first + k * GROUP_SIZE >= count) break;
    moved_rows[first + k * GROUP_SIZE] = row[k];
    moved_values[first + k * GROUP_SIZE] = value[k];
  }
}
