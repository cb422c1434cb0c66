// A level of a road network or a mesh is too little work for a launch. In a flood, each work-group
// keeps the vertices that it finds in local memory, and visits them itself, for many rounds.
// Work-groups never wait for each other, so this suits work whose result does not depend on its
// order. Hubs, the overflow and the vertices of the last round go to the frontier.

#define FLOOD_ROUNDS 16
#define FLOOD_ROOM (2 * GROUP_SIZE / FEW_LANES)

typedef struct {
  LOCAL i32* lists;   // Two take turns.
  LOCAL i32* counts;  // Three take turns, so that a round needs only one barrier.
  i32 round;
  i32 last_round;
  i32 count;           // Of the list that is being visited.
  GLOBAL i32* stamps;  // For each vertex, the last step at which it was queued.
  i32 step;
} Flood;

// Declares `frontier` and `flood`, in a kernel that also takes FLOOD_PARAMETERS.
#define USE_FLOOD                                                                              \
  SHARED i32 flood_lists[2 * FLOOD_ROOM];                                                      \
  SHARED i32 flood_counts[3];                                                                  \
  USE_FRONTIER;                                                                                \
  Flood flood = {flood_lists, flood_counts,                                                    \
                 0,           edges_about(&frontier) <= most_flooded_edges ? FLOOD_ROUNDS : 0, \
                 0,           stamps,                                                          \
                 step}

FUNCTION bool begin_round(Flood* flood) {
  if (thread_index() == 0) flood->counts[(flood->round + 1) % 3] = 0;
  group_sync_global();
  if (flood->round > 0) flood->count = min(flood->counts[flood->round % 3], FLOOD_ROOM);
  return flood->round == 0 || flood->count > 0;
}

FUNCTION void defer(const Frontier* f, const Flood* flood, i32 vertex) {
  if (atomic_xchg(flood->stamps + vertex, flood->step) != flood->step) enqueue(f, vertex);
}

FUNCTION bool find_flooded_share(const Frontier* f, const Flood* flood, i64 turn, Share* share) {
  if (flood->round == 0)
    return find_share(f, global_index() + turn * group_count() * GROUP_SIZE, share);
  const i32 slot = thread_index() + (i32)turn * GROUP_SIZE;
  if (slot >= flood->count * FEW_LANES) return false;
  const i32 vertex = flood->lists[flood->round % 2 * FLOOD_ROOM + slot / FEW_LANES];
  *share = share_of(f, vertex, 0, FEW_LANES, slot);
  // A long row is noticed only here, which spares each round one wait for memory.
  if (degree_of(f, vertex) > FEW_EDGES) {
    if (slot % FEW_LANES == 0) defer(f, flood, vertex);
    share->end = 0;
  }
  return true;
}

// Has the vertex visited later, in this step or the next.
FUNCTION void revisit(const Frontier* f, const Flood* flood, i32 vertex) {
  const i32 next = flood->round + 1;
  if (next <= flood->last_round) {
    const i32 place = atomic_add(flood->counts + next % 3, 1);
    if (place < FLOOD_ROOM) {
      flood->lists[next % 2 * FLOOD_ROOM + place] = vertex;
      return;
    }
  }
  defer(f, flood, vertex);
}

#define FOR_EACH_FLOODED_EDGE(share, edge)                                             \
  Share share;                                                                         \
  for (; begin_round(&flood); ++flood.round)                                           \
    for (i64 turn_ = 0; find_flooded_share(&frontier, &flood, turn_, &share); ++turn_) \
      for (i64 edge = share.first; edge < share.end; edge += share.stride)
