// A `Sampling`: see sparsum/detail/edges.hpp. The host sets SELECTS for the gradient of `max` and
// `min`.

#define ITEMS 4  // The rows that a lane has in flight.

WARP_KERNEL sample(EDGE_PARAMETERS, GLOBAL const Stored* left, GLOBAL const Stored* right,
                   i32 width, GLOBAL u8* products, i32 are_narrow, GLOBAL const Stored* extremes,
                   GLOBAL const u8* weights, i32 weights_are_narrow) {
  USE_COLLECTIVES;
  USE_TEAM;
  const i32 longest = warp_reduce_longest(temp, (i32)(team.end - team.begin));
  const i64 own = ((i64)team.row * heads + team.head) * width;
  UNROLL_BY(1)
  for (i32 done = 0; done < longest; done += ITEMS) {
    const i64 first = team.begin + done;
    const i32 count = (i32)(team.end - first);
    i64 other[ITEMS];
    Real weight[ITEMS];
    Real sums[ITEMS];
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      other[n] = n < count ? ((i64)columns[first + n] * heads + team.head) * width : 0;
      weight[n] = SELECTS && n < count
                      ? load_number(weights, weights_are_narrow, edge_place(first + n))
                      : 0;
      sums[n] = 0;
    }
    UNROLL_BY(1)
    for (i32 feature = team.lane * PACK; count > 0 && feature < width; feature += PACK << SHIFT) {
      const Pack x = load_pack(left + own + feature);
      const Pack results = SELECTS ? load_pack(extremes + own + feature) : x;
      Pack y[ITEMS];
      UNROLL
      for (i32 n = 0; n < ITEMS; ++n) y[n] = load_pack(right + other[n] + feature);
      UNROLL
      for (i32 n = 0; n < ITEMS; ++n) {
        FOR_EACH_ITEM(i) {
          if (!SELECTS || rounded_term(weight[n], item_of(y[n], i)) == item_of(results, i))
            sums[n] = fma(item_of(x, i), item_of(y[n], i), sums[n]);
        }
      }
    }
    UNROLL_COLLECTIVES
    for (i32 n = 0; n < ITEMS; ++n) {
      const Real sum = team_sum(temp, sums[n]);
      if (n < count && team.lane == 0)
        store_number(products, are_narrow, edge_place(first + n), sum);
    }
  }
}
