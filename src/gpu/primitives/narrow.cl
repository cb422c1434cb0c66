// Converts between the type Stored and the type Real, in which it is summed. The host defines both,
// and sets IS_FLOAT16 or IS_BFLOAT16 if they differ.

#if IS_BFLOAT16

typedef union {
  float value;
  u32 bits;
} Word;

FUNCTION Real widen(Stored x) {
  Word word;
  word.bits = (u32)x << 16;
  return word.value;
}

FUNCTION Stored narrow(Real x) {
  const Word word = {x};
  return (Stored)(x != x ? 0x7FC0 : (word.bits + 0x7FFF + (word.bits >> 16 & 1)) >> 16);
}

#elif IS_FLOAT16 && defined(__OPENCL_VERSION__)

FUNCTION Real widen(Stored x) { return vload_half(0, (const half*)&x); }

FUNCTION Stored narrow(Real x) {
  Stored bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}

#elif IS_FLOAT16

FUNCTION Real widen(Stored x) {
  Real value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(x));
  return value;
}

FUNCTION Stored narrow(Real x) {
  Stored bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

#else

#define widen(x) (x)
#define narrow(x) (x)

#endif

// These two take an array that has the type Stored if `is_narrow`, and otherwise the type Real.
FUNCTION Real load_number(GLOBAL const u8* array, i32 is_narrow, i64 place) {
  if (sizeof(Stored) < sizeof(Real) && is_narrow)
    return widen(((GLOBAL const Stored*)array)[place]);
  return ((GLOBAL const Real*)array)[place];
}

FUNCTION void store_number(GLOBAL u8* array, i32 is_narrow, i64 place, Real value) {
  if (sizeof(Stored) < sizeof(Real) && is_narrow) {
    ((GLOBAL Stored*)array)[place] = narrow(value);
  } else {
    ((GLOBAL Real*)array)[place] = value;
  }
}
