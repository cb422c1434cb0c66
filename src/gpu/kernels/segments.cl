// Between the two ways to say which segment an item is in: offsets, and an index for each item.
// The host defines the type Offset, and an odd ITEMS.

#define TILE (GROUP_SIZE * ITEMS)

// Fills `tile` with the segments of this group's items. The segments of the tile's ends leave each
// thread a short search for its first item; its others are mostly in that segment or the next.
FUNCTION void find_segments(GLOBAL const Offset* offsets, i32 segments, i64 start,
                            LOCAL i32* bounds, LOCAL i32* tile) {
  const i64 first = start + group_index() * TILE;
  if (thread_index() < 2) {
    PARTITION_POINT(bound, i32, s, 0, segments - 1, offsets[s + 1] <= first + thread_index() * TILE)
    bounds[thread_index()] = bound;
  }
  group_sync();
  const i32 last = bounds[1];
  i32 segment = bounds[0];
  Offset end = offsets[segment + 1];
  UNROLL_BY(1)
  for (i32 i = thread_index() * ITEMS; i < (thread_index() + 1) * ITEMS; ++i) {
    if (end <= first + i && segment < last) end = offsets[++segment + 1];
    if (end <= first + i && segment < last) {
      PARTITION_POINT(found, i32, s, segment + 1, last, offsets[s + 1] <= first + i)
      segment = found;
      end = offsets[segment + 1];
    }
    tile[i] = segment;
  }
  group_sync();
}

KERNEL expand_offsets(GLOBAL const Offset* offsets, i32 segments, i64 start, i64 count,
                      GLOBAL i32* indices) {
  SHARED i32 bounds[2];
  SHARED i32 tile[TILE];
  find_segments(offsets, segments, start, bounds, tile);
  for (i32 i = thread_index(); i < TILE; i += GROUP_SIZE) {
    if (group_index() * TILE + i < count) indices[group_index() * TILE + i] = tile[i];
  }
}

KERNEL compress_indices(GLOBAL const i32* indices, i64 count, i32 segments,
                        GLOBAL Offset* offsets) {
  const i64 segment = global_index();
  if (segment > segments) return;
  PARTITION_POINT(start, Offset, i, 0, (Offset)count, indices[i] < segment)
  offsets[segment] = start;
}
