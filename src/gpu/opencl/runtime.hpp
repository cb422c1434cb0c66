#pragma once

#include "gpu/driver.hpp"

namespace sparsum::gpu::opencl {

Discovery discover();

}  // namespace sparsum::gpu::opencl
