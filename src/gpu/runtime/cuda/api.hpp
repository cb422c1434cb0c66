// The parts of the CUDA driver and of NVRTC that Sparsum calls, declared here so that no toolkit
// is needed to build. tests/runtime/cuda_api_check.cpp holds both lists against NVIDIA's headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sparsum::gpu::cuda {

using Status = int;
using Handle = void*;
using Address = unsigned long long;

/// The counts of work-groups and of threads in three dimensions, and the bytes of dynamic memory.
using Dimensions = std::array<unsigned, 7>;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfig {
  Dimensions dimensions;
  Handle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct KernelNode {
  Handle function;
  Dimensions dimensions;
  void** parameters;
  std::array<void*, 3> unused{};
};

struct GraphEdge {
  unsigned char from_port;
  unsigned char to_port;
  unsigned char type;
  std::array<unsigned char, 5> unused{};
};

// X(the name in NVIDIA's header, the symbol that it stands for, parameters...)
#define SPARSUM_CUDA_FUNCTIONS(X)                                                             \
  X(cuInit, cuInit, unsigned)                                                                 \
  X(cuDriverGetVersion, cuDriverGetVersion, int*)                                             \
  X(cuGetErrorString, cuGetErrorString, Status, const char**)                                 \
  X(cuDeviceGetCount, cuDeviceGetCount, int*)                                                 \
  X(cuDeviceGet, cuDeviceGet, int*, int)                                                      \
  X(cuDeviceGetName, cuDeviceGetName, char*, int, int)                                        \
  X(cuDeviceGetAttribute, cuDeviceGetAttribute, int*, int, int)                               \
  X(cuDeviceTotalMem, cuDeviceTotalMem_v2, size_t*, int)                                      \
  X(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, Handle*, int)                         \
  X(cuCtxPushCurrent, cuCtxPushCurrent_v2, Handle)                                            \
  X(cuCtxPopCurrent, cuCtxPopCurrent_v2, Handle*)                                             \
  X(cuCtxSynchronize, cuCtxSynchronize, void)                                                 \
  X(cuPointerGetAttribute, cuPointerGetAttribute, void*, int, Address)                        \
  X(cuMemAlloc, cuMemAlloc_v2, Address*, size_t)                                              \
  X(cuMemFree, cuMemFree_v2, Address)                                                         \
  X(cuMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, Address, const void*, size_t, Handle)            \
  X(cuMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, void*, Address, size_t, Handle)                  \
  X(cuStreamGetCtx, cuStreamGetCtx, Handle, Handle*)                                          \
  X(cuStreamIsCapturing, cuStreamIsCapturing, Handle, int*)                                   \
  X(cuThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, int*)               \
  X(cuStreamSynchronize, cuStreamSynchronize, Handle)                                         \
  X(cuStreamWaitEvent, cuStreamWaitEvent, Handle, Handle, unsigned)                           \
  X(cuEventCreate, cuEventCreate, Handle*, unsigned)                                          \
  X(cuEventDestroy, cuEventDestroy_v2, Handle)                                                \
  X(cuEventRecord, cuEventRecord, Handle, Handle)                                             \
  X(cuEventQuery, cuEventQuery, Handle)                                                       \
  X(cuEventSynchronize, cuEventSynchronize, Handle)                                           \
  X(cuLinkCreate, cuLinkCreate_v2, unsigned, int*, void**, Handle*)                           \
  X(cuLinkAddData, cuLinkAddData_v2, Handle, int, void*, size_t, const char*, unsigned, int*, \
    void**)                                                                                   \
  X(cuLinkComplete, cuLinkComplete, Handle, void**, size_t*)                                  \
  X(cuLinkDestroy, cuLinkDestroy, Handle)                                                     \
  X(cuModuleLoadData, cuModuleLoadData, Handle*, const void*)                                 \
  X(cuModuleGetFunction, cuModuleGetFunction, Handle*, Handle, const char*)                   \
  X(cuLaunchKernel, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, unsigned, Handle, void**, void**)

// Drivers have these from CUDA 12 on.
#define SPARSUM_LATER_CUDA_FUNCTIONS(X) X(cuCtxGetId, cuCtxGetId, Handle, unsigned long long*)

// Drivers have all of these from CUDA 12.3 on.
#define SPARSUM_CUDA_GRAPH_FUNCTIONS(X)                                                            \
  X(cuLaunchKernelEx, cuLaunchKernelEx, Handle, Handle, void**, void**)                            \
  X(cuGraphCreate, cuGraphCreate, Handle*, unsigned)                                               \
  X(cuGraphDestroy, cuGraphDestroy, Handle)                                                        \
  X(cuGraphAddKernelNode, cuGraphAddKernelNode_v2, Handle*, Handle, Handle*, size_t, Handle)       \
  X(cuGraphAddDependencies, cuGraphAddDependencies_v2, Handle, Handle*, Handle*, Handle, size_t)   \
  X(cuGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long) \
  X(cuGraphLaunch, cuGraphLaunch, Handle, Handle)                                                  \
  X(cuGraphExecDestroy, cuGraphExecDestroy, Handle)                                                \
  X(cuStreamGetCaptureInfo, cuStreamGetCaptureInfo_v3, Handle, int*, uint64_t*, Handle*, Handle,   \
    Handle, size_t*)                                                                               \
  X(cuUserObjectCreate, cuUserObjectCreate, Handle*, void*, void (*)(void*), unsigned, unsigned)   \
  X(cuGraphRetainUserObject, cuGraphRetainUserObject, Handle, Handle, unsigned, unsigned)

#define SPARSUM_NVRTC_FUNCTIONS(X)                                                  \
  X(nvrtcVersion, nvrtcVersion, int*, int*)                                         \
  X(nvrtcGetNumSupportedArchs, nvrtcGetNumSupportedArchs, int*)                     \
  X(nvrtcGetSupportedArchs, nvrtcGetSupportedArchs, int*)                           \
  X(nvrtcCreateProgram, nvrtcCreateProgram, Handle*, const char*, const char*, int, \
    const char* const*, const char* const*)                                         \
  X(nvrtcDestroyProgram, nvrtcDestroyProgram, Handle*)                              \
  X(nvrtcCompileProgram, nvrtcCompileProgram, Handle, int, const char* const*)      \
  X(nvrtcGetProgramLogSize, nvrtcGetProgramLogSize, Handle, size_t*)                \
  X(nvrtcGetProgramLog, nvrtcGetProgramLog, Handle, char*)                          \
  X(nvrtcGetPTXSize, nvrtcGetPTXSize, Handle, size_t*)                              \
  X(nvrtcGetPTX, nvrtcGetPTX, Handle, char*)                                        \
  X(nvrtcGetCUBINSize, nvrtcGetCUBINSize, Handle, size_t*)                          \
  X(nvrtcGetCUBIN, nvrtcGetCUBIN, Handle, char*)

// X(our name, NVIDIA's, the value)
#define SPARSUM_CUDA_CONSTANTS(X)                                              \
  X(success, CUDA_SUCCESS, 0)                                                  \
  X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                \
  X(not_ready, CUDA_ERROR_NOT_READY, 600)                                      \
  X(event_without_timing, CU_EVENT_DISABLE_TIMING, 2)                          \
  X(implicit_capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                 \
  X(not_capturing, CU_STREAM_CAPTURE_STATUS_NONE, 0)                           \
  X(relaxed_capture, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                        \
  X(may_start_early, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6) \
  X(early_port, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 1)                     \
  X(early_edge, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, 1)                      \
  X(destroyed_unordered, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, 1)                 \
  X(moves_reference, CU_GRAPH_USER_OBJECT_MOVE, 1)                             \
  X(pointer_device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                    \
  X(jit_registers, CU_JIT_MAX_REGISTERS, 0)                                    \
  X(jit_log, CU_JIT_ERROR_LOG_BUFFER, 5)                                       \
  X(jit_log_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                      \
  X(jit_ptx, CU_JIT_INPUT_PTX, 1)                                              \
  X(shared_memory, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)         \
  X(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)             \
  X(l2_cache, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                           \
  X(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)        \
  X(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

#define SPARSUM_DECLARE_CONSTANT(name, theirs, value) constexpr int name = value;
SPARSUM_CUDA_CONSTANTS(SPARSUM_DECLARE_CONSTANT)
#undef SPARSUM_DECLARE_CONSTANT

#define SPARSUM_DECLARE_FUNCTION(name, symbol, ...) Status (*name)(__VA_ARGS__) = nullptr;
struct DriverApi {
  SPARSUM_CUDA_FUNCTIONS(SPARSUM_DECLARE_FUNCTION)
  SPARSUM_LATER_CUDA_FUNCTIONS(SPARSUM_DECLARE_FUNCTION)
  SPARSUM_CUDA_GRAPH_FUNCTIONS(SPARSUM_DECLARE_FUNCTION)
};

struct NvrtcApi {
  SPARSUM_NVRTC_FUNCTIONS(SPARSUM_DECLARE_FUNCTION)
};
#undef SPARSUM_DECLARE_FUNCTION

/// Fills one member of `api` from `library`.
#define SPARSUM_RESOLVE(name, symbol, ...) resolve(library, #symbol, api.name);

}  // namespace sparsum::gpu::cuda
