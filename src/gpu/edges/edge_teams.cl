// How the kernels on edges share out their work. A *team* of 2^SHIFT lanes takes one head of one
// piece of a row, or one panel of that head's features. Each lane takes packs of PACK features.
//
// A row is cut at each multiple of `length` that lies at least `length` entries after its start.
// That needs no plan. Each piece of a row that is cut leaves its sums in a slot of `partials`, and
// a second kernel joins those in order.
//
// The host defines the type Offset, SHIFT, PACK, HAS_ORDER, and ALIGNED if packs can be loaded
// whole. The options are constants because a branch between two loads makes the second one wait.

#ifndef __OPENCL_VERSION__
#define INFINITY __int_as_float(0x7F800000)
#endif

// For numbers that are not negative. With two of 32 bits, this is one instruction.
#define wide_product(x, y) ((i64)((sizeof(x) == 4 ? (u64)(u32)(x) : (u64)(x)) * (u32)(y)))

typedef struct {
  i32 row;  // -1 if the team has no work.
  i32 head;
  i32 panel;
  i32 lane;
  i64 begin;
  i64 end;
  GLOBAL Real* partial;
  bool is_cut;
} Team;

FUNCTION i64 first_cut_after(i64 begin, i32 length) {
  return (begin + 2 * length - 1) & -(i64)length;
}

// The pieces that begin at a cut come first, since they are the longest. Cut c has the slot 2 c + 1
// for the piece after it. If it is its row's first, it has the slot 2 c for the piece before it,
// and `owners` gets the row. Otherwise `owners` gets -1.
FUNCTION Team find_team(EDGE_PARAMETERS) {
  const i64 index = (warp_index() * WARP_SIZE + lane_index()) >> SHIFT;
  const i64 piece = index / (heads * panels);
  const i32 part = (i32)(index - piece * (heads * panels));
  Team team = {-1, part / panels, part % panels, lane_index() & ((1 << SHIFT) - 1), 0,
               0,  partials,      false};
  if (piece < cuts) {
    const i64 cut = (piece + 1) * length;
    PARTITION_POINT(row, i32, r, 0, rows, offsets[r + 1] <= cut)
    const i64 first_cut = row < rows ? first_cut_after(offsets[row], length) : cut + 1;
    if (part == 0 && team.lane == 0) owners[piece] = cut == first_cut ? row : -1;
    if (cut < first_cut) return team;
    team.row = row;
    team.begin = cut;
    team.end = min(cut + length, (i64)offsets[row + 1]);
    team.partial += (2 * piece + 1) * slot_size;
    team.is_cut = true;
  } else if (piece - cuts < rows) {
    team.row = (i32)(piece - cuts);
    team.begin = offsets[team.row];
    team.end = min(first_cut_after(team.begin, length), (i64)offsets[team.row + 1]);
    team.is_cut = team.end < offsets[team.row + 1];
    if (team.is_cut) team.partial += 2 * (team.end / length - 1) * slot_size;
  }
  return team;
}

#define USE_TEAM                                                                                  \
  const Team team = find_team(offsets, columns, order, rows, heads, panels, cuts, length, owners, \
                              partials, slot_size)

#define TEAM_SIZE (1 << SHIFT)

// The place of an entry's number for this head, in an array with a row for each edge.
#define edge_place(entry) \
  ((HAS_ORDER ? wide_product(order[entry], heads) : (entry) * heads) + team.head)

// A join has a thread for each of `count` features of each cut. This declares `row` and `feature`,
// and returns unless the cut is its row's first.
#define USE_JOIN(count)                                      \
  const i64 cut = global_index() / (count);                  \
  const i32 feature = (i32)(global_index() - cut * (count)); \
  const i64 row = cut < cuts ? owners[cut] : -1;             \
  if (row < 0) return

#define FOR_EACH_PARTIAL(partial)                                                           \
  for (GLOBAL const Real *                                                                  \
           partial = partials + 2 * cut * slot_size,                                        \
          *last_ = partials + (2 * (((i64)offsets[row + 1] - 1) / length) - 1) * slot_size, \
          *head_ = partial;                                                                 \
       partial <= last_; partial += partial == head_ ? slot_size : 2 * (i64)slot_size)

// Adds up the `count` numbers from `first` on in each slot.
KERNEL join_sums(EDGE_PARAMETERS, i32 first, i32 count, GLOBAL u8* sums, i32 is_narrow) {
  USE_JOIN(count);
  Real sum = 0;
  FOR_EACH_PARTIAL(partial) sum += partial[first + feature];
  store_number(sums, is_narrow, row * count + feature, sum);
}

// Features of 16 bits stay in pairs until they are used. Otherwise the compiler splits each load at
// once, which waits for it and takes twice the registers.
#if (IS_FLOAT16 || IS_BFLOAT16) && PACK > 1
typedef u32 Unit;
#define item_of(pack, i) widen((Stored)((pack).unit[(i) / 2] >> (i) % 2 * 16))
#define unit_of(items, n) ((items)[2 * (n)] | (u32)(items)[2 * (n) + 1] << 16)
#else
typedef Stored Unit;
#define item_of(pack, i) widen((pack).unit[i])
#define unit_of(items, n) (items)[n]
#endif
#define UNITS ((i32)(PACK * sizeof(Stored) / sizeof(Unit)))

typedef struct __attribute__((aligned(PACK * sizeof(Stored)))) {
  Unit unit[UNITS];
} Pack;

typedef struct {
  Real item[PACK];
} Sums;

#define FOR_EACH_ITEM(i) \
  UNROLL                 \
  for (i32 i = 0; i < PACK; ++i)

#define FOR_EACH_UNIT(n) \
  UNROLL                 \
  for (i32 n = 0; n < UNITS; ++n)

FUNCTION Sums all_of(Real value) {
  Sums sums;
  FOR_EACH_ITEM(i) sums.item[i] = value;
  return sums;
}

FUNCTION Pack load_pack(GLOBAL const Stored* from) {
#if ALIGNED
  return *(GLOBAL const Pack*)from;
#else
  Pack pack;
  FOR_EACH_UNIT(n) pack.unit[n] = unit_of(from, n);
  return pack;
#endif
}

// Writes to a row of the result, or else to `partial` if the row is cut.
FUNCTION void deliver(const Team* team, GLOBAL Stored* result, GLOBAL Real* partial, Sums sums) {
  Stored items[PACK];
  FOR_EACH_ITEM(i) items[i] = narrow(sums.item[i]);
  if (team->is_cut) {
    FOR_EACH_ITEM(i) partial[i] = sums.item[i];
  } else if (ALIGNED) {
    Pack pack;
    FOR_EACH_UNIT(n) pack.unit[n] = unit_of(items, n);
    *(GLOBAL Pack*)result = pack;
  } else {
    FOR_EACH_ITEM(i) result[i] = items[i];
  }
}

// A term of `max` or `min`. It is rounded like the result, so that the two can be equal.
FUNCTION Real rounded_term(Real weight, Real x) { return widen(narrow(weight * x)); }

DEFINE_SHUFFLE(warp_broadcast_real, Real)
DEFINE_SHUFFLE(warp_broadcast_column, i32)
DEFINE_COLLECTIVES(longest, i32, max, 0)

// All lanes of a warp call this together. Each gets the sum over its team.
FUNCTION Real team_sum(TempStorage temp, Real value) {
  UNROLL_COLLECTIVES
  for (i32 distance = 1; distance < TEAM_SIZE; distance *= 2)
    value += warp_broadcast_real_xor(temp, value, distance);
  return value;
}
