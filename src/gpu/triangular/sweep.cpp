// Sweeps on a GPU. Where work-groups may wait, a sweep is one launch without barriers between its
// levels. Elsewhere each wide level is a launch, and one work-group takes each run of narrow
// levels. A substitution reads a copy of the triangle whose rows are in the order of the sweep.
#include "gpu/triangular/sweep.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/scan.hpp"
#include "gpu/runtime/runtime.hpp"
#include "gpu/triangular/levels.hpp"

namespace sparsum::gpu {
namespace {

/// The levels that are in flight in a substitution. Their loads hide behind the waits, but their
/// polls slow the cache.
constexpr int64_t levels_in_flight = 4;
/// Up to this many threads in a level, more lanes for each row cost nothing.
constexpr int64_t free_threads = 8192;
constexpr int64_t items_per_lane = 4;
/// The entries of earlier rows that a lane of a factorisation holds in registers.
constexpr int64_t awaited_per_lane = 8;
constexpr int64_t least_groups = 16;
constexpr int64_t most_groups_per_unit = 8;
/// One work-group takes a level of up to this many tasks for each thread, which saves a launch.
constexpr int64_t narrow_tasks_per_thread = 4;

class DeviceSweep final : public Sweep {
 public:
  DeviceSweep(Triangle given, const Levels& levels)
      : Sweep(std::move(given)),
        level_width_(ceil_div(triangle.csr.rows, levels.count)),
        mean_row_(ceil_div(levels.entries, triangle.csr.rows)),
        longest_row_(levels.longest_row),
        longest_whole_row_(levels.longest_whole_row) {
    Module& kernels = layout_kernels(triangle.csr);
    place_rows(kernels, levels);
    copy_columns(kernels, levels.entries);
    if (!may_wait()) find_level_starts(levels);
  }

  Substitution substitution(const Dense& values, const Diagonal& diagonal,
                            Buffer& room) const override {
    const int64_t count = sources_.size() + rows_.size();
    if (!room) room = Dense::allocate(device_, {count}, values.dtype).buffer;
    const Dense divisors = Dense::vector(room, rows_.size(), values.dtype);
    const Dense entries = Dense::vector(room, count, values.dtype).slice(rows_.size(), count);

    const int64_t lanes = this->lanes();
    Program program = program_for("substitute", values.dtype, lanes);
    program.constant("ITEMS", std::clamp<int64_t>(ceil_div(longest_row_, lanes), 1, items_per_lane))
        .constant("HAS_DIAGONAL", diagonal.elements ? 1 : 0)
        .parameters("TASK_PARAMETERS",
                    "GLOBAL const i32* columns, GLOBAL const Value* values, "
                    "GLOBAL const Value* diagonal, GLOBAL const Value* b, GLOBAL Value* x");
    const Slots slots{copy_offsets_.buffer, copy_offsets_.slice(1, rows_.size() + 1).buffer, lanes,
                      levels_in_flight, device_.allocate<uint32_t>(1)};
    Module* const module = &device_.load(program);
    module->launch("copy_values", threads(std::max(entries.size(), rows_.size())), values.buffer,
                   sources_.buffer, entries.size(), diagonal.elements.value_or(Dense{}).buffer,
                   rows_.buffer, rows_.size(), entries.buffer, divisors.buffer, slots.counter);
    return [=, this, owner = shared_from_this()](const Dense& b, const Dense& x) {
      run(*module, slots, x, b.shape[1], copy_columns_.buffer, entries.buffer, divisors.buffer,
          b.buffer, x.buffer);
    };
  }

  Dense factor(const Dense& values, const Dense& factors) const override {
    const DType real = real_type(values.dtype);
    const int64_t lanes = lanes_for_factors();
    const int64_t items = std::min<int64_t>(ceil_div(longest_whole_row_, lanes), items_per_lane);
    const auto most_steps =
        static_cast<int64_t>(std::bit_floor<uint64_t>(awaited_per_lane / items));
    const int64_t steps = std::min({lanes, in_warp(longest_row_), most_steps});
    Program program = program_for("eliminate", values.dtype, lanes);
    program.type("Real", real)
        .constant("BITS", real == DType::float32 ? 24 : 53)
        .constant("ITEMS", items)
        .constant("STEPS", steps)
        .registers(80)
        .parameters("TASK_PARAMETERS",
                    "GLOBAL const Offset* offsets, GLOBAL const i32* columns, "
                    "GLOBAL const i64* pivots, GLOBAL const Value* values, GLOBAL Value* work, "
                    "GLOBAL Value* factors, GLOBAL i32* replaced");
    const bool fits_registers = may_wait() && longest_whole_row_ <= items * lanes;
    const Dense work = Dense::allocate(device_, {fits_registers ? 0 : values.size()}, values.dtype);
    const Dense counters = Dense::allocate(device_, {2}, DType::int32);
    fill(counters, Element::of(int32_t{0}));
    const Dense replaced = counters.slice(1, 2);
    // A long row has much to do before its last wait, so it must start earlier.
    const int64_t flight = std::clamp<int64_t>(longest_row_ / 4, 8, 64);
    run(device_.load(program), {begins_.buffer, ends_.buffer, lanes, flight, counters.buffer},
        factors, 1, triangle.csr.offsets, triangle.csr.columns, triangle.ends.buffer, values.buffer,
        work.buffer, factors.buffer, replaced.buffer);
    return replaced;
  }

 private:
  /// How one kind of sweep finds each slot's entries, and how many threads it gives them.
  struct Slots {
    Buffer begins;
    Buffer ends;
    int64_t lanes;
    int64_t flight;  ///< The levels that are in flight.
    Buffer counter;
  };

  bool may_wait() const { return device_.traits().groups_may_wait(); }
  DType offset_type() const { return triangle.csr.offset_type; }

  /// The lanes for each row of a substitution. They suffice for the mean row, and for the longest
  /// row if the levels are narrow. A level fills a warp, so that few slots stay empty.
  int64_t lanes() const {
    if (!may_wait()) return 1;
    const int64_t entries =
        std::max(mean_row_, std::min(longest_row_, items_per_lane * free_threads / level_width_));
    return in_warp(std::max(ceil_div(entries, items_per_lane), warp_size / level_width_));
  }

  /// They are no fewer, so the gaps between the levels suffice. If the levels are narrow, each
  /// entry gets a lane, which lets a row wait for more earlier rows at once.
  int64_t lanes_for_factors() const {
    if (!may_wait()) return 1;
    const int64_t for_mean = ceil_div(triangle.csr.nnz, 2 * triangle.csr.rows);
    const int64_t for_longest = level_width_ <= 2 * free_threads ? longest_whole_row_ : 0;
    return in_warp(std::max({lanes(), for_mean, for_longest}));
  }

  void place_rows(Module& kernels, const Levels& levels) {
    const int64_t order = triangle.csr.rows;
    const int64_t gap = may_wait() ? warp_size / lanes() - 1 : 0;
    const int64_t slots = order + gap * (levels.count - 1);
    if (slots > max_dimension)
      fail(ErrorKind::value, "the triangle has too many rows and levels for a GPU");
    rows_ = Dense::allocate(device_, {slots}, DType::int32);
    begins_ = Dense::allocate(device_, {slots}, offset_type());
    ends_ = Dense::allocate(device_, {slots}, offset_type());
    copy_offsets_ = Dense::allocate(device_, {slots + 1}, offset_type());
    kernels.launch("place_rows", threads(order), levels.rows.buffer, levels.of_rows.buffer, order,
                   levels.is_reversed, static_cast<int32_t>(levels.count - 1),
                   static_cast<int32_t>(gap), triangle.begins.buffer, triangle.ends.buffer,
                   rows_.buffer, begins_.buffer, ends_.buffer, copy_offsets_.buffer);
    exclusive_scan(copy_offsets_);
  }

  void copy_columns(Module& kernels, int64_t entries) {
    sources_ = Dense::allocate(device_, {entries}, offset_type());
    copy_columns_ = Dense::allocate(device_, {entries}, DType::int32);
    if (entries == 0) return;
    const int64_t lanes = in_warp(std::max(mean_row_ / 2, longest_row_ / 64));
    kernels.launch("copy_columns", threads(rows_.size() * lanes), triangle.csr.columns,
                   begins_.buffer, copy_offsets_.buffer, rows_.size(), static_cast<int32_t>(lanes),
                   copy_columns_.buffer, sources_.buffer);
  }

  void find_level_starts(const Levels& levels) {
    std::vector<int32_t> sorted(levels.of_rows.size());
    device_.download(sorted.data(), levels.of_rows.buffer, levels.of_rows.bytes());
    for (int64_t level = 0; level <= levels.count; ++level) {
      const auto first =
          std::ranges::lower_bound(sorted, levels.is_reversed ? levels.count - level : level);
      starts_.push_back(levels.is_reversed ? sorted.end() - first : first - sorted.begin());
    }
    device_starts_ = device_.allocate<int64_t>(levels.count + 1);
    device_.upload(device_starts_, starts_.data(), std::ssize(std::as_bytes(std::span(starts_))));
  }

  Program program_for(std::string_view task, DType dtype, int64_t lanes) const {
    Program program{"await", task, "sweep"};
    program.over(dtype).type("Offset", offset_type()).constant("LANES", lanes);
    program.define({size_of(dtype) == 4 ? "typedef u32 Word;\n" : "typedef u64 Word;\n"});
    return program;
  }

  template <class... Task>
  void run(Module& module, const Slots& slots, const Dense& results, int64_t width,
           const Task&... task) const {
    const auto& [begins, ends, lanes, flight, counter] = slots;
    const int64_t group_size = device_.traits().group_size;
    if (may_wait()) {
      Element pending{.size = static_cast<int>(size_of(results.dtype))};
      pending.bytes.fill(std::byte{0xFF});
      fill(results, pending);
      const int64_t all = rows_.size() * lanes * width;
      const int64_t wanted = flight * (level_width_ * lanes + warp_size) * width;
      const int64_t most = most_groups_per_unit * device_.traits().compute_units * group_size;
      const int64_t least = least_groups * group_size;
      return module.launch("sweep", threads(std::min(all, std::clamp(wanted, least, most))),
                           rows_.buffer, begins, ends, rows_.size(), width, counter, task...);
    }
    const auto tasks_in = [&](int64_t level) {
      return (starts_[level + 1] - starts_[level]) * width;
    };
    const auto is_narrow = [&](int64_t level) {
      return level + 1 < std::ssize(starts_) &&
             tasks_in(level) <= narrow_tasks_per_thread * group_size;
    };
    for (int64_t first = 0, last = 0; first + 1 < std::ssize(starts_); first = ++last) {
      while (is_narrow(last) && is_narrow(last + 1)) ++last;
      module.launch("sweep", last > first ? groups(1) : threads(tasks_in(first)), rows_.buffer,
                    begins, ends, device_starts_, first, last, width, task...);
    }
  }

  GpuRuntime& device_ = device_of(triangle.csr.offsets);
  int64_t level_width_;  ///< The mean number of rows in a level.
  int64_t mean_row_;
  int64_t longest_row_;
  int64_t longest_whole_row_;
  // Each slot's row, or -1, and that row's entries.
  Dense rows_;
  Dense begins_;
  Dense ends_;
  // The copy of the triangle, and where each of its entries comes from.
  Dense copy_offsets_;
  Dense copy_columns_;
  Dense sources_;
  // The first slot of each level, if work-groups cannot wait.
  std::vector<int64_t> starts_;
  Buffer device_starts_;
};

}  // namespace

std::shared_ptr<const Sweep> sweep_of(Triangle triangle) {
  const Levels levels = levels_of(triangle);
  return std::make_shared<DeviceSweep>(std::move(triangle), levels);
}

Sweeps sweeps_of(Triangle lower, Triangle upper) {
  const auto [forward, backward] = levels_of(lower, upper);
  return {std::make_shared<DeviceSweep>(std::move(lower), forward),
          std::make_shared<DeviceSweep>(std::move(upper), backward)};
}

}  // namespace sparsum::gpu
