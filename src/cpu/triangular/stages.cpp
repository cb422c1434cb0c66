// Level scheduling by runs of rows. The levels of single rows are scattered through memory, so
// neighbouring rows stay together wherever that does not delay them. On a grid, a run is a line or
// a few lines. A triangle is one run if it has too little work in each stage, or if there is one
// thread.
#include "cpu/triangular/stages.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "core/parallel.hpp"
#include "sparsum/device.hpp"

namespace sparsum::cpu {
namespace {

/// Work is counted in entries and rows. A thread's share of a stage must outweigh the barrier.
constexpr int64_t least_share = 1500;
constexpr int64_t least_parallel_work = 1 << 17;
/// A thread that has waited for this many looks at a counter does the work that others left.
constexpr int patience = 2000;

struct StagedRun {
  Run run;
  int32_t stage;
};

/// Cuts the sweep into runs. Each run holds its own number of entries.
std::vector<StagedRun> cut_into_runs(const Triangle& triangle, int64_t most_work) {
  const auto* const begins = triangle.begins.buffer.as<const int64_t>();
  const auto* const ends = triangle.ends.buffer.as<const int64_t>();
  const auto* const columns = triangle.csr.columns.as<const int32_t>();
  std::vector<int32_t> stage_of(triangle.csr.rows);
  std::vector<StagedRun> runs;
  StagedRun open{};
  for (int32_t step = 0; step < triangle.csr.rows; ++step) {
    const int64_t row = triangle.row_at(step);
    int32_t earliest = 0;  // The first stage that the rows before the open run allow.
    bool needs_open = false;
    for (int64_t p = begins[row]; p < ends[row]; ++p) {
      const bool is_open = triangle.row_at(columns[p]) >= open.run.first_step;
      needs_open |= is_open;
      earliest = std::max(earliest, is_open ? 0 : stage_of[columns[p]] + 1);
    }
    const bool fits = needs_open ? earliest <= open.stage : earliest == open.stage;
    if (!fits || open.run.earlier_entries + open.run.steps >= most_work) {
      runs.push_back(open);
      open = {{step, 0, 0}, std::max(earliest, needs_open ? open.stage + 1 : 0)};
    }
    ++open.run.steps;
    open.run.earlier_entries += ends[row] - begins[row];
    stage_of[row] = open.stage;
  }
  runs.push_back(open);
  return runs;
}

struct alignas(64) Counter {
  std::atomic<int64_t> count = 0;
};

}  // namespace

Stages::Stages(const Triangle& triangle) {
  const int64_t rows = triangle.csr.rows;
  const int64_t entries = std::transform_reduce(
      triangle.ends.buffer.as<const int64_t>(), triangle.ends.buffer.as<const int64_t>() + rows,
      triangle.begins.buffer.as<const int64_t>(), int64_t{0}, std::plus(), std::minus());
  runs_ = {{0, static_cast<int32_t>(rows), 0}, {0, 0, entries}};
  const int64_t work = entries + rows;
  if (work < least_parallel_work || thread_count() == 1) return;

  // Long runs stream well, and short runs make wide stages.
  const auto staged = cut_into_runs(triangle, std::clamp<int64_t>(work >> 14, 128, 1024));
  const int64_t stages = std::ranges::max(staged, {}, &StagedRun::stage).stage + 1;
  useful_threads_ = std::min(work / least_share, std::ssize(staged)) / stages;
  if (useful_threads_ < 3) {
    useful_threads_ = 1;
    return;
  }

  stage_starts_.assign(stages + 1, 0);
  for (const StagedRun& run : staged) ++stage_starts_[run.stage + 1];
  std::partial_sum(stage_starts_.begin(), stage_starts_.end(), stage_starts_.begin());
  std::vector<int32_t> next = stage_starts_;
  runs_.assign(staged.size() + 1, {});
  for (const auto& [run, stage] : staged) runs_[next[stage]++] = run;
  int64_t earlier = 0;
  for (Run& run : runs_) earlier += std::exchange(run.earlier_entries, earlier);
}

std::span<const Run> Stages::share_of(int64_t stage, int64_t share, int64_t shares) const {
  const int64_t count = stage_starts_[stage + 1] - stage_starts_[stage];
  const int64_t begin = count * share / shares;
  return runs().subspan(stage_starts_[stage] + begin, count * (share + 1) / shares - begin);
}

/// Each thread has its own share of every stage, and so finds its neighbours' results cached. A
/// thread waits only for shares that another has begun, so the sweep ends on any number of threads.
void Stages::sweep(FunctionRef<void(std::span<const Run>)> visit) const {
  const int64_t shares = std::min<int64_t>(useful_threads_, thread_count());
  if (shares == 1) return visit(runs());

  const int64_t stages = std::ssize(stage_starts_) - 1;
  std::vector<Counter> begun(shares);  // The stages in which each share has been begun.
  Counter done;                        // The shares that are done, in all stages.
  const auto take = [&](int64_t stage, int64_t share) {
    std::atomic<int64_t>& claim = begun[share].count;
    if (int64_t expected = stage;
        claim != stage || !claim.compare_exchange_strong(expected, stage + 1)) {
      return false;
    }
    visit(share_of(stage, share, shares));
    ++done.count;
    return true;
  };
  parallel_for(shares, [&](int64_t own) {
    bool had_to_help = false;
    for (int64_t stage = 0; (stage = done.count / shares) < stages;) {
      take(stage, own);
      int looks = std::exchange(had_to_help, false) ? patience : 0;
      for (; done.count < (stage + 1) * shares; ++looks) {
        if (looks > 50 * patience) std::this_thread::yield();
        if (looks != patience) continue;
        for (int64_t n = 1; n < shares; ++n) had_to_help |= take(stage, (own + n) % shares);
      }
    }
  });
}

}  // namespace sparsum::cpu
