// One row of ILU(0). The row is updated in `work`, which starts as a copy of A's values, by one
// earlier row after another. The lanes share the entries of that earlier row. `pivots` has the
// position of each row's diagonal entry. The host defines the type Real and its precision BITS.

#define TASK_ARGUMENTS offsets, columns, pivots, values, stand_ins, work, factors, replaced

FUNCTION void run_row(i32 row, Offset begin, Offset pivot, i32 lane, i64 column, i64 width,
                      TASK_PARAMETERS) {
  const i64 end = row >= 0 ? offsets[row + 1] : 0;
  for (i64 p = begin; any_row(p < pivot); ++p) {
    if (p < pivot) {
      const i64 other_pivot = pivots[columns[p]];
      const i64 other_end = offsets[columns[p] + 1];
      i64 q = other_pivot + 1 + lane;
      // The first search and all loads come before the wait.
      i64 own = q < other_end ? find_key(columns, p + 1, end, columns[q]) : -1;
      const Value entry = work[p];
      const Value old = own >= 0 ? work[own] : empty_sum();
      const Value seen = own >= 0 ? peek(factors + q) : empty_sum();
      const Value multiplier =
          VALUE(div_)(entry, awaited(factors + other_pivot, peek(factors + other_pivot)));
      if (lane == 0) publish(factors + p, multiplier);
      if (own >= 0) {
        work[own] = VALUE(minus_)(old, multiply(multiplier, awaited(factors + q, seen)));
      }
      for (q += LANES; q < other_end; q += LANES) {
        own = find_key(columns, p + 1, end, columns[q]);
        if (own < 0) continue;
        const Value above = awaited(factors + q, peek(factors + q));
        work[own] = VALUE(minus_)(work[own], multiply(multiplier, above));
      }
    }
    rows_sync();
  }
  for (i64 q = (i64)pivot + lane; q < end; q += LANES) {
    Value value = work[q];
    if (q == pivot && VALUE(abs_)(value) <= VALUE(abs_)(values[q]) / (Real)((i64)1 << (BITS - 1))) {
      value = stand_ins[row];
      atomic_add(replaced, 1);
    }
    publish(factors + q, value);
  }
}
