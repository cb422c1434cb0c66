#pragma once

#include "core/handles.hpp"
#include "gpu/runtime/opencl/driver.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::test {

inline cl_device_id first_opencl_device() {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  gpu::opencl::api.clGetPlatformIDs(1, &platform, nullptr);
  gpu::opencl::api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr);
  return id;
}

/// The first OpenCL device again, as a test describes it. Like any device, it lasts.
inline gpu::GpuRuntime& own_device(DeviceInfo info, const gpu::Traits& traits,
                                   gpu::Recorder* recorder = nullptr,
                                   std::unique_ptr<gpu::Driver> driver = nullptr) {
  cl_device_id id = first_opencl_device();
  if (!driver) driver = gpu::opencl::make_driver(id);
  info.kind = DeviceKind::opencl;
  info.model = gpu::opencl::property<std::string>(id, CL_DEVICE_NAME);
  static auto& all = *new std::vector<gpu::GpuRuntime*>;
  return *all.emplace_back(new gpu::GpuRuntime(info, traits, std::move(driver), recorder));
}

}  // namespace sparsum::test
