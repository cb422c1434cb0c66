#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "gpu/elementwise/reduce.hpp"
#include "gpu/graph/graph.hpp"
#include "gpu/graph/key_order.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/wide_atomics.hpp"

namespace sparsum::gpu {
namespace {

/// A row with more edges than these gets a warp, or a work-group.
constexpr int32_t long_row = 16;
constexpr int32_t hub_row = 256;

/// Each turn has three keys, for its short rows, its long rows and its hubs.
KeyOrder by_turn(const Relabelling& job) {
  const int64_t rows = job.edges.rows;
  const Dense offsets = job.edges.offset_array();
  const Expr degree = each(offsets.slice(1, rows + 1)) - each(offsets.slice(0, rows));
  const Expr size = where(degree > hub_row, 2, where(degree > long_row, 1, 0));
  const Expr turn = each(Dense::vector(job.turns, rows, DType::int32));
  return {offsets.runtime(), rows, 3 * turn + size, 3 * (int64_t{job.turn_count} + 1)};
}

}  // namespace

int64_t relabel(const Relabelling& job) {
  const Csr& edges = job.edges;
  GpuRuntime& device = device_of(job.labels);
  device.require(DType::float64);
  Program program{"wide_atomics", "relabel"};
  with_atomics(program, job.labels, DType::int64).type("Offset", edges.offset_type);
  Module& module = device.load(program.constant("LONG_ROW", long_row));
  const KeyOrder order = by_turn(job);
  bool has_tables = false;
  for (int64_t turn = 1; turn <= job.turn_count; ++turn)
    has_tables = has_tables || order.count_of(3 * turn + 1) + order.count_of(3 * turn + 2) > 0;
  const Buffer keys = device.allocate<int32_t>(has_tables ? 2 * edges.nnz : 1);
  const Buffer sums = device.allocate<int64_t>(has_tables ? 2 * edges.nnz : 1);
  const Buffer choices = device.allocate(16 * edges.rows);
  const Dense gains = Dense::allocate(device, {edges.rows}, DType::int64);
  fill(gains, Element::of(int64_t{0}));

  const int64_t group_size = device.traits().group_size;
  for (int32_t turn = 1; turn <= job.turn_count; ++turn) {
    Interrupts::poll();
    const int64_t key = 3 * int64_t{turn};
    const int32_t shorts = order.count_of(key);
    const int32_t longs = order.count_of(key + 1);
    const int32_t hubs = order.count_of(key + 2);
    const int32_t count = shorts + longs + hubs;
    module.launch(
        "choose",
        groups(hubs + ceil_div(longs, group_size / warp_size) + ceil_div(shorts, group_size)),
        edges.offsets, edges.columns, job.weights, job.turns, job.labels, job.degrees, job.totals,
        job.bounds, job.penalty, static_cast<bool>(job.weights), job.goal, turn, order.from(key),
        shorts, longs, hubs, keys, sums, choices, job.is_unsettled);
    module.launch("make_moves", threads(count), order.from(key), count, turn, job.goal, choices,
                  job.degrees, job.gain_scale, job.labels, job.totals, job.is_unsettled,
                  gains.buffer);
  }
  const Dense gain = Dense::allocate(device, {1}, DType::int64);
  reduce(gain, binary("plus", DType::int64), each(gains), edges.rows);
  return fetch<int64_t>(gain.buffer);
}

}  // namespace sparsum::gpu
