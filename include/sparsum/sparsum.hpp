#pragma once

// IWYU pragma: begin_exports
#include "sparsum/add.hpp"
#include "sparsum/array.hpp"
#include "sparsum/assembly.hpp"
#include "sparsum/device.hpp"
#include "sparsum/dtype.hpp"
#include "sparsum/error.hpp"
#include "sparsum/io.hpp"
#include "sparsum/matmul.hpp"
#include "sparsum/matrix.hpp"
#include "sparsum/spmv_plan.hpp"
#include "sparsum/transpose.hpp"
// IWYU pragma: end_exports
