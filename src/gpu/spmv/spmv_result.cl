// How row sums become y, with or without a plan.
//
// A carry is a tile's partial sum of a row that it shares with other tiles.

typedef struct {
  Value first;  // Of a row that began in an earlier tile and ends in this one.
  Value last;   // Of the row that continues in the next tile.
} Carries;

DEFINE_COLLECTIVES(sum, Value, add, identity())

// The last step of a product: see `SpmvVectors` in backend/spmv.hpp. A kernel has a parameter for
// each field, and RESULT gathers them.
typedef struct {
  GLOBAL Value* y;
  GLOBAL const Value* u;
  GLOBAL const Value* v;
  Value alpha;
  Value beta;
  Value gamma;
  i32 scales;
  i32 old_y;
} Result;

#define RESULT {y, u, v, alpha, beta, gamma, scales, old_y}

// The host sets REPLACES for `OldValue::replaced`, so that other products do not pay for it.
FUNCTION void store_row(const Result* to, i64 row, Value sum) {
#if REPLACES
  const Value rest = add(VALUE(times_)(to->beta, to->u[row]), VALUE(times_)(to->gamma, to->v[row]));
  to->y[row] = add(VALUE(times_)(to->alpha, sum), rest);
#else
  store_scaled(to->y + row, sum, to->alpha, to->beta, to->scales, to->old_y);
#endif
}

// Stores the sum of row `r` of a tile, in y or in the tile's `carries`. The tile starts at `from`,
// and `rows` rows end in it.
FUNCTION void finish_row(i32 r, Value sum, i32 rows, Cut from, GLOBAL Carries* carries,
                         const Result* to) {
  if (r == rows) {
    carries->last = sum;
  } else if (r == 0 && from.splits_row) {
    carries->first = sum;
  } else {
    store_row(to, from.row + r, sum);
  }
}

// A program may define LOAD_SCALING() to replace the parameters alpha, beta, scales and old_y with
// values that it reads through EXPR_PARAMETERS.
#ifndef LOAD_SCALING
#define LOAD_SCALING()
#endif

// A row in more pieces than this is joined by a whole group.
#define LONGEST_CHAIN 16

FUNCTION bool splits(Cut cut, i32 row) { return cut.splits_row && cut.row == row; }

FUNCTION Value sum_short_chain(GLOBAL const Carries* carries, Chain chain) {
  Value sum = carries[chain.last].first;
  UNROLL_BY(4)
  for (i64 t = chain.last - 1; t >= chain.first; --t) sum = add(carries[t].last, sum);
  return sum;
}

FUNCTION Value sum_long_chain(TempStorage temp, GLOBAL const Carries* carries, Chain chain) {
  Value sum = identity();
  for (i64 t = chain.first + thread_index(); t < chain.last; t += GROUP_SIZE) {
    sum = add(sum, carries[t].last);
  }
  Value total;
  group_scan_sum(temp, sum, false, &total);
  return add(total, carries[chain.last].first);
}

// Finishes the rows that were summed in pieces. A thread for each tile.
KERNEL join_rows(GLOBAL const Cut* cuts, i64 tiles, GLOBAL const Carries* carries, GLOBAL Value* y,
                 GLOBAL const Value* u, GLOBAL const Value* v, Value alpha, Value beta, Value gamma,
                 i32 scales, i32 old_y EXPR_PARAMETERS) {
  USE_COLLECTIVES;
  SHARED i32 long_chains;
  SHARED i32 chain_ends[GROUP_SIZE / LONGEST_CHAIN + 1];
  LOAD_SCALING();
  const Result result = RESULT;
  if (thread_index() == 0) long_chains = 0;
  group_sync();

  const i64 tile = global_index();
  if (tile < tiles && cuts[tile].splits_row && cuts[tile + 1].row > cuts[tile].row) {
    const i32 row = cuts[tile].row;
    if (tile > LONGEST_CHAIN && splits(cuts[tile - LONGEST_CHAIN], row)) {
      chain_ends[atomic_add(&long_chains, 1)] = thread_index();
    } else {
      Chain chain = {tile, tile};
      while (splits(cuts[chain.first], row)) --chain.first;
      store_row(&result, row, sum_short_chain(carries, chain));
    }
  }
  group_sync();

  for (i32 n = 0; n < long_chains; ++n) {
    const i64 last = group_index() * GROUP_SIZE + chain_ends[n];
    const i32 row = cuts[last].row;
    PARTITION_POINT(first, i64, t, 0, last, !splits(cuts[t + 1], row))
    const Chain chain = {first, last};
    const Value sum = sum_long_chain(temp, carries, chain);
    if (thread_index() == 0) store_row(&result, row, sum);
  }
}
