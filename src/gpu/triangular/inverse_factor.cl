// The rows of an approximate inverse factor: see backend/triangular.hpp. Each thread factorises one
// row's block of A in its private memory. No row has more than LONGEST entries.

// L is packed by rows, with D on its diagonal.
#define L(r, k) packed[(r) * ((r) + 1) / 2 + (k)]

KERNEL inverse_factor(GLOBAL const Offset* a_offsets, GLOBAL const i32* a_columns,
                      GLOBAL const Value* a_values, GLOBAL const FactorOffset* offsets,
                      GLOBAL const i32* columns, GLOBAL Value* values, GLOBAL Value* pivots,
                      i64 rows) {
  const i64 row = global_index();
  if (row >= rows) return;
  GLOBAL const i32* const picks = columns + offsets[row];
  const i32 length = (i32)(offsets[row + 1] - offsets[row]);
  Value packed[LONGEST * (LONGEST + 1) / 2];
  Value unscaled[LONGEST];  // The current row of L D.
  for (i32 r = 0; r < length; ++r) {
    for (i32 k = 0; k <= r; ++k) {
      const i64 p = find_key(a_columns, a_offsets[picks[r]], a_offsets[picks[r] + 1], picks[k]);
      Value sum = p >= 0 ? a_values[p] : empty_sum();
      for (i32 t = 0; t < k; ++t) {
        sum = VALUE(minus_)(sum, multiply(unscaled[t], VALUE(conj_)(L(k, t))));
      }
      unscaled[k] = sum;
      L(r, k) = k < r ? VALUE(div_)(sum, L(k, k)) : sum;
    }
  }

  GLOBAL Value* const g = values + offsets[row];
  g[length - 1] = one();
  for (i32 k = length - 2; k >= 0; --k) {
    Value sum = empty_sum();
    for (i32 r = k + 1; r < length; ++r) sum = VALUE(minus_)(sum, multiply(g[r], L(r, k)));
    g[k] = sum;
  }
  pivots[row] = L(length - 1, length - 1);
}
