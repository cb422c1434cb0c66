// `sample_sparse`: see sparsum/detail/edges.hpp. A thread takes one entry, and looks each entry of
// the shorter row up in the longer. The host defines the types Offset and Real.

typedef struct {
  GLOBAL const i32* columns;
  GLOBAL const Offset* order;
  GLOBAL const Real* values;
  i64 begin;
  i64 end;
} Row;

KERNEL sample_sparse(GLOBAL const Offset* x_offsets, GLOBAL const i32* x_columns,
                     GLOBAL const Offset* x_order, GLOBAL const Real* x_values,
                     GLOBAL const Offset* y_offsets, GLOBAL const i32* y_columns,
                     GLOBAL const Offset* y_order, GLOBAL const Real* y_values,
                     GLOBAL const Offset* offsets, GLOBAL const i32* columns,
                     GLOBAL const Offset* order, GLOBAL Real* products, i32 rows) {
  const i64 entry = global_index();
  if (entry >= offsets[rows]) return;
  PARTITION_POINT(i, i32, r, 0, rows, offsets[r + 1] <= entry)
  const i32 j = columns[entry];
  const Row x = {x_columns, x_order, x_values, x_offsets[i], x_offsets[i + 1]};
  const Row y = {y_columns, y_order, y_values, y_offsets[j], y_offsets[j + 1]};
  const bool x_is_shorter = x.end - x.begin <= y.end - y.begin;
  const Row few = x_is_shorter ? x : y;
  Row many = x_is_shorter ? y : x;
  Real sum = 0;
  for (i64 own = few.begin; own < few.end; ++own) {
    const i32 column = few.columns[own];
    PARTITION_POINT(match, i64, p, many.begin, many.end, many.columns[p] < column)
    for (many.begin = match; match < many.end && many.columns[match] == column; ++match)
      sum += few.values[few.order[own]] * many.values[many.order[match]];
  }
  products[order[entry]] = sum;
}
