// The dialect that kernels are written in: the C that CUDA and OpenCL share, and these names for
// the rest. The host defines GROUP_SIZE, and NVIDIA as 90 for sm_90 where PTX may be used.
//
// A KERNEL runs in groups of GROUP_SIZE threads, all of which reach each collective together.
// In a WARP_KERNEL each warp of 32 goes its own way, and there are no group collectives; without
// shuffles a group then holds one warp, so that its barrier is the warp's.
//
// A kernel's buffers are written `GLOBAL type* name`. None is `restrict`, since some kernels
// write one that they also read. Lines that begin "// @" tell a replay what may vary: see
// gpu/runtime/capture/signature.hpp.

// What the device can do beyond portable OpenCL. Kernels test these macros, not the vendor.
// Lanes exchange values without a barrier, so a work-group can hold several independent warps.
#define HAS_SHUFFLES (NVIDIA != 0)
// A warp may return while other warps of its work-group have barriers ahead.
#define MAY_RETURN_EARLY (NVIDIA != 0)
// Warps may meet at a barrier from different places in the code.
#define HAS_COUNTED_BARRIERS (NVIDIA != 0)
// A work-group may wait for one that started earlier.
#define GROUPS_MAY_WAIT (NVIDIA != 0)
// A plain load or store that races with others is never torn, though the load may be stale.
#define HAS_UNTORN_ACCESSES (NVIDIA != 0)
#define HAS_CACHE_HINTS (NVIDIA != 0)
#define HAS_ASYNC_COPIES (NVIDIA >= 80)

#define WARP_SIZE 32
#define GROUP_WARPS (GROUP_SIZE / WARP_SIZE)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)

typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;

#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef long i64;
typedef unsigned long u64;

#if NVIDIA
// A stated group size would make the compiler ignore the host's budget of registers.
#define KERNEL __kernel void
#define WARP_KERNEL __kernel void
#else
#ifdef REQUIRED_SUB_GROUP_SIZE  // Tests define it through their driver.
#define SUB_GROUPS __attribute__((intel_reqd_sub_group_size(REQUIRED_SUB_GROUP_SIZE)))
#else
#define SUB_GROUPS
#endif
#define KERNEL __kernel SUB_GROUPS __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define WARP_KERNEL __kernel SUB_GROUPS __attribute__((reqd_work_group_size(WARP_SIZE, 1, 1))) void
#endif
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local   // Qualifies a pointer to local memory.
#define SHARED __local  // Declares local memory, at the top of a kernel.
// A last parameter that brings `dynamic_memory`: local memory of a size set at the launch.
#define DYNAMIC_MEMORY __local uint4* dynamic_memory
#define PAIR(type, first, second) ((type)(first, second))

#define thread_index() ((i32)get_local_id(0))
#define group_index() ((i64)get_group_id(0))
#define group_count() ((i64)get_num_groups(0))
#define group_threads() ((i32)get_local_size(0))
#define group_sync() barrier(CLK_LOCAL_MEM_FENCE)
#define portable_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
// A barrier that also orders the work-group's accesses to global memory.
#define group_sync_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#else

typedef long long i64;
typedef unsigned long long u64;

#define KERNEL extern "C" __global__ void
#define WARP_KERNEL extern "C" __global__ void
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define DYNAMIC_MEMORY i32 /* takes the place of OpenCL's argument */
extern __shared__ uint4 dynamic_memory[];
#define PAIR(type, first, second) (type{(first), (second)})

#define thread_index() ((i32)threadIdx.x)
#define group_index() ((i64)blockIdx.x)
#define group_count() ((i64)gridDim.x)
#define group_threads() ((i32)blockDim.x)
#define group_sync() __syncthreads()
#define portable_fence() __threadfence()
#define group_sync_global() __syncthreads()

#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_xchg atomicExch
#define atomic_cmpxchg atomicCAS
#define mul_hi __umulhi
#define popcount __popc
#define clz __clz

#endif

#define global_index() (group_index() * GROUP_SIZE + thread_index())
#define lane_index() (thread_index() & (WARP_SIZE - 1))
#define warp_in_group() (thread_index() / WARP_SIZE)
#define warp_index() (group_index() * (group_threads() / WARP_SIZE) + warp_in_group())

// Sets `result` to the first `i` in [low, high) for which `condition` is false, or to `high`.
// The condition is true before that place and false after it.
#define PARTITION_POINT(result, type, i, low, high, condition) \
  type result = (low);                                         \
  for (type top_ = (high); result < top_;) {                   \
    const type i = result + (top_ - result) / 2;               \
    if (condition) {                                           \
      result = i + 1;                                          \
    } else {                                                   \
      top_ = i;                                                \
    }                                                          \
  }

#if NVIDIA
// The number of the compute unit that runs this work-group.
FUNCTION i32 unit_index() {
  i32 unit;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
  return unit;
}
#endif
