// Loads with cache hints, and asynchronous copies, which plain C cannot express.

// DEFINE_STREAMED_LOAD(name, type) defines `type name(address)`: a load of something that is read
// once, and so should push nothing else out of the caches.

#if HAS_CACHE_HINTS

#define DEFINE_STREAMED_LOAD(name, type)                                                     \
  FUNCTION type name(GLOBAL const type* address) {                                           \
    union {                                                                                  \
      type value;                                                                            \
      u16 half_word;                                                                         \
      u32 word;                                                                              \
      u64 long_word;                                                                         \
    } bits;                                                                                  \
    if (sizeof(type) == 2) {                                                                 \
      asm volatile("ld.global.cs.b16 %0, [%1];" : "=h"(bits.half_word) : "l"((u64)address)); \
    } else if (sizeof(type) == 4) {                                                          \
      asm volatile("ld.global.cs.b32 %0, [%1];" : "=r"(bits.word) : "l"((u64)address));      \
    } else if (sizeof(type) == 8) {                                                          \
      asm volatile("ld.global.cs.b64 %0, [%1];" : "=l"(bits.long_word) : "l"((u64)address)); \
    } else {                                                                                 \
      bits.value = *address;                                                                 \
    }                                                                                        \
    return bits.value;                                                                       \
  }

#else

#define DEFINE_STREAMED_LOAD(name, type) \
  FUNCTION type name(GLOBAL const type* address) { return *address; }

#endif

// Starts copying 4, 8 or 16 bytes to local memory. They are there for the whole group after
// `finish_copies`. A loop of these keeps all its loads in flight, and needs no registers for them.
#if HAS_ASYNC_COPIES

#ifdef __OPENCL_VERSION__
#define LOCAL_ADDRESS(pointer) ((u32)(u64)(pointer))
#else
#define LOCAL_ADDRESS(pointer) ((u32)__cvta_generic_to_shared(pointer))
#endif

#define start_copy(to, from)                                                           \
  if (sizeof(*(to)) < 4) {                                                             \
    *(to) = *(from);                                                                   \
  } else {                                                                             \
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(LOCAL_ADDRESS(to)), \
                 "l"((u64)(from)), "n"(sizeof(*(to)) < 4 ? 4 : (i32)sizeof(*(to)))     \
                 : "memory");                                                          \
  }

FUNCTION void finish_copies() {
  asm volatile("cp.async.wait_all;" ::: "memory");
  group_sync();
}

#else

#define start_copy(to, from) *(to) = *(from)
FUNCTION void finish_copies() { group_sync(); }

#endif

#if NVIDIA
#define device_fence() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#else
#define device_fence() portable_fence()
#endif

// Counts one of the `expected` arrivals at a counter that starts at zero. Returns true for the last
// arrival, and sets the counter back. After that call, a thread sees what all others stored before
// they arrived, and so does its work-group after a barrier. The device must have fences: see
// `Traits`.
FUNCTION bool arrives_last(GLOBAL u32* counter, u32 expected) {
  device_fence();
  if (atomic_add(counter, 1u) + 1 < expected) return false;
  device_fence();
  *counter = 0;
  return true;
}
