// An `Aggregation`: see sparsum/detail/edges.hpp. The host sets MAXIMIZES for `max` and `min`, and
// SELECTS for their gradient. It defines the type Weight, which is Stored or Real, and HAS_WEIGHTS.
// A minimum is the maximum of the negated terms.

// The rows that a lane has in flight.
#define ITEMS (sizeof(Stored) == 2 && !SELECTS ? 8 : 4)

// Takes in a term that has `count` ties. A NaN stays.
FUNCTION void challenge(Real* best, Real* ties, Real term, Real count) {
  const bool wins = term > *best || term != term;
  *ties = wins ? count : *ties + (term == *best ? count : 0);
  if (wins) *best = term;
}

WARP_KERNEL aggregate(EDGE_PARAMETERS, GLOBAL const Weight* weights, GLOBAL const Stored* x,
                      i32 width, GLOBAL Stored* y, i32 sign, GLOBAL Real* ties,
                      GLOBAL const Stored* operand, GLOBAL const Stored* extremes) {
  USE_TEAM;
  const i32 feature = ((team.panel << SHIFT) + team.lane) * PACK;
  if (team.row < 0 || feature >= width) return;
  const i32 pitch = heads * width;
  const i32 within = team.head * width + feature;
  const i64 place = (i64)team.row * pitch + within;
  Pack own;
  if (SELECTS) own = load_pack(operand + place);

  Sums sums = all_of(MAXIMIZES && team.begin < team.end ? -INFINITY : 0);
  Sums counts = all_of(0);
  UNROLL_BY(1)
  for (i64 first = team.begin; first < team.end; first += ITEMS) {
    const i32 count = (i32)(team.end - first);
    Weight given[ITEMS];
    Pack packs[ITEMS];
    Pack results[ITEMS];
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      const i64 other = wide_product(n < count ? columns[first + n] : 0, pitch);
      if (HAS_WEIGHTS) given[n] = weights[n < count ? edge_place(first + n) : 0];
      packs[n] = load_pack(x + within + other);
      if (SELECTS) results[n] = load_pack(extremes + within + other);
    }
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      if (n >= count) continue;
      const Real weight = !HAS_WEIGHTS ? 1 : sizeof(Weight) == 2 ? widen(given[n]) : given[n];
      FOR_EACH_ITEM(i) {
        if (MAXIMIZES) {
          challenge(sums.item + i, counts.item + i,
                    rounded_term(sign * weight, item_of(packs[n], i)), 1);
        } else if (!SELECTS || rounded_term(weight, item_of(own, i)) == item_of(results[n], i)) {
          sums.item[i] = fma(weight, item_of(packs[n], i), sums.item[i]);
        }
      }
    }
  }

  if (MAXIMIZES) {
    GLOBAL Real* const own_ties = team.is_cut ? team.partial + pitch + within : ties + place;
    FOR_EACH_ITEM(i) own_ties[i] = counts.item[i];
    FOR_EACH_ITEM(i) sums.item[i] *= team.is_cut || team.begin == team.end ? 1 : sign;
  }
  deliver(&team, y + place, team.partial + within, sums);
}

KERNEL join_extremes(EDGE_PARAMETERS, i32 pitch, GLOBAL Stored* y, i32 sign, GLOBAL Real* ties) {
  USE_JOIN(pitch);
  Real best = -INFINITY;
  Real count = 0;
  FOR_EACH_PARTIAL(partial) challenge(&best, &count, partial[feature], partial[pitch + feature]);
  y[row * pitch + feature] = narrow(sign * best);
  ties[row * pitch + feature] = count;
}
