// A batch of sources is searched at once, and all their vertices are sorted by level. Each level is
// then one launch on the way out, and one on the way back.
#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"
#include "gpu/graph/key_order.hpp"
#include "gpu/primitives/copy.hpp"

namespace sparsum::gpu {
namespace {

constexpr int32_t longest_lone_row = 16;

/// The key of a vertex is 0 if it is not reached. Otherwise it is 1 + 2 × level, plus 1 if the
/// vertex has a long row.
KeyOrder by_level(const Dependencies& job, const Dense& levels, int64_t last_level) {
  const Expr row =
      call("mod", {position().as(DType::int32), Expr::scalar(job.outgoing.rows).as(DType::int32)});
  const auto is_long = [&](const Csr& edges) {
    return at(edges.offset_array(), row + 1) - at(edges.offset_array(), row) > longest_lone_row;
  };
  const Expr key =
      1 + 2 * each(levels) + either(is_long(job.outgoing), is_long(job.incoming)).as(DType::int32);
  return {levels.runtime(), levels.size(), call("max", {key, 0}), 2 * last_level + 3};
}

void add_batch(Module& module, const Dependencies& job, std::span<const int32_t> sources) {
  Runtime& runtime = job.sums.runtime();
  const auto rows = static_cast<int32_t>(job.outgoing.rows);
  const Dense levels = Dense::allocate(runtime, {rows * std::ssize(sources)}, DType::int32);
  fill(levels, Element::of(int32_t{-1}));
  search({job.outgoing, [&] { return &job.incoming; }, {sources, true}, levels.buffer});
  const Dense deepest = Dense::allocate(runtime, {1}, DType::int32);
  reduce(deepest, binary("max", DType::int32), each(levels), levels.size());
  const auto last_level = fetch<int32_t>(deepest.buffer);
  const KeyOrder order = by_level(job, levels, last_level);

  const Buffer values = runtime.allocate(16 * levels.size());
  const Buffer dependencies = runtime.allocate<double>(levels.size());
  const auto pull = [&](const Csr& edges, int32_t level, int32_t direction) {
    Interrupts::poll();
    const int64_t key = 1 + 2 * int64_t{level};
    const int32_t short_count = order.count_of(key);
    const int32_t long_count = order.count_of(key + 1);
    module.launch("pull_values", warps(long_count + ceil_div(short_count, warp_size)),
                  edges.offsets, edges.columns, rows, levels.buffer, order.from(key), short_count,
                  long_count, level, direction, values, dependencies);
  };
  for (int32_t level = 0; level <= last_level; ++level) pull(job.incoming, level, -1);
  for (int32_t level = last_level; level > 0; --level) pull(job.outgoing, level, 1);
  module.launch("add_dependencies", threads(rows), rows, levels.size(), levels.buffer, dependencies,
                job.sums);
}

}  // namespace

void sum_dependencies(const Dependencies& job) {
  Program program{"betweenness"};
  program.type("Offset", job.outgoing.offset_type);
  Module& module =
      device_of(job.sums).load(program.constant("EXPONENT_BITS", Dependencies::exponent_bits));
  // A copy of a vertex takes about 40 bytes here.
  const size_t most = ceil_div(Frontier::most_copies(job.outgoing), 4);
  for (size_t first = 0; first < job.sources.size(); first += most) {
    add_batch(module, job, job.sources.subspan(first, std::min(most, job.sources.size() - first)));
  }
}

}  // namespace sparsum::gpu
