// SpMV for COO, whose rows have been compressed to offsets. The host does not wait to learn whether
// they were in order. If they were not, this kernel computes the whole product, slowly, and leaves
// empty tiles to the kernels that follow. The host defines the BASE of the rows and columns.

// Each thread handles one cut.
KERNEL cut_or_multiply(GLOBAL const i64* disorder, i64 stamp, GLOBAL const Offset* offsets,
                       i32 rows, i64 tiles, i32 slack, GLOBAL Cut* cuts, GLOBAL u32* arrivals,
                       i64 nnz, GLOBAL const i32* row_of, GLOBAL const i32* columns,
                       GLOBAL const Value* values, GLOBAL const Order* order, GLOBAL const Value* x,
                       GLOBAL Value* y, Value alpha, Value beta, i32 scales,
                       i32 old_y EXPR_PARAMETERS) {
  const i64 tile = global_index();
  if (tile > tiles) return;
  if (*disorder != stamp) {
    cuts[tile] = find_cut(offsets, rows, tile * TILE_COST, 1, slack);
    if (JOINS && tile < tiles) arrivals[tile] = 0;
    return;
  }
  const Cut empty = {0, 0, 0};
  cuts[tile] = empty;
  LOAD_SCALING();
  // Each thread owns some rows and looks at every entry, so no sum depends on timing.
  const i64 first = rows * tile / (tiles + 1);
  const i64 end = rows * (tile + 1) / (tiles + 1);
  for (i64 row = first; row < end; ++row) store_scaled(y + row, empty_sum(), alpha, beta, 0, old_y);
  for (i64 entry = 0; entry < nnz; ++entry) {
    const i32 row = row_of[entry] - BASE;
    if (row < first || row >= end) continue;
    const Value summand =
        multiply(value_of(values, order, entry, false), x[COLUMN_INDEX(columns[entry])]);
    store_scaled(y + row, summand, alpha, beta, scales, ADDED);
  }
}
