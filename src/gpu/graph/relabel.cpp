#include "core/interrupt.hpp"
#include "gpu/elementwise/reduce.hpp"
#include "gpu/graph/graph.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/wide_atomics.hpp"

namespace sparsum::gpu {
namespace {

constexpr std::string_view turn_parameters =
    "GLOBAL const Offset* offsets, GLOBAL const i32* targets, GLOBAL const i64* weights, "
    "GLOBAL const i32* turns, GLOBAL const i32* labels, GLOBAL const i64* degrees, "
    "GLOBAL const i64* totals, GLOBAL const i32* bounds, double penalty, i32 has_weights, "
    "i32 goal, i32 turn";

}  // namespace

int64_t relabel(const Relabelling& job) {
  const Csr& edges = job.edges;
  GpuRuntime& device = device_of(job.labels);
  device.require(DType::float64);
  Program program{"wide_atomics", "relabel"};
  with_atomics(program, job.labels, DType::int64).type("Offset", edges.offset_type);
  Module& module =
      device.load(program.constant("LONG_ROW", 16).parameters("TURN_PARAMETERS", turn_parameters));
  const auto zeros = [&](int64_t count, DType dtype) {
    Dense items = Dense::allocate(device, {count}, dtype);
    fill(items, Element::from(0, dtype));
    return items;
  };
  const Grid each_vertex = threads(edges.rows);

  const Buffer long_rows = device.allocate<int32_t>(edges.rows);
  const Buffer tally = to_device(device, int32_t{0});
  module.launch("list_long_rows", each_vertex, edges.offsets, edges.rows, job.turns, long_rows,
                tally);
  const auto count = fetch<int32_t>(tally);
  const Dense keys = zeros(count > 0 ? 2 * edges.nnz : 1, DType::int32);
  const Dense sums = zeros(keys.size(), DType::int64);
  const Dense gains = zeros(edges.rows, DType::int64);
  const Buffer choices = device.allocate(16 * edges.rows);

  for (int32_t turn = 1; turn <= job.turn_count; ++turn) {
    Interrupts::poll();
    const auto launch = [&](const char* kernel, Grid grid, const auto&... more) {
      module.launch(kernel, grid, edges.offsets, edges.columns, job.weights, job.turns, job.labels,
                    job.degrees, job.totals, job.bounds, job.penalty,
                    static_cast<bool>(job.weights), job.goal, turn, more...);
    };
    launch("choose_in_short_rows", each_vertex, edges.rows, choices, job.is_unsettled);
    if (count > 0) {
      launch("tally_long_rows", threads(int64_t{count} * warp_size), long_rows, count, keys.buffer,
             sums.buffer);
      launch("choose_in_long_rows", warps(count), long_rows, count, keys.buffer, sums.buffer,
             choices, job.is_unsettled);
    }
    module.launch("make_moves", each_vertex, edges.rows, job.turns, turn, job.goal, choices,
                  job.degrees, job.gain_scale, job.labels, job.totals, job.is_unsettled,
                  gains.buffer);
  }
  const Dense gain = Dense::allocate(device, {1}, DType::int64);
  reduce(gain, binary("plus", DType::int64), each(gains), edges.rows);
  return fetch<int64_t>(gain.buffer);
}

}  // namespace sparsum::gpu
