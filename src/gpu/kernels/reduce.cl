// Each group reduces a tile to one value, and the host repeats that on the results. The tree
// follows from the length alone, and is never padded, so it needs no identity.
// The host defines ITEMS and, for types with an order, `minimum` and `maximum`.

enum { SUM, PRODUCT, MINIMUM, MAXIMUM, DOT, NORM_ONE, NORM_INFINITY, NORM_TWO };

#if !IS_INTEGER
// Dividing by this power of two brings the largest element near 1, so no square leaves the range.
FUNCTION i32 exponent_of(Value largest) {
  const i32 limit = sizeof(Real) == 4 ? 126 : 1022;
  return max(-limit, min(limit, (i32)ilogb(real_part(largest))));
}

KERNEL finish_norm(GLOBAL Value* total, GLOBAL const Value* largest) {
  if (global_index() == 0) *total = NUMBER(ldexp(sqrt(real_part(*total)), exponent_of(*largest)));
}
#endif

FUNCTION Value term(i32 reduction, GLOBAL const Value* x, GLOBAL const Value* y, i64 i) {
  if (reduction == DOT) return multiply(conjugate(x[i]), y[i]);
#if !IS_INTEGER
  if (reduction == NORM_ONE || reduction == NORM_INFINITY) return NUMBER(magnitude(x[i]));
  if (reduction == NORM_TWO) {
    const Value small = scaled(x[i], ldexp((Real)1, -exponent_of(*y)));
    return NUMBER(real_part(multiply(conjugate(small), small)));
  }
#endif
  return x[i];
}

FUNCTION Value combine(i32 reduction, Value a, Value b) {
  if (reduction == PRODUCT) return multiply(a, b);
#if !IS_COMPLEX
  if (reduction == MINIMUM) return minimum(a, b);
  if (reduction == MAXIMUM) return maximum(a, b);
#endif
#if !IS_INTEGER
  const Real size = real_part(b);
  if (reduction == NORM_INFINITY) return size > real_part(a) || size != size ? b : a;
#endif
  return add(a, b);
}

KERNEL reduce_tiles(GLOBAL Value* totals, i32 reduction, GLOBAL const Value* x,
                    GLOBAL const Value* y, i64 count) {
  SHARED Value partial[GROUP_SIZE];
  const i32 me = thread_index();
  const i64 first = group_index() * GROUP_SIZE * ITEMS + me;
  if (first < count) {
    Value total = term(reduction, x, y, first);
    for (i32 k = 1; k < ITEMS; ++k) {
      const i64 i = first + k * GROUP_SIZE;
      if (i < count) total = combine(reduction, total, term(reduction, x, y, i));
    }
    partial[me] = total;
  }
  for (i32 distance = GROUP_SIZE / 2; distance > 0; distance /= 2) {
    group_sync();
    if (me < distance && first + distance < count) {
      partial[me] = combine(reduction, partial[me], partial[me + distance]);
    }
  }
  if (me == 0) totals[group_index()] = partial[0];
}
