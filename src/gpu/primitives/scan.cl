// Exclusive prefix sums in three steps: sum each tile, scan those totals, and scan each tile
// starting from its scanned total. The host defines the integer types Count and Item, and ITEMS.
// ITEMS is odd, so that threads reading their own parts of the tile use different memory banks.

#define TILE (GROUP_SIZE * ITEMS)

DEFINE_COLLECTIVES(item, Item, PLUS, 0)

KERNEL total_tiles(GLOBAL const Count* counts, i64 count, GLOBAL Item* totals) {
  USE_COLLECTIVES;
  Item sum = 0;
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i64 i = group_index() * TILE + k * GROUP_SIZE + thread_index();
    if (i < count) sum += counts[i];
  }
  Item total;
  group_scan_item(temp, sum, false, &total);
  if (thread_index() == 0) totals[group_index()] = total;
}

#if GROUPS_MAY_WAIT
// A work-group waits for one that started earlier, which saves the first pass
// (Merrill and Garland, 2016). Tiles are numbered as they start. Each tile posts its total, looks
// back to the nearest tile that has posted its inclusive prefix, and then posts its own prefix. A
// post is one word: four times the sum, plus the kind of post. Word 0 counts the tiles.
enum { PENDING, TOTAL, PREFIX };

FUNCTION Item look_back(TempStorage temp, volatile GLOBAL u64* posts, i64 tile, Item total) {
  if (lane_index() == 0) posts[1 + tile] = (u64)total * 4 + TOTAL;
  Item before = 0;
  u32 prefixes = 0;
  for (i64 other = tile - 1 - lane_index(); prefixes == 0; other -= WARP_SIZE) {
    u64 post = PENDING;
    while (warp_ballot(temp, post % 4 == PENDING) != 0) {
      post = other < 0 ? PREFIX : posts[1 + other];
    }
    prefixes = warp_ballot(temp, post % 4 == PREFIX);
    before += warp_reduce_item(temp, (prefixes & lanes_before()) == 0 ? (Item)(post / 4) : 0);
  }
  if (lane_index() == 0) posts[1 + tile] = (u64)(before + total) * 4 + PREFIX;
  return before;
}
#endif

// Scans the counts into the items, which may be the same memory. Item `count` receives the total.
// `tile_starts` holds the scanned totals of the tiles. If GROUPS_MAY_WAIT, it holds the posts
// instead, which start at zero. A single tile needs neither.
// @vendor
KERNEL scan_tiles(GLOBAL const Count* counts, GLOBAL Item* items, i64 count, i64 start,
                  GLOBAL u64* tile_starts) {
  USE_COLLECTIVES;
  SHARED Item tile[TILE];
#if GROUPS_MAY_WAIT
  SHARED u32 ticket;
  SHARED Item before;
  if (thread_index() == 0)
    ticket = group_count() > 1 ? atomic_add((GLOBAL u32*)tile_starts, 1u) : 0;
  group_sync();
  const i64 first = (i64)ticket * TILE;
#else
  const i64 first = group_index() * TILE;
#endif
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    tile[i] = first + i < count ? counts[first + i] : 0;
  }
  group_sync();

  LOCAL Item* const mine = tile + thread_index() * ITEMS;
  Item sum = 0;
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) sum += mine[k];
  Item total;
  sum = (Item)start + group_scan_item(temp, sum, false, &total);
#if GROUPS_MAY_WAIT
  if (warp_in_group() == 0) {
    const Item found = group_count() > 1 ? look_back(temp, tile_starts, ticket, total) : 0;
    if (lane_index() == 0) before = found;
  }
  group_sync();
  sum += before;
#else
  if (group_index() > 0) sum += ((GLOBAL Item*)tile_starts)[group_index()];
#endif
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
