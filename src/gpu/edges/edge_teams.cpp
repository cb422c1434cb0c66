#include "gpu/edges/edge_teams.hpp"

#include "core/alignment.hpp"
#include "gpu/primitives/narrow.hpp"

namespace sparsum::gpu {
namespace {

/// Short pieces keep a small graph's hubs from delaying the launch. Long pieces need fewer slots.
int64_t piece_length(int64_t entries) {
  return int64_t{1} << bit_width(std::clamp<int64_t>(entries >> 15, 31, 511));
}

}  // namespace

EdgeTeams::EdgeTeams(const Edges& edges, std::initializer_list<const Array*> features,
                     int64_t slot_size)
    : edges_(&edges),
      dtype_((*features.begin())->dtype()),
      rows_(edges.offsets.size() - 1),
      length_(piece_length(edges.columns.size())),
      cuts_(std::max<int64_t>(edges.columns.size() - 1, 0) / length_),
      slot_size_(slot_size) {
  // The order of a sum depends on the packs, so it is the widths that choose them, and never an
  // address.
  uint64_t addresses = 0;
  for (const Array* const array : features) {
    if (array == nullptr) continue;
    width_ = std::max(width_, width_of(*array, edges));
    if (width_of(*array, edges) % pack_ != 0) pack_ = 1;
    addresses |= address_of(buffer_of(*array));
  }
  is_aligned_ = addresses % (pack_ * size_of(dtype_)) == 0;
  shift_ = bit_width(std::min<int64_t>(ceil_div(width_, pack_), warp_size) - 1);
  if (cuts_ == 0) return;
  const int64_t bytes = 2 * cuts_ * slot_size * size_of(widened(dtype_));
  partials_ = scratch_from(edges.allocate, buffer_of(edges.offsets).runtime(), bytes + 4 * cuts_);
  owners_ = partials_ + bytes;
}

EdgeTeams EdgeTeams::on(const Edges& transposed) const {
  EdgeTeams teams = *this;
  teams.edges_ = &transposed;
  teams.rows_ = transposed.offsets.size() - 1;
  return teams;
}

void EdgeTeams::load(Program program) {
  storing(program, dtype_)
      .type("Offset", edges_->offsets.dtype())
      .constant("SHIFT", shift_)
      .constant("HAS_ORDER", edges_->order ? 1 : 0)
      .constant("PACK", pack_)
      .constant("ALIGNED", is_aligned_ ? 1 : 0)
      .parameters(
          "EDGE_PARAMETERS",
          "GLOBAL const Offset* offsets, GLOBAL const i32* columns, GLOBAL const Offset* order, "
          "i32 rows, i32 heads, i32 panels, i32 cuts, i32 length, "
          "GLOBAL i32* owners, GLOBAL Real* partials, i32 slot_size");
  module_ = &device_of(buffer_of(edges_->offsets)).load(program);
}

void EdgeTeams::join_sums(int64_t first, const Array& sums) const {
  const int64_t count = unwrap_any(sums).shape[1];
  join("join_sums", count, static_cast<int32_t>(first), static_cast<int32_t>(count),
       buffer_of(sums), is_narrow(sums.dtype()));
}

}  // namespace sparsum::gpu
