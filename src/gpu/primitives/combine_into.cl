// Combines items into places that may repeat. The host defines the type Item, ADDS, and the
// expression `element`.

typedef union {
  Item item;
  Bits bits;
} Cell;

KERNEL combine_into(GLOBAL Bits* to, GLOBAL const i32* places, i64 count EXPR_PARAMETERS) {
  if (global_index() >= count) return;
  GLOBAL Bits* const place = to + places[global_index()];
  Cell mine;
  mine.item = element(global_index(), 0);
#if ADDS
  add_bits(place, mine.bits);
#else
  Cell known;
  for (known.bits = peek_bits(place); mine.item < known.item;) {
    const Bits expected = known.bits;
    known.bits = swap_bits(place, expected, mine.bits);
    if (known.bits == expected) break;
  }
#endif
}
