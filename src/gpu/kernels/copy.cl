// Conversion between strided arrays, by the rules of `cast` in core/dtype.hpp.
// The host defines the types To and From, and the kind of each.

#define BOOLEAN 0
#define INTEGER 1
#define REAL 2
#define COMPLEX 3

#if FROM_KIND == COMPLEX
#define REAL_PART(a) (a).x
#define IMAGINARY_PART(a) (a).y
#else
#define REAL_PART(a) (a)
#define IMAGINARY_PART(a) 0
#endif

FUNCTION To convert(From a, i32 conjugates) {
#if TO_KIND == BOOLEAN
  return REAL_PART(a) != 0 || IMAGINARY_PART(a) != 0;
#elif TO_KIND == COMPLEX
  To result;
  result.x = REAL_PART(a);
  result.y = conjugates ? -IMAGINARY_PART(a) : IMAGINARY_PART(a);
  return result;
#elif TO_KIND == INTEGER && FROM_KIND >= REAL
  const To highest = TO_HIGHEST;
  const To lowest = ~highest;
  if (REAL_PART(a) != REAL_PART(a)) return 0;
  return REAL_PART(a) <= lowest ? lowest : REAL_PART(a) >= highest ? highest : (To)REAL_PART(a);
#else
  return (To)REAL_PART(a);
#endif
}

KERNEL copy(GLOBAL To* to, i64 to_down, i64 to_across, GLOBAL const From* from, i64 from_down,
            i64 from_across, i64 rows, i64 cols, i32 conjugates) {
  if (global_index() >= rows * cols) return;
  const i64 row = cols == 1 ? global_index() : global_index() / cols;
  const i64 col = global_index() - row * cols;
  to[row * to_down + col * to_across] =
      convert(from[row * from_down + col * from_across], conjugates);
}
