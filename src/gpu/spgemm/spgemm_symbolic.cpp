#include "gpu/spgemm/spgemm_symbolic.hpp"

#include "gpu/primitives/coop_group.hpp"
#include "gpu/spgemm/spgemm_short.hpp"

namespace sparsum::gpu {
namespace {

/// The bytes of staging for each member of a cooperative group. The same memory holds the member's
/// share of the walk.
constexpr int64_t staging_bytes = 32;

/// Runs a kernel that counts the rows' columns or, given `c`, lists them. Its accumulator has
/// `wanted` units, or as many as there is room for.
void run_kernel(const char* kernel, bool by_warps, const Tasks& tasks, int64_t wanted,
                int64_t unit_bytes, const Csr& a, const Csr& b, const RowSurvey& survey,
                const Csr& c, bool is_blind = false) {
  if (tasks.count == 0) return;
  const CoopGroup coop(device_of(a.offsets), by_warps, staging_bytes);
  Program program{"coop_group", "spgemm_task", "spgemm_walk", "spgemm_hash", "spgemm_bitmap"};
  program.type("Offset", a.offset_type).type("ResultOffset", c.offset_type);
  program.constant("IS_BLIND", is_blind ? 1 : 0).registers(40);
  const auto units = static_cast<int32_t>(std::min(wanted, coop.room() / unit_bytes));
  coop.launch(coop.load(program), kernel, tasks.count, units * unit_bytes, tasks.list,
              static_cast<bool>(tasks.list), tasks.count, survey.reaches(), a.offsets, a.columns,
              b.offsets, b.columns, survey.lengths(), static_cast<bool>(c.columns), c.offsets,
              c.columns, units);
}

/// Each kernel runs twice: to count, and then, given `c`, to list.
void find_columns(const Csr& a, const Csr& b, const RowSurvey& survey, const Bins& bins,
                  const Csr& c) {
  const bool lists = static_cast<bool>(c.columns);
  const auto mark = [&](bool by_warps, const Tasks& tasks) {
    run_kernel("mark_columns", by_warps, tasks, tasks.size, 16, a, b, survey, c);
  };
  const auto hash = [&](bool by_warps, const Tasks& tasks) {
    run_kernel("hash_columns", by_warps, tasks, lists ? tasks.longest : tasks.size, lists ? 16 : 8,
               a, b, survey, c);
  };
  mark(false, bins.tasks(bitmap_heavy, bitmap_group));
  mark(true, bins.tasks(bitmap_warp));
  mark(true, bins.tasks(bitmap_small));
  hash(false, bins.tasks(hash_group));
  hash(true, bins.tasks(hash_warp));
}

}  // namespace

void count_columns(const Csr& a, const Csr& b, const RowSurvey& survey, const Bins& bins) {
  find_columns(a, b, survey, bins, {.offset_type = a.offset_type});
  count_short_rows(a, b, bins, survey.lengths());
}

void count_blindly(const Csr& a, const Csr& b, const RowSurvey& survey) {
  // A bitmap serves every row if a few windows cover all the columns.
  constexpr int64_t most_quads = 1 << 13;
  constexpr int64_t groups_per_unit = 6;
  const int64_t quads = b.cols / 128 + 1;
  const bool marks = quads <= most_quads;
  const Tasks tasks{
      survey.uncounted(),
      std::min(a.rows, groups_per_unit * device_of(a.offsets).traits().compute_units)};
  run_kernel(marks ? "mark_columns" : "hash_columns", false, tasks, marks ? quads : INT32_MAX,
             marks ? 16 : 8, a, b, survey, {.offset_type = a.offset_type}, true);
}

void list_columns(const Csr& a, const Csr& b, const RowSurvey& survey, const Bins& bins,
                  const Csr& c) {
  find_columns(a, b, survey, bins, c);
}

}  // namespace sparsum::gpu
