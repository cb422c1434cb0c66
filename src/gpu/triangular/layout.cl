// Lays a triangle out in the order of its sweep. The host defines the type Offset.

DEFINE_COLLECTIVES(sum, i64, PLUS, 0)
DEFINE_COLLECTIVES(most, i64, max, 0)

// The fields of a `Survey` in levels.cpp. The maxima come first, and then the sums.
enum { DEEPEST, LONGEST_WHOLE, LONGEST, LONGEST_OTHER, CONFLICTS, ENTRIES, OTHER_ENTRIES, FIELDS };

// Each work-group writes a `Survey` of its rows. `lanes` threads share a row. An entry of the other
// triangle is a conflict unless its column has a higher level than its row.
KERNEL survey(GLOBAL const Offset* offsets, GLOBAL const i32* columns, GLOBAL const i32* levels,
              i64 rows, i32 lanes, GLOBAL const i64* begins, GLOBAL const i64* ends, i32 has_other,
              GLOBAL const i64* other_begins, GLOBAL const i64* other_ends, GLOBAL i64* surveys) {
  USE_COLLECTIVES;
  i64 found[FIELDS] = {0};
  const i32 lane = thread_index() % lanes;
  for (i64 row = global_index() / lanes; row < rows; row += group_count() * (GROUP_SIZE / lanes)) {
    const i64 first = has_other ? other_begins[row] : 0;
    const i64 last = has_other ? other_ends[row] : 0;
    const i32 level = levels[row];
    UNROLL_BY(4)
    for (i64 p = first + lane; p < last; p += lanes)
      found[CONFLICTS] |= levels[columns[p]] <= level;
    if (lane > 0) continue;
    found[DEEPEST] = max(found[DEEPEST], (i64)level);
    found[LONGEST_WHOLE] = max(found[LONGEST_WHOLE], (i64)(offsets[row + 1] - offsets[row]));
    found[LONGEST] = max(found[LONGEST], ends[row] - begins[row]);
    found[LONGEST_OTHER] = max(found[LONGEST_OTHER], last - first);
    found[ENTRIES] += ends[row] - begins[row];
    found[OTHER_ENTRIES] += last - first;
  }
  i64 total;
  UNROLL_COLLECTIVES
  for (i32 field = 0; field < ENTRIES; ++field) {
    group_scan_most(temp, found[field], false, &total);
    if (thread_index() == 0) surveys[group_index() * FIELDS + field] = total;
  }
  UNROLL_COLLECTIVES
  for (i32 field = ENTRIES; field < FIELDS; ++field) {
    group_scan_sum(temp, found[field], false, &total);
    if (thread_index() == 0) surveys[group_index() * FIELDS + field] = total;
  }
}

// Puts the sorted rows into slots, with `gap` empty slots between two levels. An empty slot has the
// row -1 and no entries.
KERNEL place_rows(GLOBAL const i32* sorted_rows, GLOBAL const i32* sorted_levels, i64 rows,
                  i32 is_reversed, i32 deepest, i32 gap, GLOBAL const i64* begins,
                  GLOBAL const i64* ends, GLOBAL i32* slot_rows, GLOBAL Offset* slot_begins,
                  GLOBAL Offset* slot_ends, GLOBAL Offset* lengths) {
  const i64 step = global_index();
  if (step >= rows) return;
  const i64 own = is_reversed ? rows - 1 - step : step;
  const i32 level = sorted_levels[own];
  const i32 row = sorted_rows[own];
  const i64 slot = step + (i64)gap * (is_reversed ? deepest - level : level);
  slot_rows[slot] = row;
  slot_begins[slot] = (Offset)begins[row];
  slot_ends[slot] = (Offset)ends[row];
  lengths[slot] = (Offset)(ends[row] - begins[row]);
  if (step == rows - 1 || sorted_levels[is_reversed ? own - 1 : own + 1] == level) return;
  for (i64 empty = slot + 1; empty <= slot + gap; ++empty) {
    slot_rows[empty] = -1;
    slot_begins[empty] = slot_ends[empty] = lengths[empty] = 0;
  }
}

// Copies each slot's columns, and notes where they come from. `lanes` threads share a slot.
KERNEL copy_columns(GLOBAL const i32* columns, GLOBAL const Offset* slot_begins,
                    GLOBAL const Offset* copy_offsets, i64 slots, i32 lanes, GLOBAL i32* copy,
                    GLOBAL Offset* sources) {
  const i64 slot = global_index() / lanes;
  if (slot >= slots) return;
  const i64 shift = (i64)slot_begins[slot] - copy_offsets[slot];
  const i64 end = copy_offsets[slot + 1];
  UNROLL_BY(4)
  for (i64 p = (i64)copy_offsets[slot] + thread_index() % lanes; p < end; p += lanes) {
    sources[p] = (Offset)(p + shift);
    copy[p] = columns[p + shift];
  }
}
