// The rows of a product, sorted by the kernel that suits them.
#pragma once

#include <array>

#include "backend/spgemm.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

/// A short row is summed in a small hash table, is merged, or is sorted in the number of slots that
/// its bin names. Any other row is in one bin while a hash table or a bitmap finds its columns, and
/// in another bin while its values are summed. Small rows get a warp and little local memory, so
/// that many are in flight. A heavy bin shares a launch with the bin after it, and its rows start
/// first.
enum Bin : int32_t {
  idle,
  table,
  merge,
  sort_32,
  sort_64,
  sort_128,
  sort_256,
  hash_warp,
  hash_group,
  bitmap_small,
  bitmap_warp,
  bitmap_heavy,
  bitmap_group,
  sums_small,
  sums_warp,
  sums_heavy,
  sums_group,
  bin_count
};

/// The most rows of B that a thread merges.
constexpr int most_ways = 8;

/// As in spgemm_bins.cl.
struct Tally {
  int64_t entries = 0;
  std::array<int32_t, bin_count> tasks{};
  std::array<int32_t, bin_count> sizes{};
  std::array<int32_t, bin_count> longest{};
  std::array<int32_t, bin_count> widest{};
};

/// The tasks of one launch.
struct Tasks {
  Buffer list;  ///< Absent if the tasks are all the rows, in order.
  int64_t count = 0;
  /// The largest size of any task. Depending on the bin, it counts rows to merge, products to hash,
  /// quads (of 128 columns) to mark, or entries to sum or to hold in a table.
  int32_t size = 0;
  int32_t longest = 0;  ///< The most entries in a row whose columns are to be listed.
  int32_t widest = 0;   ///< The most columns from first to last of a row that is to be summed.
};

/// The tasks of all bins, one bin after another.
struct Bins {
  Tasks tasks(Bin first, Bin last) const;
  Tasks tasks(Bin bin) const { return tasks(bin, bin); }
  int64_t bytes() const { return list ? list.allocation->block.bytes : 0; }

  Tally tally;
  Buffer list{};
  /// The sums of a long row are split among tasks, with one task for every `task_entries` entries.
  int32_t task_entries = INT32_MAX;
  int32_t lane_bits = 0;  ///< As in `Strategy`.
};

/// How a product's rows are counted and binned, as far as the operands' sizes decide that.
struct Strategy {
  /// `bytes` is the scratch that the product may use.
  static Strategy of(const Csr& a, const Csr& b, int64_t bytes);

  /// If positive, all rows are first counted in small hash tables, and those up to this length are
  /// summed there too.
  int32_t table_length = 0;
  int32_t lane_bits = 0;   ///< A row in a table has 2^`lane_bits` lanes.
  int32_t most_steps = 0;  ///< A table gives up on a row that takes more steps.
  /// The host does not wait for the first sorting. One kernel then counts all the rows that the
  /// tables gave up on.
  bool is_blind = false;
  /// A row with more products gets a whole work-group. In a blind survey, each entry of A counts as
  /// a warp of products too.
  int32_t warp_work = 16384;
};

/// Collects the facts about each row of a batch that decide its bins.
class RowSurvey {
 public:
  /// A blind survey takes less than twice as much.
  static constexpr int64_t bytes_per_row = 43;

  /// The rows of `a` have about `mean_length` entries. The constructor queues the first sorting,
  /// which bins the rows by their products. Rows that repeat the previous row are left out.
  RowSurvey(const Csr& a, const Csr& b, int64_t mean_length, const Strategy& strategy);

  /// Returns the bins of the first sorting. A blind survey knows them only after `by_length`.
  Bins by_products();
  /// Bins the rows by their `lengths`, which must be known. At most `spare_tasks` tasks are made
  /// beyond one for each row.
  Bins by_length(int32_t task_entries, int64_t spare_tasks);

  /// Turns the `lengths` into offsets that start at `first_entry`.
  void write_offsets(const Dense& offsets, int64_t first_entry) const;

  const Buffer& reaches() const { return reaches_; }
  const Buffer& repeats() const { return repeats_; }
  const Buffer& lengths() const { return lengths_; }
  /// In a blind survey, the rows whose lengths are still to be counted, after an item that counts
  /// them.
  Buffer uncounted() const { return tallies_ + sizeof(Tallies); }

 private:
  using Tallies = std::array<Tally, 2>;  ///< One for each sorting.

  void list_tasks(Bins& bins, const Buffer& row_bins, const Buffer& places,
                  const Buffer& tally) const;

  Csr a_;
  Strategy strategy_;
  Module& module_;
  Buffer repeats_;
  Buffer reaches_;
  Buffer lengths_;
  Buffer first_bins_;
  Buffer places_;
  Buffer tallies_;
  Tallies known_{};
};

/// The rows [first, first + count) of a pattern. The offsets and `nnz` still refer to the whole
/// pattern.
inline Csr some_rows(Csr csr, int64_t first, int64_t count) {
  csr.offsets = csr.offsets + first * size_of(csr.offset_type);
  csr.rows = count;
  return csr;
}

}  // namespace sparsum::gpu
