// The parts of OpenCL 1.2 that Sparsum calls, through the system's loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <string>
#include <type_traits>

namespace sparsum::gpu::opencl {

#define SPARSUM_OPENCL_FUNCTIONS(X) \
  X(clGetPlatformIDs)               \
  X(clGetPlatformInfo)              \
  X(clGetDeviceIDs)                 \
  X(clGetDeviceInfo)                \
  X(clCreateContext)                \
  X(clCreateCommandQueue)           \
  X(clGetCommandQueueInfo)          \
  X(clCreateBuffer)                 \
  X(clGetMemObjectInfo)             \
  X(clReleaseMemObject)             \
  X(clEnqueueMigrateMemObjects)     \
  X(clFinish)                       \
  X(clEnqueueWriteBuffer)           \
  X(clEnqueueReadBuffer)            \
  X(clEnqueueMarkerWithWaitList)    \
  X(clEnqueueBarrierWithWaitList)   \
  X(clFlush)                        \
  X(clGetEventInfo)                 \
  X(clWaitForEvents)                \
  X(clReleaseEvent)                 \
  X(clCreateProgramWithSource)      \
  X(clCreateProgramWithBinary)      \
  X(clBuildProgram)                 \
  X(clGetProgramInfo)               \
  X(clGetProgramBuildInfo)          \
  X(clReleaseProgram)               \
  X(clCreateKernel)                 \
  X(clSetKernelArg)                 \
  X(clEnqueueNDRangeKernel)

struct Api {
#define SPARSUM_DECLARE_FUNCTION(name) std::add_pointer_t<decltype(::name)> name = nullptr;
  SPARSUM_OPENCL_FUNCTIONS(SPARSUM_DECLARE_FUNCTION)
#undef SPARSUM_DECLARE_FUNCTION
};

/// Filled by `discover`.
inline Api api;

/// Zero, or empty, where the device does not know the property.
template <class T>
T property(cl_device_id device, cl_device_info name) {
  T value{};
  if constexpr (std::same_as<T, std::string>) {
    size_t size = 0;
    api.clGetDeviceInfo(device, name, 0, nullptr, &size);
    value.resize(size);
    api.clGetDeviceInfo(device, name, size, value.data(), nullptr);
    std::erase(value, '\0');
  } else {
    api.clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
  }
  return value;
}

/// A simulator claims to be every type of device at once.
inline bool is_gpu(cl_device_id device) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  return (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
}

/// 90 for sm_90; 0 for a device that is not NVIDIA's.
inline int nvidia_architecture(cl_device_id device) {
  const auto extensions = property<std::string>(device, CL_DEVICE_EXTENSIONS);
  if (extensions.find("cl_nv_device_attribute_query") == std::string::npos) return 0;
  return 10 * property<int>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         property<int>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

}  // namespace sparsum::gpu::opencl
