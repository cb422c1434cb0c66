// The steps of a breadth-first search: see backend/graph.hpp. The host defines HAS_PARENTS. Parents
// are unsigned, so that -1 is the highest.

// The edges that a lane looks through alone, before its warp helps.
#define LONE_EDGES 16

// @unordered next_queue
KERNEL start_search(FRONTIER_PARAMETERS, GLOBAL i32* levels, GLOBAL u32* parents, i32 level,
                    GLOBAL const i32* starts, i64 count) {
  USE_FRONTIER;
  if (global_index() >= count) return;
  const i32 source = starts[global_index()] + (vertices > rows ? (i32)global_index() * rows : 0);
  levels[source] = level;
  if (HAS_PARENTS) parents[source] = source;
  enqueue(&frontier, source);
}

// Does nothing if the frontier has more than `most_edges` edges. The host then chooses the next
// step.
// @unordered next_queue
KERNEL push_level(FRONTIER_PARAMETERS, GLOBAL i32* levels, GLOBAL u32* parents, i32 level,
                  i64 most_edges) {
  USE_FRONTIER;
  if (edges_about(&frontier) > most_edges) return;
  FOR_EACH_EDGE(share, edge) {
    const i32 to = share.copy + targets[edge];
    const i32 known = peek(levels + to);
    if (HAS_PARENTS && (known < 0 || known == level)) atomic_min(parents + to, (u32)share.from);
    if (known < 0 && atomic_xchg(levels + to, level) < 0) enqueue(&frontier, to);
  }
}

FUNCTION i32 lowest_bit(u32 bits) { return 31 - (i32)clz(bits & (0 - bits)); }

#define start_of(row) (is_wide ? ((GLOBAL const i64*)incoming)[row] : incoming[row])

// @unordered next_queue
WARP_KERNEL pull_level(FRONTIER_PARAMETERS, GLOBAL i32* levels, GLOBAL u32* parents, i32 level,
                       GLOBAL const i32* incoming, i32 is_wide, GLOBAL const i32* sources) {
  USE_COLLECTIVES;
  USE_FRONTIER;
  const i64 first_vertex = warp_index() * WARP_SIZE;
  const i64 vertex = first_vertex + lane_index();
  const bool is_open = vertex < vertices && peek(levels + vertex) < 0;
  const i32 row = is_open ? row_of((i32)vertex, rows) : 0;
  const i64 begin = is_open ? start_of(row) : 0;
  const i32 degree = is_open ? (i32)(start_of(row + 1) - begin) : 0;
  i32 parent = -1;
  for (i32 n = 0; n < min(degree, LONE_EDGES) && parent < 0; ++n) {
    const i32 from = sources[begin + n];
    if (peek(levels + (vertex - row) + from) == level - 1) parent = from;
  }

  for (u32 waiting = warp_ballot(temp, parent < 0 && degree > LONE_EDGES); waiting != 0;
       waiting &= waiting - 1) {
    const i32 lane = lowest_bit(waiting);
    const i32 long_row = row_of((i32)first_vertex + lane, rows);
    GLOBAL i32* const copy = levels + (first_vertex + lane - long_row);
    const i64 end = start_of(long_row + 1);
    i64 first = start_of(long_row) + LONE_EDGES;
    // PoCL 7.1 loses a ballot's result if it is used after this loop, so it is used inside.
    while (first < end) {
      const i64 edge = first + lane_index();
      const u32 hits = warp_ballot(temp, edge < end && peek(copy + sources[edge]) == level - 1);
      if (hits != 0 && lane_index() == lane) parent = sources[first + lowest_bit(hits)];
      first = hits != 0 ? end : first + WARP_SIZE;
    }
  }

  if (parent >= 0) {
    poke(levels + vertex, level);
    if (HAS_PARENTS) parents[vertex] = parent;
    enqueue(&frontier, (i32)vertex);
  }
}

// These two find the parents from the levels, where a flood has found only levels.
// @unordered next_queue
KERNEL queue_levels(FRONTIER_PARAMETERS, GLOBAL const i32* levels, i32 first_level) {
  USE_FRONTIER;
  const i64 vertex = global_index();
  if (vertex < vertices && levels[vertex] >= first_level) enqueue(&frontier, (i32)vertex);
}

KERNEL find_parents(FRONTIER_PARAMETERS, GLOBAL const i32* levels, GLOBAL u32* parents) {
  USE_FRONTIER;
  FOR_EACH_EDGE(share, edge) {
    const i32 to = targets[edge];
    if (levels[to] > levels[share.from]) atomic_min(parents + to, (u32)share.from);
  }
}
