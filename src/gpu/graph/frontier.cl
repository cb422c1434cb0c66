// A frontier holds the vertices whose edges a graph kernel will visit next. They wait in a queue,
// already cut into even units of work, and a tally on the device counts them. The host can
// therefore launch many steps without reading anything back. A step whose tally is empty does
// nothing.
//
// Several searches can run at once, each in its own copy of the graph. The copies share the rows of
// the pattern. Vertex v of copy c has the number c * rows + v.
//
// The host defines the type Offset, and FEW_EDGES.

// A vertex with few edges gets this many lanes. The others are cut into pieces, a warp for each.
#define FEW_LANES 4

// A read or write that may race with others.
#if HAS_UNTORN_ACCESSES
#define peek(place) (*(place))
#define poke(place, value) *(place) = (value)
#else
#define peek(place) atomic_add(place, 0)
#define poke(place, value) atomic_xchg(place, value)
#endif

typedef struct {
  u32 short_rows;
  u32 pieces;
  u32 long_edges;  // The long rows' edges, divided by FEW_LANES.
  u32 unused;
} Tally;

typedef struct {
  GLOBAL const Offset* offsets;
  i32 rows;
  i64 vertices;  // In all copies.
  i32 piece_length;
  // A queue has room for each vertex, and after that for pairs of a vertex and its piece's number.
  GLOBAL const i32* queue;
  GLOBAL i32* next_queue;
  Tally tally;
  GLOBAL Tally* next_tally;
} Frontier;

// Declares `frontier`, in a kernel that takes the parameters of gpu/graph/frontier.hpp.
#define USE_FRONTIER                                                        \
  const Frontier frontier = {offsets, rows,       vertices,   piece_length, \
                             queue,   next_queue, tallies[0], tallies + 1}

FUNCTION i32 row_of(i32 vertex, i32 rows) { return vertex < rows ? vertex : vertex % rows; }

FUNCTION i32 degree_of(const Frontier* f, i32 vertex) {
  const i32 row = row_of(vertex, f->rows);
  return (i32)(f->offsets[row + 1] - f->offsets[row]);
}

FUNCTION i64 edges_about(const Frontier* f) {
  return FEW_LANES * ((i64)f->tally.short_rows + f->tally.long_edges);
}

// Call this at most once for each vertex in a step.
FUNCTION void enqueue(const Frontier* f, i32 vertex) {
  GLOBAL Tally* const next = f->next_tally;
  const i32 degree = degree_of(f, vertex);
  if (degree > FEW_EDGES) {
    const i32 count = (degree - 1) / f->piece_length + 1;
    GLOBAL i32* const pairs =
        f->next_queue + f->vertices + 2 * (i64)atomic_add(&next->pieces, (u32)count);
    atomic_add(&next->long_edges, (u32)degree / FEW_LANES);
    for (i32 piece = 0; piece < count; ++piece) {
      pairs[2 * piece] = vertex;
      pairs[2 * piece + 1] = piece;
    }
  } else if (degree > 0) {
    f->next_queue[atomic_add(&next->short_rows, 1u)] = vertex;
  }
}

// Every `stride`th edge from `first` on.
typedef struct {
  i32 from;
  i32 copy;  // The number of vertex 0 in the copy of `from`.
  i32 stride;
  i64 first;
  i64 end;
} Share;

FUNCTION Share share_of(const Frontier* f, i32 vertex, i32 piece, i32 lanes, i64 slot) {
  const i32 row = row_of(vertex, f->rows);
  const i64 start = f->offsets[row] + (i64)piece * f->piece_length;
  const Share share = {vertex, vertex - row, lanes, start + (slot & (lanes - 1)),
                       min(start + f->piece_length, (i64)f->offsets[row + 1])};
  return share;
}

// Finds the edges that lane number `slot` of the whole queue visits. Returns false if the queue has
// no work for that lane.
FUNCTION bool find_share(const Frontier* f, i64 slot, Share* share) {
  const i64 short_slot = slot - (i64)f->tally.pieces * WARP_SIZE;
  if (short_slot >= (i64)f->tally.short_rows * FEW_LANES) return false;
  const bool is_piece = short_slot < 0;
  const i64 place = is_piece ? f->vertices + slot / WARP_SIZE * 2 : short_slot / FEW_LANES;
  const i32 piece = is_piece ? f->queue[place + 1] : 0;
  *share = share_of(f, f->queue[place], piece, is_piece ? WARP_SIZE : FEW_LANES, slot);
  return true;
}

#define FOR_EACH_EDGE(share, edge)                                       \
  Share share;                                                           \
  for (i64 slot_ = global_index(); find_share(&frontier, slot_, &share); \
       slot_ += group_count() * GROUP_SIZE)                              \
    for (i64 edge = share.first; edge < share.end; edge += share.stride)
