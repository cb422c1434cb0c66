// A fused pass: see algebra/fused_pass.hpp. The host defines `compute`, `compute_results` and
// `compute_store`, and the same for the `epilogue` if it sets HAS_EPILOGUE. It also defines ITEMS,
// and the number of SUMS, with their type Sum, its ZERO and `add`. It sets JOINS if the last
// work-group to finish adds up the sums of all.

#if HAS_EPILOGUE
#define RUN_EPILOGUE(is_open)                        \
  if ((is_open) && thread_index() == 0) {            \
    const epilogue_results numbers = epilogue(0, 0); \
    epilogue_store(0, numbers)                       \
  }
#else
#define RUN_EPILOGUE(is_open)
#endif

#define TILE (GROUP_SIZE * ITEMS)
#define FOR_EACH_SUM(s) \
  UNROLL                \
  for (i32 s = 0; s < SUMS; ++s)

#if SUMS

#define START_SUMS                       \
  SHARED Sum partial[SUMS * GROUP_SIZE]; \
  Sum sums[SUMS];                        \
  FOR_EACH_SUM(s) sums[s] = ZERO
#define add_summands(results) FOR_EACH_SUM(s) sums[s] = add(sums[s], (results).summands[s])

// The first thread writes the group's sums, if they are `wanted`.
FUNCTION void finish_sums(LOCAL Sum* partial, const Sum* sums, bool wanted, GLOBAL Sum* totals) {
  const i32 me = thread_index();
  FOR_EACH_SUM(s) partial[s * GROUP_SIZE + me] = sums[s];
  for (i32 distance = GROUP_SIZE / 2; distance > 0; distance /= 2) {
    group_sync();
    for (i32 at = me; me < distance && at < SUMS * GROUP_SIZE; at += GROUP_SIZE) {
      partial[at] = add(partial[at], partial[at + distance]);
    }
  }
  if (me == 0 && wanted) {
    FOR_EACH_SUM(s) totals[s] = partial[s * GROUP_SIZE];
  }
}

// One work-group adds up the sums that the work-groups of the fused pass wrote.
FUNCTION void join_groups(LOCAL Sum* partial, GLOBAL const Sum* from, i64 groups, bool wanted,
                          GLOBAL Sum* totals) {
  Sum sums[SUMS];
  FOR_EACH_SUM(s) sums[s] = ZERO;
  for (i64 group = thread_index(); group < groups; group += GROUP_SIZE) {
    FOR_EACH_SUM(s) sums[s] = add(sums[s], from[group * SUMS + s]);
  }
  finish_sums(partial, sums, wanted, totals);
}

KERNEL join_sums(GLOBAL const i64* stop_flag, GLOBAL Sum* totals, GLOBAL const Sum* group_sums,
                 i64 groups EXPR_PARAMETERS) {
  SHARED Sum partial[SUMS * GROUP_SIZE];
  const bool open = thread_index() == 0 && *stop_flag == 0;
  join_groups(partial, group_sums, groups, open, totals);
  RUN_EPILOGUE(open)
}

#else

#define START_SUMS
#define add_summands(results)
#define finish_sums(partial, sums, wanted, totals)

#endif

// The groups take the tiles in turn. The buffers may overlap as a fused pass allows.
KERNEL fused_pass(GLOBAL const i64* stop_flag, GLOBAL Sum* totals, GLOBAL Sum* group_sums,
                  GLOBAL u32* arrivals, i64 count, i32 backwards EXPR_PARAMETERS) {
  START_SUMS;
#if JOINS
  SHARED i32 is_last;
#endif
  // Threads without an element do not read the stop flag, since thread 0 may be writing it.
  const bool open = (thread_index() == 0 || thread_index() < count) && *stop_flag == 0;
  const i64 tiles = (count + TILE - 1) / TILE;
  for (i64 tile = group_index(); open && tile < tiles; tile += group_count()) {
    const i64 first = (backwards ? tiles - 1 - tile : tile) * TILE + thread_index();
    if (first + TILE - GROUP_SIZE < count) {
      // All items are computed before any is stored, which keeps their loads in flight.
      compute_results results[ITEMS];
      UNROLL
      for (i32 k = 0; k < ITEMS; ++k) results[k] = compute(first + k * GROUP_SIZE, 0);
      UNROLL
      for (i32 k = 0; k < ITEMS; ++k) {
        compute_store(first + k * GROUP_SIZE, results[k]);
        add_summands(results[k]);
      }
    } else {
      UNROLL_BY(1)
      for (i64 place = first; place < count; place += GROUP_SIZE) {
        const compute_results results = compute(place, 0);
        compute_store(place, results);
        add_summands(results);
      }
    }
  }
  finish_sums(partial, sums, open, group_count() > 1 ? group_sums + group_index() * SUMS : totals);
#if JOINS
  if (thread_index() == 0) is_last = open && arrives_last(arrivals, (u32)group_count());
  group_sync();
  if (MAY_RETURN_EARLY && !is_last) return;
  join_groups(partial, group_sums, is_last ? group_count() : 0, is_last, totals);
  RUN_EPILOGUE(is_last)
#else
  RUN_EPILOGUE(open && group_count() == 1)
#endif
}
