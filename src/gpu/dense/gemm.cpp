#include "gpu/dense/gemm.hpp"

#include "core/math.hpp"
#include "gpu/primitives/evaluate.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {
namespace {

/// The sums of a thread of `combine_columns` take at most this many bytes.
constexpr int64_t sum_bytes = 256;
/// A product that overwrites its operand goes through this much scratch, or else through two
/// columns.
constexpr int64_t staging_bytes = 1 << 20;

Program program_for(std::string_view file, const Gemm& gemm) {
  return Program{"scaling", "terms", file}
      .over(Algebra(gemm.c.dtype))
      .constant("IS_REAL", kind_of(gemm.c.dtype) == Kind::real ? 1 : 0);
}

/// The size of the fewest equal blocks that cover `count`.
int64_t even_block(int64_t count, int64_t most) { return ceil_div(count, ceil_div(count, most)); }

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
    if (gemm.old != OldValue::ignored) evaluate(panel.c, each(place));
    combine_columns(panel);
    evaluate(place, each(panel.c));
  }
}

}  // namespace

void inner_products(const Gemm& gemm) {
  constexpr int64_t side = 4;
  constexpr int64_t most_columns = 56;
  constexpr int64_t resident_groups = 3;
  GpuRuntime& device = device_of(gemm.c.buffer);
  const int64_t group_size = device.traits().group_size;
  const int64_t element = std::max<int64_t>(size_of(gemm.c.dtype), 8);
  const int64_t run_room = (15 << 10) / element;
  // A block has no more tiles or columns than a group has threads.
  const int64_t y_block = even_block(gemm.cols(), 4 * side);
  const int64_t x_block = even_block(gemm.rows(), std::min(most_columns - y_block, group_size));
  const int64_t height = std::min((run_room / (x_block + y_block) - 1) / 16 * 16, group_size);
  const int64_t blocks = ceil_div(gemm.rows(), x_block) * ceil_div(gemm.cols(), y_block);
  const auto pieces = static_cast<int32_t>(std::clamp<int64_t>(
      device.traits().compute_units * resident_groups / blocks, 1, ceil_div(gemm.depth(), height)));
  const Buffer partial = device.allocate(pieces * gemm.c.bytes());
  const auto rows = static_cast<int32_t>(gemm.rows());
  const auto cols = static_cast<int32_t>(gemm.cols());

  Module& module = device.load(program_for("inner_products", gemm)
                                   .constant("SIDE", side)
                                   .constant("RUN_ROOM", run_room)
                                   .constant("CONJUGATES", gemm.conjugates_a ? 1 : 0)
                                   .registers(static_cast<int>(10 * element)));
  module.launch("sum_pieces", groups(blocks * pieces), gemm.a.buffer, gemm.a.strides[1],
                gemm.a.strides[0], rows, static_cast<int32_t>(x_block), gemm.b.buffer,
                gemm.b.strides[0], gemm.b.strides[1], cols, static_cast<int32_t>(y_block),
                gemm.depth(), static_cast<int32_t>(height), pieces, partial);
  module.launch("join_pieces", warps(gemm.c.size()), partial, pieces, gemm.c.buffer,
                gemm.c.strides[0], gemm.c.strides[1], rows, cols, gemm.alpha, gemm.beta,
                gemm.scales, gemm.old);
}

void combine_columns(const Gemm& gemm) {
  constexpr int64_t height = 2;
  // There are few widths, because each is a program of its own.
  const int64_t most = sum_bytes / height / std::max<int64_t>(size_of(gemm.c.dtype), 8);
  const int64_t width = int64_t{1} << bit_width(std::clamp<int64_t>(gemm.cols(), 2, most) - 1);
  if (gemm.cols() > width && overlap(gemm.a, gemm.c)) return combine_by_panels(gemm);
  const int64_t runs = ceil_div(gemm.rows(), height * device_of(gemm.c.buffer).traits().group_size);
  device_of(gemm.c.buffer)
      .load(program_for("combine_columns", gemm)
                .constant("HEIGHT", height)
                .constant("WIDTH", width)
                .registers(128))
      .launch("combine_columns", groups(runs * ceil_div(gemm.cols(), width)), gemm.a.buffer,
              gemm.a.strides[0], gemm.a.strides[1], gemm.b.buffer, gemm.b.strides[0],
              gemm.b.strides[1], gemm.c.buffer, gemm.c.strides[0], gemm.c.strides[1], gemm.rows(),
              gemm.cols(), gemm.depth(), gemm.alpha, gemm.beta, gemm.scales, gemm.old);
}

}  // namespace sparsum::gpu
