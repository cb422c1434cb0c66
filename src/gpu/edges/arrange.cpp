#include "core/math.hpp"
#include "gpu/edges/edges.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {
namespace {

// Beyond these sizes, a radix sort's launches cost less than the work that it saves.
constexpr int64_t most_edges = 1 << 22;
constexpr int64_t most_lines = 1 << 19;
constexpr int64_t longest_line = 1024;

constexpr int64_t tile = 2048;

}  // namespace

bool arrange(const Arrangement& job) {
  const int64_t given = job.indices.size() / 2;
  const int64_t edges = given + job.loops.value_or(0);
  const int64_t lines = job.rows + job.cols;
  if (edges > most_edges || lines > most_lines) return false;

  const Buffer& table = buffer_of(job.table);
  const Buffer keys = scratch_from(job.allocate, table.runtime(), 24 * edges + 8 * (lines + 1));
  const Buffer arrivals = keys + 16 * edges;
  const Buffer counts = arrivals + 8 * edges;
  const Buffer declined = counts + 4 * lines;
  const Buffer starts = declined + 4;
  fill(Dense::vector(counts, lines + 1, DType::int32), Element::of(int32_t{0}));

  Module& module = device_of(table).load(
      Program{"arrange"}
          .type("Index", job.indices.dtype())
          .constant("TILE", tile)
          .constant("LONGEST_LINE", longest_line)
          .parameters("END_PARAMETERS",
                      "GLOBAL const Index* indices, i32 given, i32 edges, i32 drops_loops, "
                      "i32 rows, i32 cols"));
  const auto small = [](int64_t number) { return static_cast<int32_t>(number); };
  const auto for_ends = [&](const char* kernel, int64_t count, const auto&... buffers) {
    module.launch(kernel, threads(count), buffer_of(job.indices), small(given), small(edges),
                  job.loops.has_value(), small(job.rows), small(job.cols), buffers...);
  };
  for_ends("count_ends", 2 * edges, counts, arrivals, declined);
  module.launch("start_lines", groups(ceil_div(lines + 1, tile)), counts, small(lines), starts);
  for_ends("gather_ends", std::max(2 * edges, lines + 1), starts, arrivals, keys, table);
  for_ends("place_ends", 2 * edges, starts, keys, declined, table);
  return fetch<int32_t>(declined) == 0;
}

}  // namespace sparsum::gpu
