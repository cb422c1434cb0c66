// An `AttentionPass`: see backend/edges.hpp. Each weight is computed again from its row's
// normalizers (Dao and others, 2022). The host defines BY_COLUMNS. A slot has the gradient of the
// scoring array, and then that of the values.

typedef struct __attribute__((aligned(2 * sizeof(Real)))) {
  Real largest;
  Real inverse;
} Normalizer;

WARP_KERNEL differentiate(EDGE_PARAMETERS, SCORE_PARAMETERS, GLOBAL const u8* own_scoring,
                          GLOBAL const Stored* own_carried, GLOBAL const u8* other_scoring,
                          GLOBAL const Stored* other_carried, GLOBAL const Stored* out,
                          GLOBAL const Normalizer* normalizers, GLOBAL Real* deltas,
                          GLOBAL u8* scoring_gradient, GLOBAL u8* further_gradient,
                          i32 has_further) {
  USE_COLLECTIVES;
  USE_TEAM;
  const i32 longest = warp_reduce_longest(temp, (i32)(team.end - team.begin));
  const i32 node = max(team.row, 0);
  const i64 own = (i64)node * heads + team.head;
  const Key own_key = load_key(own_scoring, node);
  const Features carried = load_features(&team, own_carried, node, heads, width);
#if !BY_COLUMNS
  const Features result = load_features(&team, out, node, heads, width);
  const Normalizer own_normalizer = normalizers[own];
  const Real own_delta = dot_of(temp, &carried, &result);
  if (team.row >= 0 && team.lane == 0 && team.begin == offsets[team.row]) deltas[own] = own_delta;
#endif

  Real scalar_sum = 0;
  Totals scoring_sums = no_totals();
  Totals carried_sums = no_totals();
  UNROLL_BY(1)
  for (i32 done = 0; done < longest; done += ITEMS) {
    const i64 first = team.begin + done;
    const i32 count = (i32)(team.end - first);
    i64 places[ITEMS];
    Key keys[ITEMS];
    Features others[ITEMS];
    Normalizer normalizer[ITEMS];
    Real delta[ITEMS];
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      const i32 other = n < count ? columns[first + n] : 0;
      places[n] = scored_place(n < count, first + n);
      keys[n] = load_key(other_scoring, other);
      others[n] = load_features(&team, other_carried, other, heads, width);
#if BY_COLUMNS
      const i64 line = wide_product(other, heads) + team.head;
      normalizer[n] = normalizers[line];
      delta[n] = deltas[line];
#else
      normalizer[n] = own_normalizer;
      delta[n] = own_delta;
#endif
    }
    UNROLL_COLLECTIVES
    for (i32 n = 0; n < ITEMS; ++n) {
      const Real score = score_of(own_key, keys[n], places[n]);
      const Real pull = dot_of(temp, &carried, others + n);
      if (n < count) {
        const Real steepness = score > 0 ? 1 : slope;
        const Real weight = exp(score * steepness - normalizer[n].largest) * normalizer[n].inverse;
        const Real kept = kept_share(seed, bar, boost, places[n]);
        const Real gradient = weight * (kept * pull - delta[n]) * steepness;
#if ADDITIVE
        scalar_sum += gradient;
#else
        add_multiple(&scoring_sums, gradient, keys + n);
#endif
        if (BY_COLUMNS) add_multiple(&carried_sums, weight * kept, others + n);
        if (!BY_COLUMNS && HAS_BIAS && has_further && team.lane == 0)
          ((GLOBAL Real*)further_gradient)[places[n]] = gradient;
      }
    }
  }

  if (team.row < 0) return;
  if (BY_COLUMNS)
    deliver_totals(&team, (GLOBAL Stored*)further_gradient, own, width, heads * depth,
                   &carried_sums);
  if (!ADDITIVE) {
    scale_totals(&scoring_sums, scale);
    deliver_totals(&team, (GLOBAL Stored*)scoring_gradient, own, depth, 0, &scoring_sums);
  } else if (team.lane == 0) {
    *(team.is_cut ? team.partial + team.head : (GLOBAL Real*)scoring_gradient + own) =
        scale * scalar_sum;
  }
}
