// What attention and its gradient share. A team holds a head's features in registers, in up to
// CHUNKS packs for each lane. The host defines CHUNKS. It sets ADDITIVE for additive scores,
// HAS_BIAS for a bias, and DROPS for dropout.

// The rows that a lane has in flight. With three, the additive gradient fits 64 registers.
#define ITEMS (CHUNKS > 1 ? 2 : ADDITIVE ? 3 : 4)
#define FOR_EACH_CHUNK(c) \
  UNROLL                  \
  for (i32 c = 0; c < CHUNKS; ++c)
#define feature_of(chunk) ((((chunk) << SHIFT) + team->lane) * PACK)

typedef struct {
  Pack chunk[CHUNKS];
} Features;

typedef struct {
  Sums chunk[CHUNKS];
} Totals;

// Loads the team's head of a node. The features beyond the width are zeros.
FUNCTION Features load_features(const Team* team, GLOBAL const Stored* array, i32 node, i32 heads,
                                i32 width) {
  Features x;
  FOR_EACH_CHUNK(c) {
    GLOBAL const Stored* const own = array + (team->head * width + feature_of(c));
    FOR_EACH_UNIT(n) x.chunk[c].unit[n] = 0;
    if (feature_of(c) < width) x.chunk[c] = load_pack(own + wide_product(node, heads * width));
  }
  return x;
}

FUNCTION Real dot_of(TempStorage temp, const Features* x, const Features* y) {
  Real sum = 0;
  FOR_EACH_CHUNK(c)
  FOR_EACH_ITEM(i) sum = fma(item_of(x->chunk[c], i), item_of(y->chunk[c], i), sum);
  return team_sum(temp, sum);
}

FUNCTION Totals no_totals() {
  Totals totals;
  FOR_EACH_CHUNK(c) totals.chunk[c] = all_of(0);
  return totals;
}

FUNCTION void scale_totals(Totals* totals, Real factor) {
  FOR_EACH_CHUNK(c) FOR_EACH_ITEM(i) totals->chunk[c].item[i] *= factor;
}

FUNCTION void add_multiple(Totals* totals, Real factor, const Features* x) {
  FOR_EACH_CHUNK(c) FOR_EACH_ITEM(i) {
    totals->chunk[c].item[i] = fma(factor, item_of(x->chunk[c], i), totals->chunk[c].item[i]);
  }
}

// The totals of a row that is cut go to its slot, from `first` on.
FUNCTION void deliver_totals(const Team* team, GLOBAL Stored* array, i64 line, i32 width, i32 first,
                             const Totals* totals) {
  FOR_EACH_CHUNK(c) {
    if (feature_of(c) >= width) continue;
    deliver(team, array + line * width + feature_of(c),
            team->partial + first + team->head * width + feature_of(c), totals->chunk[c]);
  }
}

// A `Key` is one head of a query or a key.
#if ADDITIVE
typedef Real Key;
#define load_key(array, node) ((GLOBAL const Real*)(array) + team.head)[wide_product(node, heads)]
#define pair_of(x, y) ((x) + (y))
#else
typedef Features Key;
#define load_key(array, node) \
  load_features(&team, (GLOBAL const Stored*)(array), node, heads, depth)
#define pair_of(x, y) dot_of(temp, &(x), &(y))
#endif

// The score before the slope. The gradient must get the same bits as the forward pass.
#define score_of(x, y, place) (scale * pair_of(x, y) + (HAS_BIAS ? bias[place] : 0))

// The factor that dropout gives a weight. The hash is SplitMix64, as in cpu/edges/attention.cpp.
FUNCTION Real kept_share(GLOBAL const u64* seed, i64 bar, Real boost, i64 place) {
  if (!DROPS) return 1;
  u64 bits = *seed + (u64)place * 0x9E3779B97F4A7C15ul;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ul;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBul;
  return (i64)(bits >> 32) < bar ? 0 : boost;
}

// The place of the edge, where the bias or the dropout needs it.
#define scored_place(is_live, entry) ((is_live) && (HAS_BIAS || DROPS) ? edge_place(entry) : 0)
