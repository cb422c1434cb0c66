#pragma once

#include "gpu/driver.hpp"

namespace sparsum::gpu::cuda {

Discovery discover();

}  // namespace sparsum::gpu::cuda
