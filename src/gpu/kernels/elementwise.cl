// Arithmetic and tests on each element. These kernels wait on memory, so the operation is an
// argument, and one program serves a type.

enum { ADD, MULTIPLY, DIVIDE };

// `to` may be one of the operands. An operand without an array is its factor.
KERNEL map(GLOBAL Value* to, i64 to_down, i64 to_across, i64 rows, i64 cols, i32 op,
           GLOBAL const Value* a, i64 a_down, i64 a_across, Value a_factor, i32 a_given,
           i32 a_scales, GLOBAL const Value* b, i64 b_down, i64 b_across, Value b_factor,
           i32 b_given, i32 b_scales) {
  if (global_index() >= rows * cols) return;
  const i64 row = rows == 1 ? 0 : global_index() / cols;
  const i64 col = global_index() - row * cols;
  Value x = a_factor;
  Value y = b_factor;
  if (a_given) x = a[row * a_down + col * a_across];
  if (b_given) y = b[row * b_down + col * b_across];
  if (a_scales) x = multiply(a_factor, x);
  if (b_scales) y = multiply(b_factor, y);
  to[row * to_down + col * to_across] = op == ADD        ? add(x, y)
                                        : op == MULTIPLY ? multiply(x, y)
                                                         : quotient(x, y);
}

KERNEL flag_unlike(GLOBAL i64* flags, GLOBAL const Value* x, i64 count, Value value) {
  if (global_index() < count) flags[global_index()] = !same(x[global_index()], value);
}

KERNEL flag_larger(GLOBAL i64* flags, GLOBAL const Value* x, i64 count, Magnitude size) {
  if (global_index() < count) flags[global_index()] = !(magnitude(x[global_index()]) <= size);
}
