// Builds the list of a product's scalar products, sorted by the entry of C that they fall on, and
// then by k. The host defines TILE_WORDS.
//
// The list has a word for each product. From its lowest bit on, a word holds the place in the row
// of B, in `b_bits` bits, and then the entry of A. Its top bit says whether the product is the last
// of its sum. The list is cut into tiles of whole sums, which start at or after the multiples of
// TILE_WORDS. The entry of A counts from the first one of the tile's first row.

typedef struct __attribute__((aligned(16))) {
  i32 first_word;
  i32 first_entry;  // Of C.
  i32 first_a;
  i32 unused;
} ListTile;

#define LAST_OF_SUM 0x80000000u

// For each entry of A, finds the start and the length of its row of B.
KERNEL measure_rows(GLOBAL const i32* a_columns, i64 nnz, GLOBAL const i32* b_offsets,
                    GLOBAL i32* b_starts, GLOBAL i64* lengths, GLOBAL i32* longest) {
  const i64 entry = global_index();
  if (entry >= nnz) return;
  const i32 k = a_columns[entry];
  const i32 length = b_offsets[k + 1] - b_offsets[k];
  b_starts[entry] = b_offsets[k];
  lengths[entry] = length;
  if (!HAS_UNTORN_ACCESSES || length > *longest) atomic_max(longest, length);
}

// The next three kernels work on a batch of whole rows, whose `count` products start at `first`. At
// first the products are in the order of A's entries. Those of entry e start at `firsts[e]`.

// Finds the entry of C for each product, counted from the batch's `first_entry`.
KERNEL find_entries(i64 first, i64 count, i32 first_entry, GLOBAL const i32* a_entries,
                    GLOBAL const i64* firsts, GLOBAL const i32* a_offsets, i32 first_row,
                    i32 end_row, GLOBAL const i32* b_starts, GLOBAL const i32* b_columns,
                    GLOBAL const i32* offsets, GLOBAL const i32* columns, GLOBAL i32* entries) {
  const i64 p = global_index();
  if (p >= count) return;
  const i32 a = a_entries[p];
  PARTITION_POINT(row, i32, r, first_row, end_row, a_offsets[r + 1] <= a)
  const i32 column = b_columns[b_starts[a] + (first + p - firsts[a])];
  entries[p] = (i32)find_key(columns, offsets[row], offsets[row + 1], column) - first_entry;
}

// `entries` is sorted by now, and `starts` says where the products of each entry start in it.
KERNEL cut_list(i64 first, i64 count, i32 first_entry, GLOBAL const i32* entries,
                GLOBAL const i32* starts, i64 first_tile, i64 end_tile, GLOBAL const i32* a_offsets,
                GLOBAL const i32* offsets, i32 rows, GLOBAL ListTile* tiles) {
  const i64 tile = first_tile + global_index();
  if (tile >= end_tile) return;
  const i64 p = min(tile * TILE_WORDS - first, count);
  const i32 entry = p == 0 ? 0 : entries[p - 1] + 1;
  PARTITION_POINT(row, i32, r, 0, rows, offsets[r + 1] <= first_entry + entry)
  const ListTile made = {(i32)first + starts[entry], first_entry + entry, a_offsets[row], 0};
  tiles[tile] = made;
}

// `order` holds the products' places before the sort.
KERNEL pack_words(i64 first, i64 count, GLOBAL const i32* entries, GLOBAL const i32* starts,
                  GLOBAL const i32* order, GLOBAL const i32* a_entries, GLOBAL const i64* firsts,
                  GLOBAL const ListTile* tiles, i32 b_bits, GLOBAL u32* words,
                  GLOBAL i32* overflows) {
  const i64 p = global_index();
  if (p >= count) return;
  const i32 entry = entries[p];
  const i32 a = a_entries[order[p]];
  const u32 place = a - tiles[(first + starts[entry]) / TILE_WORDS].first_a;
  if (place >> (31 - b_bits) != 0) atomic_or(overflows, 1);
  words[first + p] = (p + 1 == starts[entry + 1] ? LAST_OF_SUM : 0) | place << b_bits |
                     (u32)(first + order[p] - firsts[a]);
}
