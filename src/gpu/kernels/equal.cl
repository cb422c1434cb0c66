// The host defines the integer types Left and Right.

KERNEL compare(GLOBAL const Left* left, GLOBAL const Right* right, i64 count, GLOBAL i32* differs) {
  const i64 i = global_index();
  if (i < count && left[i] != right[i]) atomic_or(differs, 1);
}
