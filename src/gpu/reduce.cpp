#include "gpu/reduce.hpp"

#include "core/math.hpp"
#include "gpu/elementwise.hpp"
#include "gpu/runtime.hpp"

namespace sparsum::gpu {
namespace {

constexpr int64_t items_per_thread = 16;

/// What joins the results of the tiles.
Reduction joining(Reduction reduction) {
  const bool sums = reduction == Reduction::dot || reduction == Reduction::norm_two;
  return sums ? Reduction::sum : reduction;
}

}  // namespace

void reduce(const Dense& to, Reduction reduction, const Dense& x, const Buffer& y) {
  Program program = arithmetic_program("reduce", x.dtype).constant("ITEMS", items_per_thread);
  if (kind_of(x.dtype) != Kind::complex) {
    program.function("minimum", Operator::min).function("maximum", Operator::max);
  }
  GpuRuntime& device = device_of(x.buffer);
  Module& module = device.load(program);
  const int64_t tiles = ceil_div(x.size(), items_per_thread * device.traits().group_size);
  const Dense totals = tiles == 1 ? to : Dense::allocate(device, {tiles}, x.dtype);
  module.launch("reduce_tiles", groups(tiles), totals.buffer, static_cast<int32_t>(reduction),
                x.buffer, y, x.size());
  if (tiles > 1) reduce(to, joining(reduction), totals, {});
  if (reduction == Reduction::norm_two) module.launch("finish_norm", threads(1), to.buffer, y);
}

}  // namespace sparsum::gpu
