// The `AttentionGradients`: see sparsum/detail/edges.hpp. Each weight is computed again from its
// row's normalizers (Dao and others, 2022). The main kernel walks the columns, where the keys and
// the values get their gradients. It leaves the gradient of each pair, from which the queries get
// theirs.

// What an edge needs to know of its row, in one load.
typedef struct __attribute__((aligned(4 * sizeof(Real)))) {
  Real largest;
  Real inverse;
  Real delta;  // The dot product of the output and its gradient.
  Real query;  // If it is additive.
} Summary;

WARP_KERNEL summarize(EDGE_PARAMETERS, i32 width, GLOBAL const Real* q, GLOBAL const Stored* out,
                      GLOBAL const Stored* pulls, GLOBAL const Real* normalizers,
                      GLOBAL Summary* summaries) {
  USE_COLLECTIVES;
  USE_TEAM;
  const i32 node = max(team.row, 0);
  const i64 own = (i64)node * heads + team.head;
  const Features result = load_features(&team, out, node, heads, width);
  const Features pull = load_features(&team, pulls, node, heads, width);
  Summary summary = {normalizers[2 * own], normalizers[2 * own + 1], 0, ADDITIVE ? q[own] : 0};
  summary.delta = dot_of(temp, &pull, &result);
  if (team.row == node && team.lane == 0 && team.begin == offsets[node]) summaries[own] = summary;
}

// A slot has the gradient of the keys, and then that of the values.
WARP_KERNEL differentiate(EDGE_PARAMETERS, SCORE_PARAMETERS, GLOBAL const u8* q, GLOBAL const u8* k,
                          GLOBAL const Stored* v, GLOBAL const Stored* pulls,
                          GLOBAL const Summary* summaries, GLOBAL u8* of_k, GLOBAL Stored* of_v,
                          GLOBAL Real* of_pairs, GLOBAL Real* of_bias, i32 wants_bias) {
  USE_COLLECTIVES;
  USE_TEAM;
  const i32 longest = warp_reduce_longest(temp, (i32)(team.end - team.begin));
  const i32 node = max(team.row, 0);
  const i64 own = (i64)node * heads + team.head;
  const Key key = load_key(k, node);
  const Features value = load_features(&team, v, team.begin < team.end ? node : 0, heads, width);

  Real scalar_sum = 0;
  Totals key_sums = no_totals();
  Totals value_sums = no_totals();
  UNROLL_BY(1)
  for (i32 done = 0; done < longest; done += ITEMS) {
    const i64 first = team.begin + done;
    const i32 count = (i32)(team.end - first);
    Offset edges[ITEMS];
    Key queries[ITEMS];
    Features others[ITEMS];
    Summary summary[ITEMS];
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      const i32 other = n < count ? columns[first + n] : 0;
      edges[n] = n >= count ? 0 : HAS_ORDER ? order[first + n] : (Offset)(first + n);
      others[n] = load_features(&team, pulls, other, heads, width);
      summary[n] = (summaries + team.head)[wide_product(other, heads)];
#if ADDITIVE
      queries[n] = summary[n].query;
#else
      queries[n] = load_key(q, other);
#endif
    }
    UNROLL_COLLECTIVES
    for (i32 n = 0; n < ITEMS; ++n) {
      const i64 place = wide_product(edges[n], heads) + team.head;
      const Real score = score_of(queries[n], key, place);
      const Real pull = dot_of(temp, &value, others + n);
      if (n < count) {
        const Real steepness = score > 0 ? 1 : slope;
        const Real weight = exp(score * steepness - summary[n].largest) * summary[n].inverse;
        const Real kept = kept_share(seed, bar, boost, place);
        const Real of_score = weight * (kept * pull - summary[n].delta) * steepness;
#if ADDITIVE
        scalar_sum += scale * of_score;
#else
        add_multiple(&key_sums, scale * of_score, queries + n);
#endif
        add_multiple(&value_sums, weight * kept, others + n);
        if (team.lane == 0) of_pairs[place] = scale * of_score;
        if (HAS_BIAS && wants_bias && team.lane == 0) of_bias[place] = of_score;
      }
    }
  }

  if (team.row < 0) return;
  deliver_totals(&team, of_v, own, width, heads * depth, &value_sums);
  if (!ADDITIVE) {
    deliver_totals(&team, (GLOBAL Stored*)of_k, own, depth, 0, &key_sums);
  } else if (team.lane == 0) {
    *(team.is_cut ? team.partial + team.head : (GLOBAL Real*)of_k + own) = scalar_sum;
  }
}

// The gradient of additive queries.
WARP_KERNEL sum_pairs(EDGE_PARAMETERS, GLOBAL const Real* of_pairs, GLOBAL Real* of_q) {
  USE_COLLECTIVES;
  USE_TEAM;
  Real sum = 0;
  UNROLL_BY(4)
  for (i64 entry = team.begin + team.lane; entry < team.end; entry += TEAM_SIZE)
    sum += of_pairs[edge_place(entry)];
  sum = team_sum(temp, sum);
  if (team.row < 0 || team.lane > 0) return;
  (team.is_cut ? team.partial : of_q + (i64)team.row * heads)[team.head] = sum;
}
