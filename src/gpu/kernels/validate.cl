// Finds the first row with each kind of fault in a user's compressed arrays.
// The host defines the types Offset and Index.

KERNEL find_falling_offset(GLOBAL const Offset* offsets, i64 rows, GLOBAL i32* first) {
  const i64 row = global_index();
  if (row < rows && offsets[row + 1] < offsets[row]) atomic_min(first, (i32)row);
}

// A thread for each entry. In sound arrays, only the first entry of a row looks for its row.
KERNEL find_faults(GLOBAL const Offset* offsets, GLOBAL const Index* indices, i64 rows, i64 cols,
                   i64 nnz, GLOBAL i32* first) {
  const i64 entry = global_index();
  if (entry >= nnz) return;
  const Index column = indices[entry];
  const bool outside = column < 0 || column >= cols;
  const bool descends = entry > 0 && column <= indices[entry - 1];
  if (!outside && !descends) return;
  PARTITION_POINT(row, i32, r, 0, (i32)rows, offsets[r + 1] <= entry)
  if (outside) atomic_min(first, row);
  if (descends && entry > offsets[row]) atomic_min(first + 1, row);
}
