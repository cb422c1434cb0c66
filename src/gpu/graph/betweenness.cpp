// A batch of sources is searched at once, and all their vertices are sorted by level. Each level is
// then one launch on the way out, and one on the way back.
#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/sort.hpp"

namespace sparsum::gpu {
namespace {

/// The vertices that were reached, by level.
struct LevelOrder {
  LevelOrder(Module& module, const Dependencies& job, const Dense& levels) {
    Runtime& runtime = levels.runtime();
    const Dense deepest = Dense::allocate(runtime, {1}, DType::int32);
    reduce(deepest, binary("max", DType::int32), each(levels), levels.size());
    last_level = fetch<int32_t>(deepest.buffer);
    starts.resize(2 * int64_t{last_level} + 4);

    Dense keys = Dense::allocate(runtime, {levels.size()}, DType::int64);
    module.launch("find_keys", threads(levels.size()), job.outgoing.offsets, job.incoming.offsets,
                  static_cast<int32_t>(job.outgoing.rows), levels.size(), levels.buffer,
                  keys.buffer);
    const SortItems sorted =
        sort(numbered(std::move(keys), DType::int32), bit_width(std::ssize(starts)));
    vertices = sorted.payloads->buffer;
    const Buffer found = runtime.allocate<int32_t>(std::ssize(starts));
    module.launch("find_starts", threads(std::ssize(starts)), sorted.keys.buffer, levels.size(),
                  found, int64_t{std::ssize(starts)});
    runtime.download(starts.data(), found, 4 * std::ssize(starts));
  }

  int32_t last_level;
  Buffer vertices;
  std::vector<int32_t> starts;  ///< For each key of `find_keys`, and then the end.
};

void add_batch(Module& module, const Dependencies& job, std::span<const int32_t> sources) {
  Runtime& runtime = job.sums.runtime();
  const auto rows = static_cast<int32_t>(job.outgoing.rows);
  const Dense levels = Dense::allocate(runtime, {rows * std::ssize(sources)}, DType::int32);
  fill(levels, Element::of(int32_t{-1}));
  search({job.outgoing, [&] { return &job.incoming; }, {sources, true}, levels.buffer});
  const LevelOrder order(module, job, levels);

  const Buffer values = runtime.allocate(16 * levels.size());
  const Buffer dependencies = runtime.allocate<double>(levels.size());
  const auto pull = [&](const Csr& edges, int32_t level, int32_t direction) {
    Interrupts::poll();
    const int32_t* const starts = &order.starts[1 + 2 * int64_t{level}];
    const int32_t short_count = starts[1] - starts[0];
    const int32_t long_count = starts[2] - starts[1];
    module.launch("pull_values", warps(long_count + ceil_div(short_count, warp_size)),
                  edges.offsets, edges.columns, rows, levels.buffer,
                  order.vertices + 4 * int64_t{starts[0]}, short_count, long_count, level,
                  direction, values, dependencies);
  };
  for (int32_t level = 0; level <= order.last_level; ++level) pull(job.incoming, level, -1);
  for (int32_t level = order.last_level; level > 0; --level) pull(job.outgoing, level, 1);
  module.launch("add_dependencies", threads(rows), rows, levels.size(), levels.buffer, dependencies,
                job.sums);
}

}  // namespace

void sum_dependencies(const Dependencies& job) {
  Program program{"betweenness"};
  program.type("Offset", job.outgoing.offset_type).constant("LONG_ROW", 16);
  Module& module =
      device_of(job.sums).load(program.constant("EXPONENT_BITS", Dependencies::exponent_bits));
  // A copy of a vertex takes about 40 bytes here.
  const size_t most = ceil_div(Frontier::most_copies(job.outgoing), 4);
  for (size_t first = 0; first < job.sources.size(); first += most) {
    add_batch(module, job, job.sources.subspan(first, std::min(most, job.sources.size() - first)));
  }
}

}  // namespace sparsum::gpu
