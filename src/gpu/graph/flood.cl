// A level of a road network or a mesh is too little work for a launch. In a flood, each work-group
// keeps the vertices that it finds in local memory, and visits them itself, for many rounds.
// Work-groups never wait for each other, so this suits work whose result does not depend on its
// order. Hubs, the overflow and the vertices of the last round go to the frontier.

#define FLOOD_ROUNDS 32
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
  Flood flood = {                                                                              \
      flood_lists, flood_counts, 0,   edges_about(&frontier) <= thin_edges ? FLOOD_ROUNDS : 0, \
      0,           stamps,       step}

FUNCTION bool begin_round(Flood* flood) {
  if (thread_index() == 0) flood->counts[(flood->round + 1) % 3] = 0;
  group_sync_global();
  if (flood->round > 0) flood->count = min(flood->counts[flood->round % 3], FLOOD_ROOM);
  return flood->round == 0 || flood->count > 0;
}

FUNCTION bool find_flooded_share(const Frontier* f, const Flood* flood, i64 turn, Share* share) {
  if (flood->round == 0)
    return find_share(f, global_index() + turn * group_count() * GROUP_SIZE, share);
  const i32 slot = thread_index() + (i32)turn * GROUP_SIZE;
  if (slot >= flood->count * FEW_LANES) return false;
  *share = share_of(f, flood->lists[flood->round % 2 * FLOOD_ROOM + slot / FEW_LANES], 0, FEW_LANES,
                    slot);
  return true;
}

// Has the vertex visited later, in this step or the next.
FUNCTION void revisit(const Frontier* f, const Flood* flood, i32 vertex) {
  const i32 next = flood->round + 1;
  if (next <= flood->last_round && degree_of(f, vertex) <= FEW_EDGES) {
    const i32 place = atomic_add(flood->counts + next % 3, 1);
    if (place < FLOOD_ROOM) {
      flood->lists[next % 2 * FLOOD_ROOM + place] = vertex;
      return;
    }
  }
  if (atomic_xchg(flood->stamps + vertex, flood->step) != flood->step) enqueue(f, vertex);
}

#define FOR_EACH_FLOODED_EDGE(share, edge)                                             \
  Share share;                                                                         \
  for (; begin_round(&flood); ++flood.round)                                           \
    for (i64 turn_ = 0; find_flooded_share(&frontier, &flood, turn_, &share); ++turn_) \
      for (i64 edge = share.first; edge < share.end; edge += share.stride)
