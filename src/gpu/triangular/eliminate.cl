// One row of ILU(0). The row is updated by one earlier row after another. `pivots` has the position
// of each row's diagonal entry. The host defines the type Real, its precision BITS, and STEPS,
// which divides LANES.

#define TASK_ARGUMENTS offsets, columns, pivots, values, work, factors, replaced
#define SEARCHES (GROUPS_MAY_WAIT ? 4 : 1)

// Publishes entry q of a row, and replaces a pivot that has cancelled.
FUNCTION void finish_entry(i64 q, Value value, i64 begin, i64 pivot, i64 end, TASK_PARAMETERS) {
  if (q == pivot && VALUE(abs_)(value) <= VALUE(abs_)(values[q]) / (Real)((i64)1 << (BITS - 1))) {
    Real size = 0;
    for (i64 p = begin; p < end; ++p) size += VALUE(abs_)(values[p]);
    value = empty_sum();
    *(Real*)&value = size > 0 ? size : 1;  // A complex number begins with its real part.
    atomic_add(replaced, 1);
  }
  publish(factors + q, value);
}

// A row of any length is updated in `work`. The lanes share the shorter of the two rows that meet,
// and search the longer one for several keys at once.
FUNCTION void eliminate_in_memory(i64 begin, i64 pivot, i64 end, i32 lane, TASK_PARAMETERS) {
  for (i64 q = begin + lane; q < end; q += LANES) work[q] = values[q];
  rows_sync();
  for (i64 p = begin; any_row(p < pivot); ++p) {
    if (p < pivot) {
      const i64 other_pivot = pivots[columns[p]];
      const i64 other_end = offsets[columns[p] + 1];
      const Value multiplier = VALUE(div_)(work[p], awaited(factors + other_pivot));
      if (lane == 0) publish(factors + p, multiplier);
      const bool walks_own = end - p < other_end - other_pivot;
      const i64 last = walks_own ? end : other_end;
      const i64 start = walks_own ? other_pivot : p;
      const i32 length = (i32)(walks_own ? other_end - other_pivot : end - p);
      for (i64 n = (walks_own ? p : other_pivot) + 1 + lane; n < last; n += SEARCHES * LANES) {
        i32 keys[SEARCHES];
        i32 found[SEARCHES];
        UNROLL
        for (i32 k = 0; k < SEARCHES; ++k) {
          keys[k] = n + k * LANES < last ? columns[n + k * LANES] : -1;
          found[k] = 0;
        }
        for (i32 span = length; span > 1; span -= span / 2) {
          UNROLL
          for (i32 k = 0; k < SEARCHES; ++k) {
            if (columns[start + found[k] + span / 2] <= keys[k]) found[k] += span / 2;
          }
        }
        Value old[SEARCHES];
        Value above[SEARCHES];
        UNROLL
        for (i32 k = 0; k < SEARCHES; ++k) {
          if (columns[start + found[k]] != keys[k]) found[k] = -1;
          if (found[k] < 0) continue;
          old[k] = work[walks_own ? n + k * LANES : start + found[k]];
          above[k] = peek(factors + (walks_own ? start + found[k] : n + k * LANES));
        }
        UNROLL
        for (i32 k = 0; k < SEARCHES; ++k) {
          if (found[k] < 0) continue;
          while (peeks_again(&above[k], factors + (walks_own ? start + found[k] : n + k * LANES))) {
          }
          work[walks_own ? n + k * LANES : start + found[k]] =
              VALUE(minus_)(old[k], multiply(multiplier, above[k]));
        }
      }
    }
    rows_sync();
  }
  for (i64 q = pivot + lane; q < end; q += LANES)
    finish_entry(q, work[q], begin, pivot, end, TASK_ARGUMENTS);
}

#if GROUPS_MAY_WAIT

DEFINE_SHUFFLE(offset_of_lane, Offset)

// Finds each key in each of STEPS earlier rows, from their pivots on. A key that is absent gets the
// place -1. The searches advance together, so that their loads overlap.
FUNCTION void find_places(Offset places[STEPS][ITEMS], const Offset* firsts, i32* spans,
                          const i32* keys, i32 first_item, GLOBAL const i32* columns) {
  i32 longest = 1;
  UNROLL
  for (i32 s = 0; s < STEPS; ++s) {
    longest = max(longest, spans[s]);
    UNROLL
    for (i32 k = first_item; k < ITEMS; ++k) places[s][k] = firsts[s];
  }
  for (; longest > 1; longest -= longest / 2) {
    UNROLL
    for (i32 s = 0; s < STEPS; ++s) {
      const i32 jump = spans[s] / 2;
      spans[s] -= jump;
      UNROLL
      for (i32 k = first_item; k < ITEMS; ++k) {
        if (columns[places[s][k] + jump] <= keys[k]) places[s][k] += jump;
      }
    }
  }
  UNROLL
  for (i32 s = 0; s < STEPS; ++s) {
    UNROLL
    for (i32 k = first_item; k < ITEMS; ++k) {
      if (places[s][k] == firsts[s] || columns[places[s][k]] != keys[k]) places[s][k] = -1;
    }
  }
}

// A short row stays in registers, ITEMS entries to a lane. The lanes find all that they need of
// STEPS earlier rows, and only then wait for those rows. Each step is taken as soon as its row has
// come, so little remains to do after the last wait.
FUNCTION void eliminate_in_registers(Offset begin, Offset pivot, Offset end, i32 lane,
                                     TASK_PARAMETERS) {
  i32 keys[ITEMS];
  Value sums[ITEMS];
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    const bool exists = k * LANES + lane < end - begin;
    keys[k] = exists ? columns[begin + k * LANES + lane] : -1;
    sums[k] = exists ? values[begin + k * LANES + lane] : empty_sum();
  }
  UNROLL
  for (i32 item = 0; item < ITEMS; ++item) {
    const i32 steps = min((i32)(pivot - begin) - item * LANES, LANES);
    const Offset own_first = lane < steps ? pivots[keys[item]] : 0;
    const Offset own_span = lane < steps ? offsets[keys[item] + 1] - own_first : 1;
    for (i32 done = 0; any_row(done < steps); done += STEPS) {
      const i32 first_lane = lane_index() - lane + done;
      Offset firsts[STEPS];
      i32 spans[STEPS];
      Offset places[STEPS][ITEMS];
      Value above[STEPS][ITEMS];
      const bool divides = done <= lane && lane < min(done + STEPS, steps);
      Value divisor = divides ? peek(factors + own_first) : one();
      UNROLL
      for (i32 s = 0; s < STEPS; ++s) {
        firsts[s] = offset_of_lane(0, own_first, first_lane + s);
        spans[s] = (i32)offset_of_lane(0, own_span, first_lane + s);
      }
      find_places(places, firsts, spans, keys, item, columns);
      UNROLL
      for (i32 s = 0; s < STEPS; ++s) {
        UNROLL
        for (i32 k = item; k < ITEMS; ++k)
          above[s][k] = places[s][k] >= 0 ? peek(factors + places[s][k]) : empty_sum();
      }
      u32 polls = 0;
      for (i32 next = 0;;) {
        UNROLL
        for (i32 s = 0; s < STEPS; ++s) {
          if (next != s) continue;
          bool waits = lane == done + s && is_pending(divisor);
          UNROLL
          for (i32 k = item; k < ITEMS; ++k) waits |= is_pending(above[s][k]);
          if (any_row(waits)) continue;
          const Value multiplier = VALUE(div_)(value_of_lane(0, sums[item], first_lane + s),
                                               value_of_lane(0, divisor, first_lane + s));
          if (lane == done + s && divides) sums[item] = multiplier;
          UNROLL
          for (i32 k = item; k < ITEMS; ++k) {
            if (places[s][k] >= 0)
              sums[k] = VALUE(minus_)(sums[k], multiply(multiplier, above[s][k]));
          }
          next = any_row(done + s + 1 < steps) ? s + 1 : STEPS;
          polls = 0;
        }
        if (next == STEPS) break;
        pause(&polls);
        peeks_again(&divisor, factors + own_first);
        UNROLL
        for (i32 s = 0; s < STEPS; ++s) {
          UNROLL
          for (i32 k = item; k < ITEMS; ++k) peeks_again(&above[s][k], factors + places[s][k]);
        }
      }
    }
  }
  UNROLL
  for (i32 k = 0; k < ITEMS; ++k) {
    if (keys[k] >= 0)
      finish_entry(begin + k * LANES + lane, sums[k], begin, pivot, end, TASK_ARGUMENTS);
  }
}

#endif

FUNCTION void run_row(i32 row, i64 slot, Offset begin, Offset pivot, i32 lane, i64 column,
                      i64 width, TASK_PARAMETERS) {
  const Offset end = row >= 0 ? offsets[row + 1] : 0;
#if GROUPS_MAY_WAIT
  if (!any_row(end - begin > ITEMS * LANES)) {
    eliminate_in_registers(begin, pivot, end, lane, TASK_ARGUMENTS);
    return;
  }
#endif
  eliminate_in_memory(begin, pivot, end, lane, TASK_ARGUMENTS);
}
