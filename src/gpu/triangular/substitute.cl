// One row of a substitution, for one right-hand side. Each lane loads ITEMS entries, and then waits
// for all their elements of x at once. The host sets HAS_DIAGONAL unless the diagonal is a unit
// one.

#define TASK_ARGUMENTS columns, values, diagonal, b, x

FUNCTION void run_row(i32 row, i64 slot, Offset begin, Offset end, i32 lane, i64 column, i64 width,
                      TASK_PARAMETERS) {
  const bool leads = row >= 0 && lane == 0;
  Value sum = leads ? b[row * width + column] : empty_sum();
  const Value divisor = HAS_DIAGONAL && leads ? diagonal[slot] : one();
  for (i64 first = (i64)begin + lane; first < end; first += ITEMS * LANES) {
    GLOBAL const Value* places[ITEMS];
    Value factors[ITEMS];
    Value known[ITEMS];
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      const i64 p = first + k * LANES;
      places[k] = x + (p < end ? columns[p] * width + column : 0);
      factors[k] = p < end ? values[p] : empty_sum();
    }
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      known[k] = first + k * LANES < end ? peek(places[k]) : empty_sum();
    }
    for (bool waits = GROUPS_MAY_WAIT; waits;) {
      waits = false;
      UNROLL
      for (i32 k = 0; k < ITEMS; ++k) waits |= peeks_again(&known[k], places[k]);
    }
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) sum = VALUE(minus_)(sum, multiply(factors[k], known[k]));
  }
  UNROLL
  for (i32 distance = LANES / 2; distance > 0; distance /= 2) {
    sum = add(sum, value_of_lane(0, sum, lane_index() ^ distance));
  }
  if (leads) publish(x + row * width + column, HAS_DIAGONAL ? VALUE(div_)(sum, divisor) : sum);
}

// Copies the values and the diagonal into the order of the sweep, and clears the sweep's counter.
KERNEL copy_values(GLOBAL const Value* values, GLOBAL const Offset* sources, i64 entries,
                   GLOBAL const Value* diagonal, GLOBAL const i32* rows, i64 slots,
                   GLOBAL Value* copy, GLOBAL Value* divisors, GLOBAL u32* counter) {
  const i64 n = global_index();
  if (n < entries) copy[n] = values[sources[n]];
  if (HAS_DIAGONAL && n < slots && rows[n] >= 0) divisors[n] = diagonal[rows[n]];
  if (n == 0) *counter = 0;
}
