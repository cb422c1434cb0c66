#pragma once

#include "core/arena.hpp"
#include "gpu/primitives/merge_path.hpp"

namespace sparsum::gpu {

/// Some of the entries of each row of a matrix.
struct Panel {
  /// `offsets` counts the panel's own entries; `columns` is that of the whole matrix.
  Csr csr;
  /// Where each row's share begins in the whole matrix.
  Buffer starts;
  /// The number of columns if they are ordered by use, and otherwise zero.
  int64_t busiest_first = 0;
};

/// One panel in the sliced layout: see slices.cl.
class SlicedPanel {
 public:
  SlicedPanel(const Panel& panel, const Algebra& algebra, bool has_values, Arena& arena);

  /// The first call decides whether blocks are ever coded, so that later calls need not wait for
  /// the device.
  void load(const Values& values);
  void run(const SpmvVectors& vectors);

  int64_t blocks() const { return tiling_.tiles; }
  int64_t windows() const { return summary_.windows; }
  int64_t steps() const { return step_count_; }
  int64_t index_bytes() const;
  /// The number of blocks that the first `load` coded.
  int64_t coded_blocks() const { return coded_blocks_; }

 private:
  /// As in slices_build.cl.
  struct Summary {
    int32_t local_bytes = 0;
    int32_t local_bytes_with_windows = 0;
    int32_t split_rows = 0;
    int32_t windows = 0;
  };

  void build(const Panel& panel, Arena& arena);
  Module& compile(bool replaces) const;
  int64_t count_coded_blocks() const;

  Algebra algebra_;
  DType offset_type_;
  bool is_scattered_;
  /// Whether blocks may be coded. The first `load` clears this if too few blocks are coded.
  bool codes_;
  int64_t coded_blocks_ = 0;
  int64_t step_count_ = 0;
  int64_t plane_count_ = 0;
  Summary summary_;
  Tiling tiling_;
  Buffer blocks_;
  Buffer slots_;
  Buffer sources_;
  Buffer steps_;
  Buffer planes_;
  Buffer values_;
  /// The blocks that each compute unit has claimed. It has no buffer if blocks are not claimed.
  Dense claims_;
  Module* module_ = nullptr;            ///< Null until the first `load`, if the matrix has values.
  Module* replacing_module_ = nullptr;  ///< Null until a product has `OldValue::replaced`.
};

}  // namespace sparsum::gpu
