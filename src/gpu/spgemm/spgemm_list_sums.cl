// Computes a product's values from its list (spgemm_list.cl), with a warp for each tile. The lanes
// first compute a chunk of products side by side. Then each lane adds up whole sums, in order.

#define ITEMS 8
#define CHUNK (ITEMS * WARP_SIZE)

DEFINE_STREAMED_LOAD(stream_word, u32)
DEFINE_SHUFFLE(warp_broadcast_sum, Value)

COOP_KERNEL sum_listed(GLOBAL const ListTile* tiles, i64 tile_count, GLOBAL const u32* words,
                       i32 b_bits, GLOBAL const i32* b_starts, GLOBAL const Value* a_values,
                       GLOBAL const LEFT_ORDER* a_order, GLOBAL const Value* b_values,
                       GLOBAL const RIGHT_ORDER* b_order, GLOBAL Value* values, Value alpha,
                       Value beta, i32 scales, i32 old EXPR_PARAMETERS) {
  USE_COLLECTIVES;
  SHARED Value all_products[MOST_COOPS][CHUNK];
  SHARED u16 all_ends[MOST_COOPS][CHUNK];
  if (is_spare_coop(tile_count)) return;
  LOCAL Value* const products = all_products[coop_in_group()];
  LOCAL u16* const ends = all_ends[coop_in_group()];
  const ListTile tile = tiles[coop_index()];
  words += tile.first_word;
  values += tile.first_entry;

  Value carry = identity();
  for (i32 left = tiles[coop_index() + 1].first_word - tile.first_word; left > 0; left -= CHUNK) {
    u32 word[ITEMS];
    i32 b[ITEMS];
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      // Lanes past the end repeat the last product, so that every load can be made.
      word[k] = stream_word(words + min(k * WARP_SIZE + lane_index(), left - 1));
    }
#define A_ENTRY(k) (tile.first_a + (i32)((word[k] & ~LAST_OF_SUM) >> b_bits))
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) b[k] = b_starts[A_ENTRY(k)] + (word[k] & ((1u << b_bits) - 1));
    Value product[ITEMS];
    UNROLL
    for (i32 k = 0; k < ITEMS; ++k) {
      product[k] =
          multiply(left_value(a_values, a_order, A_ENTRY(k)), right_value(b_values, b_order, b[k]));
    }
    i32 sums = 0;
    UNROLL_COLLECTIVES
    for (i32 k = 0; k < ITEMS; ++k) {
      const i32 p = k * WARP_SIZE + lane_index();
      const bool is_last = p < left && (word[k] & LAST_OF_SUM) != 0;
      const u32 lasts = warp_ballot(temp, is_last);
      products[p] = product[k];
      if (is_last) ends[sums + popcount(lasts & lanes_before())] = (u16)(p + 1);
      sums += popcount(lasts);
    }
    warp_sync();

    // One more sum takes the products that belong with those of the next chunk.
    Value sum = identity();
    FOR_EACH_SHARE (s, sums + 1) {
      sum = s == 0 ? carry : identity();
      const i32 end = s < sums ? ends[s] : min(left, CHUNK);
      UNROLL_BY(2)
      for (i32 p = s == 0 ? 0 : ends[s - 1]; p < end; ++p) sum = add(sum, products[p]);
      if (s < sums) store_scaled(values + s, sum, alpha, beta, scales, old);
    }
    carry = warp_broadcast_sum(temp, sum, sums % WARP_SIZE);
    words += CHUNK;
    values += sums;
    warp_sync();
  }
}
