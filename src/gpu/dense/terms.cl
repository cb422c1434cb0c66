// Adds a product to a sum. Real numbers, for which the host sets IS_REAL, take one instruction.
FUNCTION Value plus_product(Value sum, Value x, Value y) {
#if IS_REAL
  return fma(x, y, sum);
#else
  return add(sum, VALUE(times_)(x, y));
#endif
}
