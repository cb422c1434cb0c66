// The steps of strong_components.cpp. A vertex that has its label is in the class -1.

// A permutation of the numbers below 2^31.
FUNCTION i32 priority_of(i32 vertex) {
  u32 bits = (u32)vertex * 0x2c1b3c6du & 0x7fffffffu;
  bits = (bits ^ bits >> 15) * 0x297a2d39u & 0x7fffffffu;
  return (i32)(bits ^ bits >> 15);
}

KERNEL open_classes(i64 vertices, GLOBAL const i32* labels, GLOBAL i64* classes) {
  if (global_index() < vertices) classes[global_index()] = labels[global_index()] < 0 ? 0 : -1;
}

// @unordered next_queue
KERNEL start_spread(FRONTIER_PARAMETERS, GLOBAL const i64* classes, GLOBAL i32* leaders) {
  USE_FRONTIER;
  if (global_index() >= vertices || classes[global_index()] < 0) return;
  leaders[global_index()] = (i32)global_index();
  enqueue(&frontier, (i32)global_index());
}

#define leader_of(vertex) peek((GLOBAL volatile i32*)leaders + (vertex))

// Each vertex ends with the leader of least priority that reaches it within its class.
// @racy next_queue tallies leaders stamps
KERNEL spread(FRONTIER_PARAMETERS, FLOOD_PARAMETERS, GLOBAL const i64* classes,
              GLOBAL i32* leaders) {
  USE_FLOOD;
  FOR_EACH_FLOODED_EDGE(share, edge) {
    const i32 to = targets[edge];
    if (classes[to] == classes[share.from]) {
      const i32 offer = leader_of(share.from);
      i32 known = leader_of(to);
      while (priority_of(offer) < priority_of(known)) {
        const i32 expected = known;
        known = atomic_cmpxchg(leaders + to, expected, offer);
        if (known == expected) {
          revisit(&frontier, &flood, to);
          break;
        }
      }
    }
  }
}

KERNEL split_classes(i64 vertices, GLOBAL const i32* ancestors, GLOBAL const i32* descendants,
                     GLOBAL i32* labels, GLOBAL i64* classes) {
  const i64 vertex = global_index();
  if (vertex >= vertices || classes[vertex] < 0) return;
  const bool is_done = ancestors[vertex] == descendants[vertex];
  if (is_done) labels[vertex] = ancestors[vertex];
  classes[vertex] = is_done ? -1 : (i64)ancestors[vertex] << 32 | descendants[vertex];
}
