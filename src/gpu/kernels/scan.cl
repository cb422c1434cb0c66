// Exclusive prefix sums: total each tile, scan the totals, then scan each tile from its total.
// No group waits for another. The host defines the integer type Item, and an odd ITEMS, so that
// threads that read their own stretch of the tile meet different banks.

#define TILE (GROUP_SIZE * ITEMS)

DEFINE_COLLECTIVES(item, Item, PLUS, 0)

KERNEL total_tiles(GLOBAL const Item* items, i64 count, GLOBAL Item* totals) {
  USE_COLLECTIVES;
  Item sum = 0;
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i64 i = group_index() * TILE + k * GROUP_SIZE + thread_index();
    if (i < count) sum += items[i];
  }
  Item total;
  group_scan_item(mail, sum, false, &total);
  if (thread_index() == 0) totals[group_index()] = total;
}

// In place. Item `count` is not read, and receives the sum of all.
KERNEL scan_tiles(GLOBAL Item* items, i64 count, GLOBAL const Item* tile_starts) {
  USE_COLLECTIVES;
  SHARED Item tile[TILE];
  const i64 first = group_index() * TILE;
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    tile[i] = first + i < count ? items[first + i] : 0;
  }
  group_sync();

  LOCAL Item* const mine = tile + thread_index() * ITEMS;
  Item sum = 0;
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) sum += mine[k];
  Item total;
  sum = group_scan_item(mail, sum, false, &total);
  if (group_index() > 0) sum += tile_starts[group_index()];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const Item item = mine[k];
    mine[k] = sum;
    sum += item;
  }
  group_sync();

  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    if (first + i <= count) items[first + i] = tile[i];
  }
}
