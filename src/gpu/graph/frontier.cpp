#include "gpu/graph/frontier.hpp"

#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"

namespace sparsum::gpu {
namespace {

constexpr int64_t few_edges = 16;
constexpr int64_t tally_count = 4096;
constexpr int registers = 40;
/// What a compute unit holds at once, with those registers.
constexpr int64_t resident_threads = 1536;

}  // namespace

Frontier::Frontier(const Csr& edges, Program program, int64_t copies)
    : edges_(edges),
      vertices_(copies * edges.rows),
      module_(device_of(edges.offsets)
                  .load(program.type("Offset", edges.offset_type)
                            .parameters("FRONTIER_PARAMETERS", parameters)
                            .parameters("FLOOD_PARAMETERS",
                                        "GLOBAL i32* stamps, i32 step, i64 most_flooded_edges")
                            .constant("FEW_EDGES", few_edges)
                            .registers(registers))),
      // Long enough that there are at most two pieces for each vertex.
      piece_length_(static_cast<int32_t>(std::max<int64_t>(64, edges.nnz / edges.rows))),
      tallies_(edges.runtime().allocate<Tally>(tally_count)) {
  const Traits& traits = device_of(edges.offsets).traits();
  groups_ = ceil_div(std::min(traits.compute_units * resident_threads, copies * edges.nnz + 1),
                     traits.group_size);
  const int64_t pieces = std::min(edges.rows, edges.nnz / few_edges) + edges.nnz / piece_length_;
  for (Buffer& queue : queues_)
    queue = edges.runtime().allocate<int32_t>(vertices_ + 2 * copies * pieces);
  renew_tallies();
}

bool Frontier::wait() {
  Interrupts::poll();
  std::vector<Tally> tallies(steps_ - awaited_);
  edges_.runtime().download(tallies.data(), tally_at(awaited_ + 1), tallies.size() * sizeof(Tally));
  for (const Tally& tally : tallies) {
    if (tally.edges() == 0) break;
    newest_ = tally;
    all_edges_ += tally.edges();
    ++awaited_;
  }
  const bool goes_on = std::exchange(steps_, awaited_) == awaited_;
  if (steps_ + longest_run >= first_ + tally_count) {
    renew_tallies();
    edges_.runtime().upload(tallies_, &newest_, sizeof newest_);
  }
  return goes_on;
}

void Frontier::renew_tallies() {
  first_ = steps_;
  fill(Dense::vector(tallies_, tally_count * sizeof(Tally) / 4, DType::int32),
       Element::of(int32_t{0}));
}

const Buffer& Frontier::stamps() {
  if (!stamps_) {
    stamps_ = edges_.runtime().allocate<int32_t>(vertices_);
    fill(Dense::vector(stamps_, vertices_, DType::int32), Element::of(int32_t{0}));
  }
  return stamps_;
}

Buffer uploaded(Runtime& runtime, const Sources& sources) {
  Buffer buffer = runtime.allocate<int32_t>(std::ssize(sources.vertices));
  runtime.upload(buffer, sources.vertices.data(), 4 * std::ssize(sources.vertices));
  return buffer;
}

}  // namespace sparsum::gpu
