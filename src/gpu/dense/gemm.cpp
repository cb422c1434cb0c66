#include "gpu/dense/gemm.hpp"

#include <bit>

#include "core/math.hpp"
#include "gpu/primitives/evaluate.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {
namespace {

/// A thread's sums take at most this many bytes, which is half of its registers.
constexpr int64_t sum_bytes = 256;
constexpr int gemm_registers = 128;
/// So many warps of `sum_pieces` run at once on a compute unit.
constexpr int64_t resident_warps = 16;
/// A lane of `sum_pieces` takes at least this many rows, if there are so many.
constexpr int64_t least_rows_of_a_lane = 8;
/// A product that overwrites its operand goes through this much scratch, or else through two
/// columns.
constexpr int64_t staging_bytes = 1 << 20;

/// The width of a tile. There are few of them, because each is a program of its own.
int64_t tile_width(int64_t cols, int64_t most) {
  return static_cast<int64_t>(
      std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(cols, 2, most))));
}

int64_t sums_of_a_thread(DType dtype) { return sum_bytes / std::max<int64_t>(size_of(dtype), 8); }

Module& load_gemm(std::string_view file, const Gemm& gemm, int64_t height, int64_t width) {
  Program program{"scaling", file};
  program.over(Algebra(gemm.c.dtype)).constant("HEIGHT", height).constant("WIDTH", width);
  program.constant("CONJUGATES", gemm.conjugates_a ? 1 : 0).registers(gemm_registers);
  return device_of(gemm.c.buffer).load(program);
}

/// Computes C one panel of rows at a time, and copies each panel into its place.
void combine_by_panels(const Gemm& gemm) {
  const int64_t bytes_of_a_row = gemm.cols() * size_of(gemm.c.dtype);
  const int64_t rows = std::min(
      gemm.rows(),
      round_up(std::max(2 * gemm.rows() / gemm.cols(), ceil_div(staging_bytes, bytes_of_a_row)),
               warp_size));
  const Dense room = Dense::allocate(gemm.c.runtime(), {gemm.cols(), rows}, gemm.c.dtype);
  for (int64_t first = 0; first < gemm.rows(); first += rows) {
    const int64_t end = std::min(first + rows, gemm.rows());
    const Dense place = gemm.c.slice(first, end);
    Gemm panel = gemm;
    panel.a = gemm.a.slice(first, end);
    panel.c = room.transposed().slice(0, end - first);
    if (gemm.old != OldValue::ignored) evaluate(panel.c.transposed(), each(place.transposed()));
    combine_columns(panel);
    evaluate(place.transposed(), each(panel.c.transposed()));
  }
}

}  // namespace

void inner_products(const Gemm& gemm) {
  GpuRuntime& device = device_of(gemm.c.buffer);
  const int64_t width = tile_width(gemm.cols(), 4);
  const int64_t height = sums_of_a_thread(gemm.c.dtype) / 4;
  const int64_t tiles = ceil_div(gemm.rows(), height) * ceil_div(gemm.cols(), width);
  const auto pieces = static_cast<int32_t>(
      std::clamp<int64_t>(device.traits().compute_units * resident_warps / tiles, 1,
                          ceil_div(gemm.depth(), least_rows_of_a_lane * warp_size)));
  const Buffer partial = device.allocate(pieces * gemm.c.bytes());
  const auto rows = static_cast<int32_t>(gemm.rows());
  const auto cols = static_cast<int32_t>(gemm.cols());

  Module& module = load_gemm("inner_products", gemm, height, width);
  module.launch("sum_pieces", warps(tiles * pieces), gemm.a.buffer, gemm.a.strides[1],
                gemm.a.strides[0], rows, gemm.b.buffer, gemm.b.strides[0], gemm.b.strides[1], cols,
                gemm.depth(), pieces, partial);
  module.launch("join_pieces", warps(gemm.c.size()), partial, pieces, gemm.c.buffer,
                gemm.c.strides[0], gemm.c.strides[1], rows, cols, gemm.alpha, gemm.beta,
                gemm.scales, gemm.old);
}

void combine_columns(const Gemm& gemm) {
  constexpr int64_t height = 2;
  const int64_t width = tile_width(gemm.cols(), sums_of_a_thread(gemm.c.dtype) / height);
  if (gemm.cols() > width && overlap(gemm.a, gemm.c)) return combine_by_panels(gemm);
  const int64_t runs = ceil_div(gemm.rows(), height * device_of(gemm.c.buffer).traits().group_size);
  load_gemm("combine_columns", gemm, height, width)
      .launch("combine_columns", groups(runs * ceil_div(gemm.cols(), width)), gemm.a.buffer,
              gemm.a.strides[0], gemm.a.strides[1], gemm.b.buffer, gemm.b.strides[0],
              gemm.b.strides[1], gemm.c.buffer, gemm.c.strides[0], gemm.c.strides[1], gemm.rows(),
              gemm.cols(), gemm.depth(), gemm.alpha, gemm.beta, gemm.scales, gemm.old);
}

}  // namespace sparsum::gpu
