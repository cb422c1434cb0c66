#pragma once

#include "core/csr.hpp"
#include "core/math.hpp"
#include "core/memo.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

/// Up to this many entries and rows, short tiles spread a matrix over more of the device.
constexpr int64_t most_cost_for_short_tiles = 1 << 19;

/// How to cut a matrix into tiles (see merge_path.cl), and the scratch that each tile needs.
struct MergePath {
  static constexpr int64_t cut_bytes = 16;

  int64_t tiles(const Csr& a) const { return ceil_div(a.nnz + a.rows * row_cost, tile_cost); }
  /// The counters follow the carries, and must be aligned however narrow the values are.
  int64_t all_carry_bytes(const Csr& a) const { return round_up(tiles(a) * carry_bytes, 4); }
  int64_t scratch_bytes(const Csr& a) const {
    return (tiles(a) + 1) * cut_bytes + all_carry_bytes(a) + tiles(a) * 4 * counters;
  }
  bool operator==(const MergePath&) const = default;

  int32_t tile_cost;
  int32_t row_cost = 1;
  int32_t slack = 0;
  /// The bytes of a tile's partial sums of the rows that it shares with other tiles.
  int64_t carry_bytes = 0;
  /// Counters let the last tile of a shared row finish it. Without them, that takes another launch.
  int32_t counters = 0;
};

/// A matrix's tiles and their scratch, in one buffer.
class Tiling {
 public:
  Tiling() = default;
  Tiling(const Csr& a, const MergePath& path, const Buffer& memory)
      : path(path),
        tiles(path.tiles(a)),
        cuts(memory),
        carries(cuts + (tiles + 1) * MergePath::cut_bytes),
        arrivals(carries + path.all_carry_bytes(a)) {}

  /// Writes the cuts, unless that has been done. The module must include merge_path.cl.
  void cut(Module& module, const Csr& a);

  /// Returns the module of the last call if that had the same algebra and `variant`, and otherwise
  /// the module that `load` returns.
  Module& module(const Algebra& algebra, int64_t variant, FunctionRef<Module&()> load);

  MergePath path{};
  int64_t tiles = 0;
  Buffer cuts;
  Buffer carries;
  Buffer arrivals;
  bool is_cut = false;

 private:
  Module* module_ = nullptr;
  std::string algebra_;
  int64_t variant_ = 0;
};

/// Calls `use` with a tiling of `a`. The pattern's `memo`, if given, keeps the few tilings that
/// were used last. Work that the caller captures in a graph gets a tiling of its own.
void with_tiling(const Csr& a, const MergePath& path, Memo* memo, FunctionRef<void(Tiling&)> use);

}  // namespace sparsum::gpu
