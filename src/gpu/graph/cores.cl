// Core numbers by peeling: see backend/graph.hpp.

// @unordered next_queue
KERNEL open_core(FRONTIER_PARAMETERS, GLOBAL const i32* degrees, i32 k) {
  USE_FRONTIER;
  const i64 vertex = global_index();
  if (vertex < vertices && degrees[vertex] == k) enqueue(&frontier, (i32)vertex);
}

// A degree that falls below k is raised again, so it passes from k + 1 to k only once.
// @racy next_queue tallies degrees stamps
KERNEL peel(FRONTIER_PARAMETERS, FLOOD_PARAMETERS, GLOBAL i32* degrees, i32 k) {
  USE_FLOOD;
  FOR_EACH_FLOODED_EDGE(share, edge) {
    const i32 to = targets[edge];
    if (peek(degrees + to) > k) {
      const i32 degree = atomic_add(degrees + to, -1);
      if (degree <= k) atomic_add(degrees + to, 1);
      if (degree == k + 1) revisit(&frontier, &flood, to);
    }
  }
}
