#pragma once

// IWYU pragma: begin_exports
#include "sparsum/add.hpp"
#include "sparsum/array.hpp"
#include "sparsum/assembly.hpp"
#include "sparsum/convert.hpp"
#include "sparsum/device.hpp"
#include "sparsum/dtype.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/entries.hpp"
#include "sparsum/error.hpp"
#include "sparsum/interrupt.hpp"
#include "sparsum/io.hpp"
#include "sparsum/matmul.hpp"
#include "sparsum/matrix.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/spgemm.hpp"
#include "sparsum/spmv_plan.hpp"
#include "sparsum/structure.hpp"
#include "sparsum/transpose.hpp"
#include "sparsum/vector.hpp"
// IWYU pragma: end_exports
