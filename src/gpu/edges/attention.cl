// An `Attention`: see sparsum/detail/edges.hpp. A team walks its piece once, with a running maximum
// and a running sum (Milakov and Gimelshein, 2018). A slot has the sums of all heads, and then each
// head's maximum and total weight.

// Unlike minus infinity, this can be subtracted from itself.
#define LOWEST (-nextafter((Real)INFINITY, (Real)0))

FUNCTION Real inverse_of(Real total) { return total == 0 ? 0 : 1 / total; }

WARP_KERNEL attend(EDGE_PARAMETERS, SCORE_PARAMETERS, GLOBAL const u8* q, GLOBAL const u8* k,
                   GLOBAL const Stored* v, GLOBAL Stored* out, GLOBAL Real* normalizers) {
  USE_COLLECTIVES;
  USE_TEAM;
  const i32 longest = warp_reduce_longest(temp, (i32)(team.end - team.begin));
  const i32 node = max(team.row, 0);
  const i64 own = (i64)node * heads + team.head;
  const Key query = load_key(q, node);
  Real largest = LOWEST;
  Real total = 0;
  Totals sums = no_totals();
  UNROLL_BY(1)
  for (i32 done = 0; done < longest; done += ITEMS) {
    const i64 first = team.begin + done;
    const i32 count = (i32)(team.end - first);
    i64 places[ITEMS];
    Key keys[ITEMS];
    Features values[ITEMS];
    Real scores[ITEMS];
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      const i32 other = n < count ? columns[first + n] : 0;
      places[n] = scored_place(n < count, first + n);
      keys[n] = load_key(k, other);
      values[n] = load_features(&team, v, other, heads, width);
    }
    const Real before = largest;
    UNROLL_COLLECTIVES
    for (i32 n = 0; n < ITEMS; ++n) {
      const Real score = score_of(query, keys[n], places[n]);
      scores[n] = score > 0 ? score : slope * score;
      if (n < count && scores[n] > largest) largest = scores[n];
    }
    const Real shrink = exp(before - largest);
    total *= shrink;
    scale_totals(&sums, shrink);
    UNROLL
    for (i32 n = 0; n < ITEMS; ++n) {
      if (n >= count) continue;
      const Real weight = exp(scores[n] - largest);
      total += weight;
      add_multiple(&sums, weight * kept_share(seed, bar, boost, places[n]), values + n);
    }
  }

  if (team.row < 0) return;
  if (!team.is_cut) {
    total = inverse_of(total);
    scale_totals(&sums, total);
  }
  deliver_totals(&team, out, own, width, 0, &sums);
  if (team.lane > 0) return;
  GLOBAL Real* const pair =
      team.is_cut ? team.partial + heads * width + 2 * team.head : normalizers + 2 * own;
  pair[0] = largest;
  pair[1] = total;
}

KERNEL join_attention(EDGE_PARAMETERS, i32 width, GLOBAL Stored* out, GLOBAL Real* normalizers) {
  USE_JOIN(heads * width);
  const i32 head = feature / width;
  const i32 pair = heads * width + 2 * head;
  Real largest = LOWEST;
  FOR_EACH_PARTIAL(partial) largest = max(largest, partial[pair]);
  Real total = 0;
  Real sum = 0;
  FOR_EACH_PARTIAL(partial) {
    const Real shrink = exp(partial[pair] - largest);
    total += shrink * partial[pair + 1];
    sum += shrink * partial[feature];
  }
  out[row * heads * width + feature] = narrow(sum * inverse_of(total));
  if (feature > head * width) return;
  normalizers[2 * (row * heads + head)] = largest;
  normalizers[2 * (row * heads + head) + 1] = inverse_of(total);
}
