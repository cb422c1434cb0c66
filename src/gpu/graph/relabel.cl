// The turns of a `Relabelling`: see backend/graph.hpp. A thread takes a short row, and compares its
// labels with each other. A warp takes a long row, and a work-group takes a hub. Those sum their
// weights in a hash table with two slots for each edge. The host defines the type Offset, and
// LONG_ROW.

#define MAJORITY 0
#define REFINEMENT 2

typedef struct {
  GLOBAL const Offset* offsets;
  GLOBAL const i32* targets;
  GLOBAL const i64* weights;
  GLOBAL const i32* turns;
  GLOBAL const i32* labels;
  GLOBAL const i64* degrees;
  GLOBAL const i64* totals;
  GLOBAL const i32* bounds;
  double penalty;
  i32 has_weights;
  i32 goal;
  i32 turn;
} Turn;

typedef struct {
  double score;
  i64 label;  // -1 if there is no choice.
} Choice;

FUNCTION Choice choice_of(double score, i32 label) {
  const Choice choice = {score, label};
  return choice;
}

FUNCTION Choice better(Choice a, Choice b) {
  const bool wins = a.score > b.score || (a.score == b.score && a.label < b.label);
  return b.label < 0 || (a.label >= 0 && wins) ? a : b;
}

DEFINE_COLLECTIVES(choice, Choice, better, choice_of(0, -1))
DEFINE_COLLECTIVES(weight, i64, PLUS, 0)

FUNCTION bool is_alone(const Turn* t, i32 vertex) {
  return t->totals[vertex] == t->degrees[vertex];
}

FUNCTION bool may_move(const Turn* t, i32 vertex) {
  return t->turns[vertex] == t->turn && (t->goal != REFINEMENT || is_alone(t, vertex));
}

// The label that an edge votes for, or -1.
FUNCTION i32 label_across(const Turn* t, i32 vertex, i64 edge) {
  const i32 to = t->targets[edge];
  return to == vertex || (t->goal == REFINEMENT && t->bounds[to] != t->bounds[vertex])
             ? -1
             : t->labels[to];
}

FUNCTION i64 weight_of(const Turn* t, i64 edge) { return t->has_weights ? t->weights[edge] : 1; }

FUNCTION double score_of(const Turn* t, i32 vertex, i64 weight, i64 total) {
  return (double)weight - t->penalty * (double)t->degrees[vertex] * (double)total;
}

FUNCTION Choice consider(const Turn* t, i32 vertex, i32 label, i64 weight) {
  if (t->goal == MAJORITY) return choice_of((double)weight, label);
  if (label == t->labels[vertex] || (t->goal == REFINEMENT && may_move(t, label)))
    return choice_of(0, -1);
  return choice_of(score_of(t, vertex, weight, t->totals[label]), label);
}

// Returns the vertex's next label, with the rise of its score. `inside` is the weight of its edges
// to its own label.
FUNCTION Choice decide(const Turn* t, i32 vertex, Choice best, i64 inside) {
  const i32 own = t->labels[vertex];
  if (t->goal == MAJORITY) return choice_of(1, best.label < 0 ? own : (i32)best.label);
  const double staying = score_of(t, vertex, inside, t->totals[own] - t->degrees[vertex]);
  if (t->totals[vertex] == 0) best = better(best, choice_of(0, vertex));
  return best.label >= 0 && best.score > staying ? choice_of(best.score - staying, (i32)best.label)
                                                 : choice_of(0, own);
}

// The threads that share a vertex.
typedef struct {
  i32 vertex;  // -1 if they have none.
  i32 lane;
  i32 lanes;
} Team;

// `listed` has the turn's short rows, long rows and hubs. The hubs get the first work-groups, since
// they take longest.
FUNCTION Team team_for(GLOBAL const i32* listed, i32 shorts, i32 longs, i32 hubs) {
  const i64 past_hubs = group_index() - hubs;
  const i64 past_longs = past_hubs - (longs + GROUP_WARPS - 1) / GROUP_WARPS;
  Team team = {-1, 0, 1};
  if (past_hubs < 0) {
    team.vertex = listed[shorts + longs + group_index()];
    team.lanes = GROUP_SIZE;
  } else if (past_longs < 0) {
    const i64 n = past_hubs * GROUP_WARPS + warp_in_group();
    if (n < longs) team.vertex = listed[shorts + n];
    team.lanes = WARP_SIZE;
  } else if (past_longs * GROUP_SIZE + thread_index() < shorts) {
    team.vertex = listed[past_longs * GROUP_SIZE + thread_index()];
  }
  team.lane = thread_index() & (team.lanes - 1);
  return team;
}

FUNCTION Choice best_in_short_row(const Turn* t, i32 vertex, i64 first, i32 degree, i64* inside) {
  i32 around[LONG_ROW];
  for (i32 n = 0; n < degree; ++n) around[n] = label_across(t, vertex, first + n);
  Choice best = choice_of(0, -1);
  for (i32 n = 0; n < degree; ++n) {
    const i32 label = around[n];
    if (label < 0) continue;
    i64 weight = 0;
    for (i32 other = n; other < degree; ++other) {
      if (around[other] != label) continue;
      weight += weight_of(t, first + other);
      around[other] = -1;
    }
    if (label == t->labels[vertex]) *inside = weight;
    best = better(best, consider(t, vertex, label, weight));
  }
  return best;
}

// @racy keys sums
KERNEL choose(GLOBAL const Offset* offsets, GLOBAL const i32* targets, GLOBAL const i64* weights,
              GLOBAL const i32* turns, GLOBAL const i32* labels, GLOBAL const i64* degrees,
              GLOBAL const i64* totals, GLOBAL const i32* bounds, double penalty, i32 has_weights,
              i32 goal, i32 turn, GLOBAL const i32* listed, i32 shorts, i32 longs, i32 hubs,
              GLOBAL i32* keys, GLOBAL Bits* sums, GLOBAL Choice* choices,
              GLOBAL i32* is_unsettled) {
  USE_COLLECTIVES;
  SHARED Choice warp_bests[GROUP_WARPS];
  SHARED i64 warp_insides[GROUP_WARPS];
  const Turn t = {offsets, targets, weights, turns,       labels, degrees,
                  totals,  bounds,  penalty, has_weights, goal,   turn};
  const Team team = team_for(listed, shorts, longs, hubs);
  const i32 vertex = team.vertex;
  const bool is_due = vertex >= 0 && may_move(&t, vertex);
  const i64 first = is_due ? offsets[vertex] : 0;
  const i64 end = is_due ? offsets[vertex + 1] : 0;

  const i64 hashed_end = team.lanes > 1 ? end : first;
  for (i64 slot = 2 * first + team.lane; slot < 2 * hashed_end; slot += team.lanes) {
    keys[slot] = -1;
    sums[slot] = 0;
  }
  group_sync_global();
  for (i64 edge = first + team.lane; edge < hashed_end; edge += team.lanes) {
    const i32 label = label_across(&t, vertex, edge);
    if (label < 0) continue;
    i64 slot = 2 * first + mul_hi((u32)label * 0x9e3779b1u, (u32)(2 * (end - first)));
    for (i32 known; (known = atomic_cmpxchg(keys + slot, -1, label)) >= 0 && known != label;) {
      slot = slot + 1 < 2 * end ? slot + 1 : 2 * first;
    }
    add_bits(sums + slot, (Bits)weight_of(&t, edge));
  }
  group_sync_global();
  Choice best = choice_of(0, -1);
  i64 inside = 0;
  for (i64 slot = 2 * first + team.lane; slot < 2 * hashed_end; slot += team.lanes) {
    const i32 label = keys[slot];
    if (label == labels[vertex]) inside = (i64)sums[slot];
    if (label >= 0) best = better(best, consider(&t, vertex, label, (i64)sums[slot]));
  }
  best = warp_reduce_choice(temp, best);
  inside = warp_reduce_weight(temp, inside);
  if (lane_index() == 0) {
    warp_bests[warp_in_group()] = best;
    warp_insides[warp_in_group()] = inside;
  }
  group_sync();
  for (i32 warp = 0; team.lanes > WARP_SIZE && warp < GROUP_WARPS; ++warp) {
    best = better(best, warp_bests[warp]);
    inside = max(inside, warp_insides[warp]);
  }
  if (vertex < 0) return;
  if (team.lanes == 1) best = best_in_short_row(&t, vertex, first, (i32)(end - first), &inside);

  const Choice choice = is_due ? decide(&t, vertex, best, inside) : choice_of(0, labels[vertex]);
  if (team.lane == 0) choices[vertex] = choice;
  if (choice.label == labels[vertex] || goal == REFINEMENT) return;
  if (team.lane == 0) atomic_max(is_unsettled + vertex, turn);
  for (i64 edge = first + team.lane; edge < end; edge += team.lanes) {
    if (labels[targets[edge]] != choice.label) atomic_max(is_unsettled + targets[edge], turn);
  }
}

KERNEL make_moves(GLOBAL const i32* listed, i32 count, i32 turn, i32 goal,
                  GLOBAL const Choice* choices, GLOBAL const i64* degrees, double gain_scale,
                  GLOBAL i32* labels, GLOBAL Bits* totals, GLOBAL i32* is_unsettled,
                  GLOBAL i64* gains) {
  if (global_index() >= count) return;
  const i32 vertex = listed[global_index()];
  // The vertex has seen the moves of earlier turns.
  if (is_unsettled[vertex] != turn) is_unsettled[vertex] = 0;
  const Choice choice = choices[vertex];
  if (choice.label == labels[vertex]) return;
  gains[vertex] = (i64)(choice.score * gain_scale);
  if (goal != MAJORITY) {
    add_bits(totals + labels[vertex], (Bits)-degrees[vertex]);
    add_bits(totals + choice.label, (Bits)degrees[vertex]);
  }
  labels[vertex] = (i32)choice.label;
}
