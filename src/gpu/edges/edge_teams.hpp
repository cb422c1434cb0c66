// The host's side of edge_teams.cl.
#pragma once

#include "backend/edges.hpp"
#include "core/math.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

class EdgeTeams {
 public:
  /// `features` are the arrays of features that the kernel reads or writes, and may be null. A slot
  /// of partial sums has `slot_size` numbers.
  EdgeTeams(const Edges& edges, std::initializer_list<const Array*> features, int64_t slot_size);

  /// The packs for each lane that cover the widest head.
  int64_t chunks() const { return ceil_div(width_, pack_ << shift_); }

  /// The program must begin with narrow.cl and edge_teams.cl.
  void load(Program program);

  /// Returns teams with the same program and slots for the transposed edges.
  EdgeTeams on(const Edges& transposed) const;

  /// With several `panels`, each head of each piece gets that many teams. A work-group runs until
  /// its slowest warp ends, so it is given few warps.
  template <class... Args>
  void walk(const char* kernel, int64_t panels, const Args&... args) const {
    if (rows_ > 0) launch(kernel, warps(warps_for(panels), 2), panels, args...);
  }

  /// Like `walk`, for teams with so little work that starting small groups would take longer.
  template <class... Args>
  void skim(const char* kernel, const Args&... args) const {
    if (rows_ > 0) launch(kernel, warps(warps_for(1), 8), 1, args...);
  }

  /// Runs a kernel that starts with USE_JOIN(count).
  template <class... Args>
  void join(const char* kernel, int64_t count, const Args&... args) const {
    launch(kernel, threads(cuts_ * count), 1, args...);
  }

  /// Finishes the rows of `sums` that were cut. They are at `first` in each slot.
  void join_sums(int64_t first, const Array& sums) const;

 private:
  int64_t warps_for(int64_t panels) const {
    return ceil_div(((cuts_ + rows_) * edges_->heads * panels) << shift_, warp_size);
  }

  template <class... Args>
  void launch(const char* kernel, Grid grid, int64_t panels, const Args&... args) const {
    const auto small = [](int64_t number) { return static_cast<int32_t>(number); };
    module_->launch(kernel, grid, buffer_of(edges_->offsets), buffer_of(edges_->columns),
                    buffer_of(edges_->order), small(rows_), small(edges_->heads), small(panels),
                    small(cuts_), small(length_), owners_, partials_, small(slot_size_), args...);
  }

  const Edges* edges_;
  DType dtype_;
  int64_t rows_;
  int64_t length_;
  int64_t cuts_;
  int64_t slot_size_;
  int64_t width_ = 1;
  int64_t pack_ = 4;
  int32_t shift_ = 0;
  bool is_aligned_ = true;
  Buffer partials_;
  Buffer owners_;
  Module* module_ = nullptr;
};

}  // namespace sparsum::gpu
