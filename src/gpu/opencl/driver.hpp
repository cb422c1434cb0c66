#pragma once

#include "gpu/driver.hpp"
#include "gpu/opencl/api.hpp"

namespace sparsum::gpu::opencl {

std::unique_ptr<Driver> make_driver(cl_device_id device);

}  // namespace sparsum::gpu::opencl
