KERNEL convert(GLOBAL u8* to, i32 to_narrow, i64 to_down, i64 to_across, GLOBAL const u8* from,
               i32 from_narrow, i64 from_down, i64 from_across, i64 rows, i64 cols) {
  const i64 row = global_index() / cols;
  const i64 column = global_index() - row * cols;
  if (row >= rows) return;
  store_number(to, to_narrow, row * to_down + column * to_across,
               load_number(from, from_narrow, row * from_down + column * from_across));
}
