// The sum of two small CSR matrices, with one launch for each of cuSPARSE's two steps. A row gets
// 2^`lane_bits` lanes, and each of its entries searches the other matrix's row. The place of an
// entry in the result is the number of lower columns in both rows, less those that they share.

typedef struct {
  GLOBAL const i32* columns;
  i32 start;
  i32 length;
  i32 base;
} Row;

FUNCTION Row row_of(GLOBAL const i32* offsets, GLOBAL const i32* columns, i32 base, i64 row,
                    i64 rows) {
  const i32 start = offsets[min(row, rows)] - base;
  const Row made = {columns + start, start, offsets[min(row + 1, rows)] - base - start, base};
  return made;
}

// Where entry `i` of one row stands in the other.
typedef struct {
  i32 column;
  i32 lower;  // The other row's entries with lower columns.
  bool is_shared;
  i32 shared_before;
} Match;

// All lanes of the warp call this together. `common` counts the row's shared columns so far.
FUNCTION Match match(TempStorage temp, Row own, i32 i, Row other, i32 lane_bits, i32* common) {
  const i32 column = i < own.length ? own.columns[i] - own.base : -1;
  PARTITION_POINT(lower, i32, p, 0, i < own.length ? other.length : 0,
                  other.columns[p] - other.base < column)
  const bool is_shared =
      i < own.length && lower < other.length && other.columns[lower] - other.base == column;
  const u32 subwarp = ~0u >> (WARP_SIZE - (1 << lane_bits))
                                 << (lane_index() >> lane_bits << lane_bits);
  const u32 votes = warp_ballot(temp, is_shared) & subwarp;
  const Match found = {column, lower, is_shared, *common + (i32)popcount(votes & lanes_before())};
  *common += popcount(votes);
  return found;
}

#define FOR_EACH_ENTRY(i, own)                                                                  \
  for (i32 i = lane_index() & ((1 << lane_bits) - 1); warp_ballot(temp, i < (own).length) != 0; \
       i += 1 << lane_bits)

FUNCTION bool is_faulty(Row row, i32 i, i32 cols) {
  if (i >= row.length) return false;
  return (u32)(row.columns[i] - row.base) >= (u32)cols ||
         (i > 0 && row.columns[i - 1] >= row.columns[i]);
}

// A longer row would keep its few lanes busy long after the rest of the device has finished.
#define MOST_ENTRIES_PER_LANE 256

// Finds the lengths of the result's rows, and adds them up in `tally[1]`. If a row of an operand is
// too long, or does not ascend within the matrix, the lengths mean nothing, and `tally[0]` is set.
WARP_KERNEL count_sum(i64 rows, i32 cols, i32 lane_bits, GLOBAL const i32* a_offsets,
                      GLOBAL const i32* a_columns, i32 a_base, GLOBAL const i32* b_offsets,
                      GLOBAL const i32* b_columns, i32 b_base, GLOBAL i32* lengths,
                      GLOBAL i32* tally) {
  USE_COLLECTIVES;
  const i64 row = (warp_index() * WARP_SIZE + lane_index()) >> lane_bits;
  const Row a = row_of(a_offsets, a_columns, a_base, row, rows);
  const Row b = row_of(b_offsets, b_columns, b_base, row, rows);
  const Row shorter = a.length < b.length ? a : b;
  Row longer = a.length < b.length ? b : a;
  i32 common = 0;
  bool has_fault = longer.length > MOST_ENTRIES_PER_LANE << lane_bits;
  if (has_fault) longer.length = 0;
  FOR_EACH_ENTRY (i, longer) {
    has_fault |= is_faulty(a, i, cols) | is_faulty(b, i, cols);
    match(temp, shorter, i, longer, lane_bits, &common);
  }
  if (has_fault) atomic_or(tally, 1);
  if (row >= rows || (lane_index() & ((1 << lane_bits) - 1)) != 0) return;
  const i32 length = a.length + b.length - common;
  lengths[row] = length;
  atomic_add(tally + 1, length);
}

// A factor of one is left out, since it would turn a complex infinity into NaN.
FUNCTION Value scaled(Value factor, Value value) {
  return VALUE(eq_)(factor, one()) ? value : multiply(factor, value);
}

WARP_KERNEL write_sum(i64 rows, i32 lane_bits, GLOBAL const i32* a_offsets,
                      GLOBAL const i32* a_columns, GLOBAL const Value* a_values, i32 a_base,
                      Value alpha, GLOBAL const i32* b_offsets, GLOBAL const i32* b_columns,
                      GLOBAL const Value* b_values, i32 b_base, Value beta,
                      GLOBAL const i32* offsets, GLOBAL i32* columns, GLOBAL Value* values,
                      i32 base) {
  USE_COLLECTIVES;
  const i64 row = (warp_index() * WARP_SIZE + lane_index()) >> lane_bits;
  const Row a = row_of(a_offsets, a_columns, a_base, row, rows);
  Row b = row_of(b_offsets, b_columns, b_base, row, rows);
  const i32 start = offsets[min(row, rows)] - base;
  // Even a pattern that has changed since it was counted must not write past its row.
  const i32 end = offsets[min(row + 1, rows)] - base;
  i32 common = 0;
  FOR_EACH_ENTRY (i, a) {
    const Match m = match(temp, a, i, b, lane_bits, &common);
    if (i >= a.length) continue;
    const Value left = scaled(alpha, a_values[a.start + i]);
    const i32 place = start + i + m.lower - m.shared_before;
    if (place >= end) continue;
    columns[place] = m.column + base;
    values[place] = m.is_shared ? add(left, scaled(beta, b_values[b.start + m.lower])) : left;
  }
  if (common == b.length) b.length = 0;
  common = 0;
  FOR_EACH_ENTRY (i, b) {
    const Match m = match(temp, b, i, a, lane_bits, &common);
    if (i >= b.length || m.is_shared) continue;
    const i32 place = start + i + m.lower - m.shared_before;
    if (place >= end) continue;
    columns[place] = m.column + base;
    values[place] = scaled(beta, b_values[b.start + i]);
  }
}
