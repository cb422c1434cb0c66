// The steps of Δ-stepping: see backend/graph.hpp. No distance is negative, so distances have the
// same order as their bit patterns. The host defines the types Distance, Weight and Order, and
// HAS_WEIGHTS and HAS_ORDER.

typedef union {
  Distance distance;
  Bits bits;
} Offer;

// @unordered next_queue
KERNEL start_paths(FRONTIER_PARAMETERS, GLOBAL Distance* distances, GLOBAL const i32* starts,
                   i64 count) {
  USE_FRONTIER;
  if (global_index() >= count) return;
  const i32 source = starts[global_index()] + (vertices > rows ? (i32)global_index() * rows : 0);
  distances[source] = 0;
  enqueue(&frontier, source);
}

// @unordered next_queue
KERNEL open_bucket(FRONTIER_PARAMETERS, GLOBAL const Distance* distances, Distance low,
                   Distance high) {
  USE_FRONTIER;
  const i64 vertex = global_index();
  if (vertex < vertices && distances[vertex] >= low && distances[vertex] <= high) {
    enqueue(&frontier, (i32)vertex);
  }
}

// A vertex is visited again if its distance falls to `high` or less.
// @racy next_queue tallies distances stamps
KERNEL relax(FRONTIER_PARAMETERS, FLOOD_PARAMETERS, GLOBAL const Weight* weights,
             GLOBAL const Order* order, GLOBAL Bits* distances, Distance high) {
  USE_FLOOD;
  FOR_EACH_FLOODED_EDGE(share, edge) {
    const i32 to = share.copy + targets[edge];
    Offer offer;
    offer.bits = peek_bits(distances + share.from);
    offer.distance += HAS_WEIGHTS ? (Distance)weights[HAS_ORDER ? order[edge] : edge] : 1;
    // A plain read saves most atomics, but a round is too short to wait for both.
    if ((flood.round > 0 || offer.bits < peek_bits(distances + to)) &&
        offer.bits < lower_bits(distances + to, offer.bits) && offer.distance <= high) {
      revisit(&frontier, &flood, to);
    }
  }
}
