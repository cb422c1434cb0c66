// Atomics on `Bits`, which has 64 bits if the host defines IS_WIDE as 1, and otherwise 32.

#if IS_WIDE && defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define add_bits atom_add
#define lower_bits atom_min
#define swap_bits atom_cmpxchg
#else
#define add_bits atomic_add
#define lower_bits atomic_min
#define swap_bits atomic_cmpxchg
#endif

#if IS_WIDE
typedef u64 Bits;
#else
typedef u32 Bits;
#endif

// A read that may race with others, and that sees the atomics before the last barrier.
#define peek_bits(place) \
  (HAS_UNTORN_ACCESSES ? *(GLOBAL volatile Bits*)(place) : lower_bits(place, ~(Bits)0))
