// The last step of a product: see `Scaling` in backend/scaling.hpp.

enum { IGNORED, ADDED, SCALED };

FUNCTION void store_scaled(GLOBAL Value* result, Value sum, Value alpha, Value beta, i32 scales,
                           i32 old) {
  if (scales) sum = VALUE(times_)(alpha, sum);
  if (old != IGNORED) sum = add(sum, old == SCALED ? VALUE(times_)(beta, *result) : *result);
  *result = sum;
}
