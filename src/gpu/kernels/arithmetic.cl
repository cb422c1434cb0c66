// Division and magnitudes, by the rules of algebra/elementwise.hpp. The host defines the type Real,
// and IS_INTEGER (which covers bool), IS_COMPLEX and, for integers, HIGHEST.

#if IS_INTEGER

typedef u64 Magnitude;

FUNCTION Magnitude magnitude(Value a) {
  const i64 x = a;
  return x < 0 ? 0 - (u64)x : (u64)x;
}

FUNCTION bool same(Value a, Value b) { return a == b; }

FUNCTION Value quotient(Value a, Value b) {
  const i64 x = a;
  const i64 y = b;
  const i64 highest = HIGHEST;
  if (y == 0 && x != 0) return (Value)(x > 0 ? highest : ~highest);
  return y == 0 || y == -1 ? multiply(a, b) : (Value)(x / y);
}

#elif IS_COMPLEX

typedef Real Magnitude;

FUNCTION Real real_part(Value a) { return a.x; }
FUNCTION Real magnitude(Value a) { return hypot(a.x, a.y); }
FUNCTION Value scaled(Value a, Real factor) { return PAIR(Value, a.x * factor, a.y * factor); }
FUNCTION bool is_nan(Value a) { return a.x != a.x || a.y != a.y; }

FUNCTION bool same(Value a, Value b) {
  return (a.x == b.x && a.y == b.y) || (is_nan(a) && is_nan(b));
}

FUNCTION Value quotient(Value a, Value b) {
  if (b.x == 0 && b.y == 0) return PAIR(Value, a.x / fabs(b.x), a.y / fabs(b.x));
  if (fabs(b.x) < fabs(b.y)) {
    a = PAIR(Value, a.y, -a.x);
    b = PAIR(Value, b.y, -b.x);
  }
  const Real ratio = b.y / b.x;
  const Real divisor = b.x + b.y * ratio;
  return PAIR(Value, (a.x + a.y * ratio) / divisor, (a.y - a.x * ratio) / divisor);
}

#else

typedef Real Magnitude;

FUNCTION Real real_part(Value a) { return a; }
FUNCTION Real magnitude(Value a) { return fabs(a); }
FUNCTION Value scaled(Value a, Real factor) { return a * factor; }
FUNCTION bool same(Value a, Value b) { return a == b || (a != a && b != b); }
FUNCTION Value quotient(Value a, Value b) { return a / b; }

#endif
