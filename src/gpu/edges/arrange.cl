// An `Arrangement`: see sparsum/detail/edges.hpp. It takes four launches, where a radix sort would
// take dozens. The host defines the type Index, TILE and LONGEST_LINE.
//
// A *line* is a row or a column, and the rows are numbered first. Each edge has two *ends*, one in
// its row and one in its column. The ends reach their lines in any order. Each end then finds its
// place by counting the smaller ends of its line.

typedef struct {
  i32 line;  // -1 if the edge is dropped or out of range.
  i32 edge;
  bool is_in_column;
  bool is_out_of_range;
  u64 key;  // The other end's index, and then the edge.
} End;

FUNCTION End find_end(GLOBAL const Index* indices, i32 given, i32 edges, i32 drops_loops, i32 rows,
                      i32 cols) {
  End end = {-1, 0, global_index() >= edges, false, 0};
  end.edge = (i32)global_index() - (end.is_in_column ? edges : 0);
  if (end.edge >= edges) return end;
  const bool is_given = end.edge < given;
  const i64 row = is_given ? indices[end.edge] : end.edge - given;
  const i64 column = is_given ? indices[given + end.edge] : row;
  end.is_out_of_range = row < 0 || row >= rows || column < 0 || column >= cols;
  if (end.is_out_of_range || (is_given && drops_loops && row == column)) return end;
  end.line = (i32)(end.is_in_column ? rows + column : row);
  end.key = (u64)(end.is_in_column ? row : column) << 32 | (u32)end.edge;
  return end;
}

#define USE_END const End end = find_end(indices, given, edges, drops_loops, rows, cols)

// The counts and `declined` start at zero.
KERNEL count_ends(END_PARAMETERS, GLOBAL i32* counts, GLOBAL i32* arrivals, GLOBAL i32* declined) {
  USE_END;
  const i32 arrival = end.line < 0 ? 0 : atomic_add(counts + end.line, 1);
  if (end.line >= 0) arrivals[global_index()] = arrival;
  if (end.is_out_of_range || arrival == LONGEST_LINE) atomic_or(declined, 1);
}

// The lines are so few that each work-group adds up all counts before its tile.
KERNEL start_lines(GLOBAL const i32* counts, i32 lines, GLOBAL i32* starts) {
  USE_COLLECTIVES;
  const i32 first = (i32)group_index() * TILE;
  i32 earlier = 0;
  UNROLL_BY(16)
  for (i32 line = thread_index(); line < first; line += GROUP_SIZE) earlier += counts[line];
  i32 start;
  group_scan_count(temp, earlier, false, &start);
  UNROLL_BY(1)
  for (i32 done = 0; done < TILE; done += GROUP_SIZE) {
    const i32 line = first + done + thread_index();
    i32 total;
    const i32 before = group_scan_count(temp, line < lines ? counts[line] : 0, false, &total);
    if (line <= lines) starts[line] = start + before;
    start += total;
  }
}

KERNEL gather_ends(END_PARAMETERS, GLOBAL const i32* starts, GLOBAL const i32* arrivals,
                   GLOBAL u64* keys, GLOBAL i32* table) {
  USE_END;
  if (end.line >= 0) keys[starts[end.line] + arrivals[global_index()]] = end.key;
  const i64 line = global_index();
  if (line <= rows) table[line] = starts[line];
  if (line <= cols) table[rows + 1 + 2 * edges + line] = starts[rows + line] - starts[rows];
}

KERNEL place_ends(END_PARAMETERS, GLOBAL const i32* starts, GLOBAL const u64* keys,
                  GLOBAL const i32* declined, GLOBAL i32* table) {
  USE_END;
  if (end.edge >= edges || *declined) return;
  const i32 entries = starts[rows];
  GLOBAL i32* const others = table + rows + 1 + (end.is_in_column ? 2 * edges + cols + 1 : 0);
  GLOBAL i32* const order = others + edges;
  if (end.edge >= entries) others[end.edge] = order[end.edge] = 0;
  if (end.line < 0) return;
  i32 place = starts[end.line] - (end.is_in_column ? entries : 0);
  for (i32 n = starts[end.line]; n < starts[end.line + 1]; ++n) place += keys[n] < end.key;
  others[place] = (i32)(end.key >> 32);
  order[place] = end.edge;
}
