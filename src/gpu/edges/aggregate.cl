// An `Aggregation`: see sparsum/detail/edges.hpp. The host sets MAXIMIZES for `max` and `min`, and
// SELECTS for their gradient. It defines the type Weight, which is Stored or Real, and HAS_WEIGHTS.
// A term is divided by ROW_ROOTS square roots of its row's degree, and likewise by COLUMN_ROOTS. A
// minimum is the maximum of the negated terms.

// The rows that a lane has in flight.
#define ITEMS (sizeof(Stored) == 2 && !SELECTS ? 8 : 4)
// The lanes of a team read a batch of entries together, and hand each other the columns and the
// weights. So the loads of the features wait for no other load.
#define BATCH (TEAM_SIZE > ITEMS ? TEAM_SIZE : ITEMS)
#define OWN_ENTRIES (BATCH / TEAM_SIZE)

FUNCTION Real share_of(GLOBAL const Offset* degrees, i32 node, i32 roots) {
  if (roots == 0) return 1;
  const Real degree = (Real)(degrees[node + 1] - degrees[node]);
  return degree == 0 ? 0 : 1 / (roots == 1 ? sqrt(degree) : degree);
}

// Takes in a term that has `count` ties. A NaN stays.
FUNCTION void challenge(Real* best, Real* ties, Real term, Real count) {
  const bool wins = term > *best || term != term;
  *ties = wins ? count : *ties + (term == *best ? count : 0);
  if (wins) *best = term;
}

WARP_KERNEL aggregate(EDGE_PARAMETERS, GLOBAL const Weight* weights, GLOBAL const Offset* degrees,
                      GLOBAL const Stored* x, i32 width, GLOBAL Stored* y, i32 sign,
                      GLOBAL Real* ties, GLOBAL const Stored* operand,
                      GLOBAL const Stored* extremes) {
  USE_COLLECTIVES;
  USE_TEAM;
  const i32 count = (i32)(team.end - team.begin);
  const i32 longest = TEAM_SIZE == WARP_SIZE ? count : warp_reduce_longest(temp, count);
  const i32 leader = lane_index() - team.lane;
  const i32 feature = ((team.panel << SHIFT) + team.lane) * PACK;
  const i32 pitch = heads * width;
  const i32 within = team.head * width + min(feature, width - PACK);
  const i64 place = (i64)max(team.row, 0) * pitch + within;
  Pack own;
  if (SELECTS) own = load_pack(operand + place);

  Sums sums = all_of(MAXIMIZES && count > 0 ? -INFINITY : 0);
  Sums counts = all_of(0);
  UNROLL_BY(1)
  for (i32 done = 0; done < longest; done += BATCH) {
    i32 own_columns[OWN_ENTRIES];
    Real own_weights[OWN_ENTRIES];
    UNROLL
    for (i32 n = 0; n < OWN_ENTRIES; ++n) {
      const i32 step = done + n * TEAM_SIZE + team.lane;
      own_columns[n] = step < count ? columns[team.begin + step] : 0;
      own_weights[n] = 1;
      if (!HAS_WEIGHTS) continue;
      const Weight given = weights[step < count ? edge_place(team.begin + step) : 0];
      own_weights[n] = sizeof(Weight) == 2 ? widen(given) : given;
    }
    UNROLL
    for (i32 n = 0; n < OWN_ENTRIES; ++n)
      own_weights[n] *= share_of(degrees, own_columns[n], COLUMN_ROOTS);
    UNROLL_BY(1)
    for (i32 first = 0; first < min(BATCH, longest - done); first += ITEMS) {
      Pack packs[ITEMS];
      Pack results[ITEMS];
      UNROLL_COLLECTIVES
      for (i32 n = 0; n < ITEMS; ++n) {
        const i32 holder = leader + (first + n) % TEAM_SIZE;
        const i64 other =
            wide_product(warp_broadcast_column(temp, own_columns[n / TEAM_SIZE], holder), pitch);
        packs[n] = load_pack(x + within + other);
        if (SELECTS) results[n] = load_pack(extremes + within + other);
      }
      UNROLL_COLLECTIVES
      for (i32 n = 0; n < ITEMS; ++n) {
        const i32 holder = leader + (first + n) % TEAM_SIZE;
        const Real weight = HAS_WEIGHTS || COLUMN_ROOTS
                                ? warp_broadcast_real(temp, own_weights[n / TEAM_SIZE], holder)
                                : 1;
        if (done + first + n < count) {
          FOR_EACH_ITEM(i) {
            if (MAXIMIZES) {
              challenge(sums.item + i, counts.item + i,
                        rounded_term(sign * weight, item_of(packs[n], i)), 1);
            } else if (!SELECTS ||
                       rounded_term(weight, item_of(own, i)) == item_of(results[n], i)) {
              sums.item[i] = fma(weight, item_of(packs[n], i), sums.item[i]);
            }
          }
        }
      }
    }
  }

  if (team.row < 0 || feature >= width) return;
  const Real share = share_of(degrees, team.row, ROW_ROOTS);
  FOR_EACH_ITEM(i) sums.item[i] *= share;
  if (MAXIMIZES) {
    GLOBAL Real* const own_ties = team.is_cut ? team.partial + pitch + within : ties + place;
    FOR_EACH_ITEM(i) own_ties[i] = counts.item[i];
    FOR_EACH_ITEM(i) sums.item[i] *= team.is_cut || count == 0 ? 1 : sign;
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
