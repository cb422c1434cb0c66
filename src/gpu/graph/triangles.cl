// Counts triangles with one cooperative group for each vertex u. The group puts the successors of u
// into a hash table in local memory, and looks up the successors of each of those vertices. The
// host defines the type Offset, and AT_EVERY_CORNER.

// The lanes that share one successor's edges, and the edges that each has in flight.
#define LANES (BY_WARPS ? 8 : WARP_SIZE)
#define ITEMS 4

// A key's sign bit says that another key has probed past its slot. Few slots are marked so, and
// most lookups therefore read one slot and take no branch.
#define EMPTY 0x7fffffff
#define PASSED (-EMPTY - 1)

DEFINE_COLLECTIVES(total, u64, PLUS, 0)

// Adds to a 64-bit count with two 32-bit atomics, which every device has. The count is correct once
// all threads have added.
FUNCTION void add_count(GLOBAL u32* counts, i32 vertex, u64 count) {
  GLOBAL u32* const halves = counts + 2 * (i64)vertex;
  const u32 low = atomic_add(halves, (u32)count);
  const u32 high = (u32)((count + low) >> 32);
  if (high != 0) atomic_add(halves + 1, high);
}

// There are `mask` + 1 slots, a power of two.
FUNCTION u32 home_of(i32 vertex, u32 mask) { return (u32)vertex * 0x9e3779b1u >> clz(mask); }

FUNCTION void insert(LOCAL i32* keys, u32 mask, i32 vertex) {
  u32 slot = home_of(vertex, mask);
  for (; atomic_cmpxchg(keys + slot, EMPTY, vertex) != EMPTY; slot = (slot + 1) & mask) {
    atomic_or(keys + slot, PASSED);
  }
}

// Returns whether the vertex is in the table. `key` is the key at `slot`. If the vertex is found,
// `slot` is left at its slot.
FUNCTION bool find_from(LOCAL const i32* keys, u32 mask, i32 vertex, i32 key, u32* slot) {
  while (key < 0 && (key & EMPTY) != vertex) key = keys[*slot = (*slot + 1) & mask];
  return (key & EMPTY) == vertex;
}

// How many of this lane's share of a row are in the table.
FUNCTION u32 probe_row(GLOBAL const i32* row, i32 length, LOCAL const i32* keys, LOCAL u32* tallies,
                       u32 mask) {
  u32 found = 0;
  for (i32 first = member_index() % LANES; first < length; first += LANES * ITEMS) {
    i32 corners[ITEMS];
    u32 slots[ITEMS];
    i32 at_home[ITEMS];
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      corners[k] = first + k * LANES < length ? row[first + k * LANES] : -1;
    }
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) at_home[k] = keys[slots[k] = home_of(corners[k], mask)];
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      const bool is_there = find_from(keys, mask, corners[k], at_home[k], slots + k);
      found += is_there;
      if (AT_EVERY_CORNER && is_there) atomic_add(tallies + slots[k], 1u);
    }
  }
  return found;
}

// Counts in a symmetric graph with short rows, by merging. The middle corner v follows the smallest
// corner w in the row of u.
KERNEL merge_short_rows(GLOBAL const Offset* offsets, GLOBAL const i32* targets, i64 vertices,
                        GLOBAL i64* counts) {
  const i64 u = global_index();
  if (u >= vertices) return;
  i32 count = 0;
  for (i64 middle = (i64)offsets[u] + 1; middle < offsets[u + 1]; ++middle) {
    const i32 v = targets[middle];
    if (v == u || (!AT_EVERY_CORNER && v > u)) continue;
    i64 candidate = offsets[u];
    for (i64 edge = offsets[v]; edge < offsets[v + 1] && targets[edge] <= targets[middle - 1];
         ++edge) {
      while (targets[candidate] < targets[edge]) ++candidate;
      count += targets[candidate] == targets[edge] && targets[edge] != u;
    }
  }
  counts[u] = count;
}

// `tasks` is filled from the front with the vertices for warps, and from the back with those for
// work-groups.
// @unordered tasks
KERNEL list_corners(GLOBAL const Offset* offsets, i64 vertices, i32 most_for_a_warp,
                    GLOBAL i32* tasks, GLOBAL i32* tally) {
  const i64 u = global_index();
  const i64 degree = u < vertices ? offsets[u + 1] - offsets[u] : 0;
  if (degree > most_for_a_warp) {
    tasks[vertices - 1 - atomic_add(tally + 1, 1)] = (i32)u;
  } else if (degree > 1) {
    tasks[atomic_add(tally, 1)] = (i32)u;
  }
}

COOP_KERNEL count_triangles(GLOBAL const Offset* offsets, GLOBAL const i32* targets,
                            GLOBAL const i32* tasks, i32 task_count, GLOBAL u32* counts, i32 bytes,
                            DYNAMIC_MEMORY) {
  USE_COLLECTIVES;
  if (is_spare_coop(task_count)) return;
  const i32 most_slots = bytes / (AT_EVERY_CORNER ? 8 : 4);
  LOCAL i32* const keys = (LOCAL i32*)coop_memory(bytes);
  LOCAL u32* const tallies = (LOCAL u32*)keys + most_slots;
  const i32 u = tasks[coop_index()];
  GLOBAL const i32* const successors = targets + offsets[u];
  const i32 degree = (i32)(offsets[u + 1] - offsets[u]);
  // A warp waits for its longest lookup, so the table is kept sparse.
  const u32 mask = ~0u >> clz(16 * min(degree, most_slots / 16) - 1);

  u64 total = 0;
  for (i32 first = 0; first < degree; first += most_slots / 4) {
    FOR_EACH_SHARE (slot, (i32)mask + 1) {
      keys[slot] = EMPTY;
      if (AT_EVERY_CORNER) tallies[slot] = 0;
    }
    coop_sync();
    FOR_EACH_SHARE (n, min(degree - first, most_slots / 4)) {
      insert(keys, mask, successors[first + n]);
    }
    coop_sync();
    for (i32 n = member_index() / LANES; n < degree; n += COOP_SIZE / LANES) {
      const i32 v = successors[n];
      const u32 found =
          probe_row(targets + offsets[v], (i32)(offsets[v + 1] - offsets[v]), keys, tallies, mask);
      total += found;
      if (AT_EVERY_CORNER && found > 0) {
        u32 slot = home_of(v, mask);
        if (find_from(keys, mask, v, keys[slot], &slot)) {
          atomic_add(tallies + slot, found);
        } else {
          add_count(counts, v, found);
        }
      }
    }
    coop_sync();
    FOR_EACH_SHARE (slot, AT_EVERY_CORNER ? (i32)mask + 1 : 0) {
      if (tallies[slot] > 0) add_count(counts, keys[slot] & EMPTY, tallies[slot]);
    }
  }
  total = warp_reduce_total(temp, total);
  if (lane_index() == 0 && total > 0) add_count(counts, u, total);
}
