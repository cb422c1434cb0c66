// The turns of a `Relabelling`: see backend/graph.hpp. A thread takes a short row, and compares its
// labels with each other. A warp takes a long row, and sums its weights in a hash table with two
// slots for each edge. The host defines the type Offset, and LONG_ROW.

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

#define USE_TURN                                                           \
  const Turn t = {offsets, targets, weights, turns,       labels, degrees, \
                  totals,  bounds,  penalty, has_weights, goal,   turn}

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

// `lanes` threads call this for one vertex.
FUNCTION void announce(const Turn* t, i32 vertex, Choice choice, i32 lane, i32 lanes,
                       GLOBAL Choice* choices, GLOBAL i32* is_unsettled) {
  if (lane == 0) choices[vertex] = choice;
  if (choice.label == t->labels[vertex] || t->goal == REFINEMENT) return;
  if (lane == 0) atomic_max(is_unsettled + vertex, t->turn);
  for (i64 edge = (i64)t->offsets[vertex] + lane; edge < t->offsets[vertex + 1]; edge += lanes) {
    const i32 to = t->targets[edge];
    if (t->labels[to] != choice.label) atomic_max(is_unsettled + to, t->turn);
  }
}

// @unordered long_rows
KERNEL list_long_rows(GLOBAL const Offset* offsets, i64 vertices, GLOBAL const i32* turns,
                      GLOBAL i32* long_rows, GLOBAL i32* count) {
  const i64 vertex = global_index();
  if (vertex < vertices && turns[vertex] > 0 && offsets[vertex + 1] - offsets[vertex] > LONG_ROW) {
    long_rows[atomic_add(count, 1)] = (i32)vertex;
  }
}

KERNEL choose_in_short_rows(TURN_PARAMETERS, i64 vertices, GLOBAL Choice* choices,
                            GLOBAL i32* is_unsettled) {
  USE_TURN;
  if (global_index() >= vertices || turns[global_index()] != turn) return;
  const i32 vertex = (i32)global_index();
  // This also covers a long row that may not move.
  choices[vertex] = choice_of(0, labels[vertex]);
  const i64 first = offsets[vertex];
  const i64 degree = offsets[vertex + 1] - first;
  if (degree > LONG_ROW || !may_move(&t, vertex)) return;
  i32 around[LONG_ROW];
  for (i32 n = 0; n < degree; ++n) around[n] = label_across(&t, vertex, first + n);
  Choice best = choice_of(0, -1);
  i64 inside = 0;
  for (i32 n = 0; n < degree; ++n) {
    const i32 label = around[n];
    if (label < 0) continue;
    i64 weight = 0;
    for (i32 other = n; other < degree; ++other) {
      if (around[other] != label) continue;
      weight += weight_of(&t, first + other);
      around[other] = -1;
    }
    if (label == labels[vertex]) inside = weight;
    best = better(best, consider(&t, vertex, label, weight));
  }
  announce(&t, vertex, decide(&t, vertex, best, inside), 0, 1, choices, is_unsettled);
}

// A key is a label plus one, so that the tables start as zeros.
// @racy keys sums
KERNEL tally_long_rows(TURN_PARAMETERS, GLOBAL const i32* long_rows, i32 count, GLOBAL i32* keys,
                       GLOBAL Bits* sums) {
  USE_TURN;
  if (global_index() / WARP_SIZE >= count) return;
  const i32 vertex = long_rows[global_index() / WARP_SIZE];
  if (!may_move(&t, vertex)) return;
  const i64 first = offsets[vertex];
  const i64 end = offsets[vertex + 1];
  for (i64 edge = first + lane_index(); edge < end; edge += WARP_SIZE) {
    const i32 key = label_across(&t, vertex, edge) + 1;
    if (key == 0) continue;
    i64 slot = 2 * first + mul_hi((u32)key * 0x9e3779b1u, (u32)(2 * (end - first)));
    for (i32 known; (known = atomic_cmpxchg(keys + slot, 0, key)) != 0 && known != key;) {
      slot = slot + 1 < 2 * end ? slot + 1 : 2 * first;
    }
    add_bits(sums + slot, (Bits)weight_of(&t, edge));
  }
}

WARP_KERNEL choose_in_long_rows(TURN_PARAMETERS, GLOBAL const i32* long_rows, i32 count,
                                GLOBAL const i32* keys, GLOBAL const i64* sums,
                                GLOBAL Choice* choices, GLOBAL i32* is_unsettled) {
  USE_COLLECTIVES;
  USE_TURN;
  const i32 vertex = long_rows[min(warp_index(), (i64)count - 1)];
  const bool is_due = warp_index() < count && may_move(&t, vertex);
  Choice best = choice_of(0, -1);
  i64 inside = 0;
  const i64 end = is_due ? 2 * (i64)offsets[vertex + 1] : 0;
  for (i64 slot = 2 * (i64)offsets[vertex] + lane_index(); slot < end; slot += WARP_SIZE) {
    const i32 label = keys[slot] - 1;
    if (label == labels[vertex]) inside = sums[slot];
    if (label >= 0) best = better(best, consider(&t, vertex, label, sums[slot]));
  }
  best = warp_reduce_choice(temp, best);
  inside = warp_reduce_weight(temp, inside);
  if (is_due) {
    announce(&t, vertex, decide(&t, vertex, best, inside), lane_index(), WARP_SIZE, choices,
             is_unsettled);
  }
}

KERNEL make_moves(i64 vertices, GLOBAL const i32* turns, i32 turn, i32 goal,
                  GLOBAL const Choice* choices, GLOBAL const i64* degrees, double gain_scale,
                  GLOBAL i32* labels, GLOBAL Bits* totals, GLOBAL i32* is_unsettled,
                  GLOBAL i64* gains) {
  const i64 vertex = global_index();
  if (vertex >= vertices || turns[vertex] != turn) return;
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
