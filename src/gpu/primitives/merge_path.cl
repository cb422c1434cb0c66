// The merge path (Merrill and Garland, 2016): a matrix as one list of entries and row ends, cut
// into equal tiles. The host defines the type Offset.

// Tile t holds the entries from cut t up to cut t + 1, the ends of the rows between them, and
// perhaps the start of the row of cut t + 1.
typedef struct __attribute__((aligned(16))) {
  i64 entry;
  i32 row;
  i32 splits_row;  // The row has entries before the cut.
} Cut;

// A row end costs as much as `row_cost` entries. A cut may move back by up to `slack` entries to
// the start of a row. It prefers a row whose number is a multiple of WARP_SIZE.
FUNCTION Cut find_cut(GLOBAL const Offset* offsets, i32 rows, i64 cost, i32 row_cost, i32 slack) {
  PARTITION_POINT(row, i32, r, 0, rows, offsets[r + 1] + (i64)(r + 1) * row_cost <= cost)
  i64 entry = offsets[row];
  if (row < rows) entry = min(cost - (i64)row * row_cost, (i64)offsets[row + 1]);
  if (row < rows && slack > 0) {
    if (entry - offsets[row & -WARP_SIZE] <= slack) row &= -WARP_SIZE;
    if (entry - offsets[row] <= slack) entry = offsets[row];
  }
  const Cut cut = {entry, row, entry > offsets[row]};
  return cut;
}

// Also clears the `counters` of each tile, at which the tiles that share a row arrive.
KERNEL cut_path(GLOBAL const Offset* offsets, i32 rows, i64 tiles, i32 tile_cost, i32 row_cost,
                i32 slack, GLOBAL Cut* cuts, GLOBAL u32* arrivals, i32 counters) {
  const i64 tile = global_index();
  if (tile <= tiles) cuts[tile] = find_cut(offsets, rows, tile * tile_cost, row_cost, slack);
  for (i32 i = 0; i < counters && tile < tiles; ++i) arrivals[tile * counters + i] = 0;
}

// The tiles from `first` to `last` share a row.
typedef struct {
  i64 first;
  i64 last;
} Chain;

FUNCTION Chain chain_of(GLOBAL const Cut* cuts, GLOBAL const Offset* offsets, i64 row,
                        i32 tile_cost, i32 row_cost) {
  Chain chain = {(offsets[row] + row * row_cost) / tile_cost,
                 (offsets[row + 1] + (row + 1) * row_cost - 1) / tile_cost};
  // A cut may have moved back to the row's start.
  if (!cuts[chain.first + 1].splits_row) ++chain.first;
  return chain;
}

// Returns the row that a tile shares with earlier tiles (side 0) or only with later ones, or -1.
FUNCTION i32 shared_row(Cut from, Cut to, i32 side) {
  if (side == 0) return from.splits_row ? from.row : -1;
  return to.splits_row && !(from.splits_row && from.row == to.row) ? to.row : -1;
}
