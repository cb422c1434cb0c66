// Between the two ways to say which segment an item is in: offsets, and an index for each item.
// The host defines the type Offset, and ITEMS.

// A group first finds the segments of its tile's ends, which leaves each item a short search.
KERNEL expand_offsets(GLOBAL const Offset* offsets, i32 segments, i64 count, GLOBAL i32* indices) {
  SHARED i32 bounds[2];
  const i64 first = group_index() * GROUP_SIZE * ITEMS;
  if (thread_index() < 2) {
    const i64 end = first + thread_index() * GROUP_SIZE * ITEMS;
    PARTITION_POINT(segment, i32, s, 0, segments, offsets[s + 1] <= end)
    bounds[thread_index()] = segment;
  }
  group_sync();
  for (i32 k = 0; k < ITEMS; ++k) {
    const i64 item = first + k * GROUP_SIZE + thread_index();
    PARTITION_POINT(segment, i32, s, bounds[0], bounds[1], offsets[s + 1] <= item)
    if (item < count) indices[item] = segment;
  }
}

KERNEL compress_indices(GLOBAL const i32* indices, i64 count, i32 segments,
                        GLOBAL Offset* offsets) {
  const i64 segment = global_index();
  if (segment > segments) return;
  PARTITION_POINT(start, Offset, i, 0, (Offset)count, indices[i] < segment)
  offsets[segment] = start;
}
