#include "gpu/spgemm/spgemm_bins.hpp"

#include <cmath>
#include <numeric>

#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/scan.hpp"
#include "gpu/primitives/small.hpp"
#include "gpu/spgemm/spgemm_repeats.hpp"
#include "gpu/spgemm/spgemm_table.hpp"

namespace sparsum::gpu {
namespace {

constexpr int64_t task_bytes = 8;

/// Above this many products, the kernels for each kind of row repay a second wait for the device.
constexpr int64_t most_blind_products = 1 << 22;
/// The mean length of B's rows, up to which subwarps beat the other kernels on a large product.
constexpr double longest_thin_row = 12;
/// The threads that keep a compute unit busy.
constexpr int64_t lanes_per_unit = 768;
/// With so few rows, each row that leaves the tables can have a work-group.
constexpr int64_t most_rows_for_groups = 16384;

/// The upper limits for a row of each kind.
constexpr std::array<std::pair<std::string_view, int>, 10> limits = {{
    {"MERGE_WAYS", most_ways},
    {"MERGE_NEAR_PRODUCTS", 128},  // If its rows of B are those of its neighbours.
    {"MERGE_FAR_PRODUCTS", 12},
    {"HASH_WARP_PRODUCTS", 768},
    {"BITMAP_SMALL_QUADS", 160},  // Of 128 columns each.
    {"BITMAP_WARP_QUADS", 400},
    {"SUMS_SMALL_LENGTH", 192},
    {"SUMS_WARP_LENGTH", 512},
    {"BLIND_QUADS", 2048},
    {"LIGHT_PRODUCTS", 65536},
}};

Program bins_program(DType offset_type) {
  constexpr std::array<std::string_view, bin_count + 1> names = {
      "IDLE",         "TABLE",      "MERGE",      "SORT_32",      "SORT_64",     "SORT_128",
      "SORT_256",     "HASH_WARP",  "HASH_GROUP", "BITMAP_SMALL", "BITMAP_WARP", "BITMAP_HEAVY",
      "BITMAP_GROUP", "SUMS_SMALL", "SUMS_WARP",  "SUMS_HEAVY",   "SUMS_GROUP",  "BINS"};
  Program program{"spgemm_task", "spgemm_bins"};
  for (int bin = 0; bin <= bin_count; ++bin) program.constant(names[bin], bin);
  for (const auto& [name, value] : limits) program.constant(name, value);
  return program.type("Offset", offset_type).registers(32);
}

int64_t task_count(const Tally& tally, int first = 0, int end = bin_count) {
  return std::accumulate(tally.tasks.begin() + first, tally.tasks.begin() + end, int64_t{0});
}

void clear(const Buffer& memory, int64_t bytes) {
  fill(Dense::vector(memory, bytes / 8, DType::int64), Element::of(int64_t{0}));
}

}  // namespace

Tasks Bins::tasks(Bin first, Bin last) const {
  return {list ? list + task_bytes * task_count(tally, 0, first) : Buffer{},
          task_count(tally, first, last + 1), std::max(tally.sizes[first], tally.sizes[last]),
          std::max(tally.longest[first], tally.longest[last]),
          std::max(tally.widest[first], tally.widest[last])};
}

Strategy Strategy::of(const Csr& a, const Csr& b, int64_t bytes) {
  const double a_length = static_cast<double>(a.nnz) / static_cast<double>(a.rows);
  const double b_length = static_cast<double>(b.nnz) / static_cast<double>(b.rows);
  const auto products = static_cast<int64_t>(static_cast<double>(a.nnz) * std::max(b_length, 1.0));
  Strategy strategy;
  strategy.is_blind = is_small(std::max(products, 16 * a.rows), most_blind_products) &&
                      2 * RowSurvey::bytes_per_row * a.rows <= bytes;
  // Many short rows of B, as in a Galerkin product, are too many to merge and too short for a warp.
  const bool is_wide_by_thin =
      a_length > most_ways && b_length <= longest_thin_row && a_length >= 2 * b_length;
  if (!strategy.is_blind && !is_wide_by_thin) return strategy;

  // A row of B takes about two steps. Few rows take more lanes, while the device holds them all.
  const int64_t spare_lanes = device_of(a.offsets).traits().compute_units * lanes_per_unit / a.rows;
  const int64_t lanes = std::max(static_cast<int64_t>(std::ceil(b_length / 2)), spare_lanes);
  strategy.lane_bits = std::clamp(bit_width(std::max<int64_t>(lanes, 1) - 1), 2, 5);
  strategy.table_length = std::min(16 << strategy.lane_bits, 128);
  // A small product lasts as long as its slowest row, so busy rows leave the tables early.
  strategy.most_steps = strategy.is_blind ? 32 : 1024;
  if (strategy.is_blind) strategy.warp_work = a.rows <= most_rows_for_groups ? 0 : 1024;
  return strategy;
}

RowSurvey::RowSurvey(const Csr& a, const Csr& b, int64_t mean_length, const Strategy& strategy)
    : a_(a),
      strategy_(strategy),
      module_(device_of(a.offsets).load(bins_program(a.offset_type))),
      repeats_(strategy.table_length > 0 ? Buffer{} : find_repeats(a, b, mean_length)),
      reaches_(a.runtime().allocate(16 * a.rows)),
      lengths_(a.runtime().allocate<int32_t>(a.rows)),
      first_bins_(a.runtime().allocate(a.rows)),
      places_(a.runtime().allocate<int32_t>(a.rows)),
      tallies_(a.runtime().allocate(int64_t{sizeof(Tallies)} +
                                    task_bytes * (strategy.is_blind ? 1 + a.rows : 1))) {
  clear(tallies_, sizeof(Tallies) + task_bytes);
  if (strategy.table_length > 0) {
    count_in_tables(a, b, strategy, lengths_, strategy.is_blind ? uncounted() : Buffer{});
  }
  // Most rows are settled by the tables, and the others must not hold up a small product.
  const int32_t lanes =
      strategy.table_length > 0 && !strategy.is_blind ? 1 : lanes_for(mean_length);
  module_.launch("bin_by_products", threads(a.rows * lanes), a.offsets, a.columns,
                 static_cast<int32_t>(a.rows), b.offsets, b.columns, repeats_, lanes,
                 strategy.table_length, strategy.is_blind, strategy.warp_work, reaches_, lengths_,
                 first_bins_, places_, tallies_);
}

Bins RowSurvey::by_products() {
  Bins bins{strategy_.is_blind ? known_[0] : fetch<Tally>(tallies_)};
  // The rows in tables need no list until they are summed.
  if (task_count(bins.tally, merge) > 0) list_tasks(bins, first_bins_, places_, tallies_);
  return bins;
}

Bins RowSurvey::by_length(int32_t task_entries, int64_t spare_tasks) {
  const Buffer row_bins = a_.runtime().allocate(a_.rows);
  const Buffer places = strategy_.is_blind ? a_.runtime().allocate<int32_t>(a_.rows) : places_;
  const Buffer tally = tallies_ + sizeof(Tally);
  module_.launch("bin_by_length", threads(a_.rows), a_.offsets, static_cast<int32_t>(a_.rows),
                 reaches_, static_cast<bool>(repeats_), repeats_, lengths_, first_bins_,
                 task_entries, row_bins, places, tally);
  known_ = fetch<Tallies>(tallies_);
  Bins bins{.tally = known_[1], .task_entries = task_entries, .lane_bits = strategy_.lane_bits};
  if (task_count(bins.tally) > a_.rows + spare_tasks) {
    clear(tally, sizeof(Tally));
    return by_length(
        static_cast<int32_t>(std::min(bins.tally.entries / spare_tasks + 1, max_dimension)),
        spare_tasks);
  }
  for (const Bin bin : {table, merge}) bins.tally.sizes[bin] = known_[0].sizes[bin];
  list_tasks(bins, row_bins, places, tally);
  return bins;
}

void RowSurvey::write_offsets(const Dense& offsets, int64_t first_entry) const {
  scan_into(offsets, Dense::vector(lengths_, a_.rows, DType::int32), first_entry);
}

void RowSurvey::list_tasks(Bins& bins, const Buffer& row_bins, const Buffer& places,
                           const Buffer& tally) const {
  const int64_t count = task_count(bins.tally);
  const bool all_alike = count == a_.rows && std::ranges::max(bins.tally.tasks) == count &&
                         bins.tasks(sums_heavy, sums_group).size <= bins.task_entries;
  if (all_alike) return;
  bins.list = a_.runtime().allocate(count * task_bytes);
  module_.launch("list_tasks", threads(a_.rows), static_cast<int32_t>(a_.rows), row_bins, places,
                 lengths_, bins.task_entries, tally, bins.list);
}

}  // namespace sparsum::gpu
