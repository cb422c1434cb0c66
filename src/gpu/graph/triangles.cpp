#include "gpu/graph/graph.hpp"
#include "gpu/primitives/coop_group.hpp"

namespace sparsum::gpu {
namespace {

constexpr int32_t most_for_a_warp = 64;
constexpr int64_t warp_slots = 16 * most_for_a_warp;

}  // namespace

void count_triangles(const TriangleCount& job) {
  const Csr& edges = job.edges;
  GpuRuntime& device = device_of(edges.offsets);
  const auto load = [&](const CoopGroup& coop) -> Module& {
    Program program{"coop_group", "triangles"};
    program.type("Offset", edges.offset_type).registers(40);
    return coop.load(program.constant("AT_EVERY_CORNER", job.at_every_corner ? 1 : 0));
  };
  if (job.is_symmetric) {
    return load(CoopGroup(device, true, 0))
        .launch("merge_short_rows", threads(edges.rows), edges.offsets, edges.columns, edges.rows,
                job.counts);
  }
  const Buffer tasks = device.allocate<int32_t>(edges.rows);
  const Buffer tally = to_device(device, std::array<int32_t, 2>{});
  load(CoopGroup(device, true, 0))
      .launch("list_corners", threads(edges.rows), edges.offsets, edges.rows, most_for_a_warp,
              tasks, tally);

  const auto [for_warps, for_groups] = fetch<std::array<int32_t, 2>>(tally);
  for (const bool by_warps : {false, true}) {
    const int32_t listed = by_warps ? for_warps : for_groups;
    if (listed == 0) continue;
    const CoopGroup coop(device, by_warps, 0);
    const int64_t bytes = by_warps ? 4 * warp_slots : std::bit_floor<uint64_t>(coop.room());
    coop.launch(load(coop), "count_triangles", listed, bytes, edges.offsets, edges.columns,
                tasks + (by_warps ? 0 : 4 * (edges.rows - listed)), listed, job.counts);
  }
}

}  // namespace sparsum::gpu
