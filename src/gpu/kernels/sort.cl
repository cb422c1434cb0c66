// One pass of a stable radix sort on a byte of 32-bit keys: count each tile's digits, scan the
// counts (scan.cl), and scatter. A tile is put in order in local memory first, so that its writes
// come in runs. The host defines ITEMS, and the integer type Position, which is also the payload.

#define TILE (GROUP_SIZE * ITEMS)
#define DIGITS 256
#define THREAD_DIGITS (DIGITS / GROUP_SIZE)

FUNCTION u32 digit_of(u32 key, i32 shift) { return (key >> shift) & (DIGITS - 1); }

// The counts are stored by digit, then by tile: the order in which the keys will lie.
KERNEL count_digits(GLOBAL const u32* keys, i64 count, i32 shift, i64 tiles,
                    GLOBAL Position* counts) {
  SHARED i32 histogram[DIGITS];
  for (i32 d = thread_index(); d < DIGITS; d += GROUP_SIZE) histogram[d] = 0;
  u32 mine[ITEMS];
  const i64 first = group_index() * TILE + thread_index();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    mine[k] = first + k * GROUP_SIZE < count ? keys[first + k * GROUP_SIZE] : 0;
  }
  group_sync();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    if (first + k * GROUP_SIZE < count) atomic_add(histogram + digit_of(mine[k], shift), 1);
  }
  group_sync();
  for (i32 d = thread_index(); d < DIGITS; d += GROUP_SIZE) {
    counts[d * tiles + group_index()] = histogram[d];
  }
}

// With `numbers`, the payloads are not read: each is its key's position.
KERNEL scatter_digits(GLOBAL const u32* keys, GLOBAL const Position* payloads, i32 numbers,
                      i64 count, i32 shift, i64 tiles, GLOBAL const Position* starts,
                      GLOBAL u32* sorted_keys, GLOBAL Position* sorted_payloads) {
  USE_COLLECTIVES;
  SHARED i32 team_counts[GROUP_TEAMS][DIGITS];
  SHARED Position moves[DIGITS];  // From a digit's place in the ordered tile to that in the result.
  SHARED Position tile[TILE];
  const i64 first = group_index() * TILE;
  const i32 length = (i32)min(count - first, (i64)TILE);
  LOCAL i32* const counts = team_counts[team_in_group()];
  for (i32 d = lane_index(); d < DIGITS; d += TEAM_SIZE) counts[d] = 0;

  // Each team takes a stretch of the tile. Keys past the end get the last digit, and so rank last.
  const i32 own = team_in_group() * TEAM_SIZE * ITEMS + lane_index();
  u32 key[ITEMS];
  i32 rank[ITEMS];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    key[k] = own + k * TEAM_SIZE < length ? keys[first + own + k * TEAM_SIZE] : ~0u;
  }
  team_sync();
  UNROLL_COLLECTIVES
  for (i32 k = 0; k < ITEMS; ++k) rank[k] = team_rank(mail, counts, digit_of(key[k], shift));
  group_sync();

  const i32 first_digit = thread_index() * THREAD_DIGITS;
  i32 start = 0;
  for (i32 d = first_digit; d < first_digit + THREAD_DIGITS; ++d) {
    for (i32 team = 0; team < GROUP_TEAMS; ++team) start += team_counts[team][d];
  }
  i32 total;
  start = group_scan_count(mail, start, false, &total);
  for (i32 d = first_digit; d < first_digit + THREAD_DIGITS; ++d) {
    moves[d] = starts[d * tiles + group_index()] - start;
    for (i32 team = 0; team < GROUP_TEAMS; ++team) {
      const i32 in_team = team_counts[team][d];
      team_counts[team][d] = start;
      start += in_team;
    }
  }
  group_sync();

  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    rank[k] += counts[digit_of(key[k], shift)];
    tile[rank[k]] = (Position)key[k];
  }
  group_sync();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    key[k] = (u32)tile[i];
    if (i < length) sorted_keys[moves[digit_of(key[k], shift)] + i] = key[k];
  }
  group_sync();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i64 position = first + own + k * TEAM_SIZE;
    if (position < count) tile[rank[k]] = numbers ? (Position)position : payloads[position];
  }
  group_sync();
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const i32 i = k * GROUP_SIZE + thread_index();
    if (i < length) sorted_payloads[moves[digit_of(key[k], shift)] + i] = tile[i];
  }
}
