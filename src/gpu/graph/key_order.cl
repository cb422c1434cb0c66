// For each key up to `count`, finds where it starts among the sorted keys.
KERNEL find_starts(GLOBAL const i32* keys, i64 vertices, GLOBAL i32* starts, i64 count) {
  const i64 key = global_index();
  if (key >= count) return;
  PARTITION_POINT(start, i64, p, 0, vertices, keys[p] < key)
  starts[key] = (i32)start;
}
