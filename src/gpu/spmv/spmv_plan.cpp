// The GPU's plan. Once the matrix streams at full speed, what is left is the gather from x, and
// the inspector has two remedies for entries that scatter:
//  - If a few columns take most of the entries, x is copied busiest column first before each
//    product, so that those columns share cache lines and stay in the caches.
//  - Otherwise, if x outgrows the cache, the columns are cut into panels that run in turn.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/scan.hpp"
#include "gpu/primitives/small.hpp"
#include "gpu/primitives/sort.hpp"
#include "gpu/spmv/spmv.hpp"
#include "gpu/spmv/spmv_slices.hpp"

namespace sparsum::gpu {
namespace {

constexpr int64_t sample_length = 1 << 14;
constexpr int64_t max_samples = 64;
constexpr int64_t line_bytes = 128;
/// Class c holds the columns whose count of uses has c leading zeros.
constexpr int classes = 33;
using ClassSizes = std::array<int32_t, classes>;

Module& column_kernels(const Csr& a) {
  return device_of(a.offsets).load(Program{"columns"}
                                       .type("Offset", a.offset_type)
                                       .constant("SAMPLE_LENGTH", sample_length)
                                       .constant("CLASSES", classes));
}

/// Whether the busiest eighth of the columns takes over half of the entries.
bool is_skewed(const ClassSizes& sizes, int64_t cols) {
  double all_uses = 0;
  double busy_uses = 0;
  int64_t busy_left = cols / 8;
  for (int c = 0; c < classes - 1; ++c) {
    const double uses = std::exp2(classes - 2 - c);
    const int64_t busy = std::min<int64_t>(sizes[c], busy_left);
    all_uses += uses * sizes[c];
    busy_uses += uses * static_cast<double>(busy);
    busy_left -= busy;
  }
  return 2 * busy_uses > all_uses;
}

/// A panel's part of x gets a third of the cache, since large caches keep two copies of data that
/// all compute units read. Each panel reads and writes y again, so a row must have a few entries in
/// each panel.
int64_t panel_count(const Csr& a, DType dtype) {
  const int64_t panel_bytes = device_of(a.offsets).traits().cache_bytes / 3;
  if (panel_bytes == 0) return 1;
  return std::clamp<int64_t>(a.nnz / a.rows / 3, 1, ceil_div(a.cols * size_of(dtype), panel_bytes));
}

/// A copy of the values beside the shared pattern. The kernel for CSR has the shortest chain of
/// dependent loads, which decides the time of a small product.
class TiledLayout final : public SpmvLayout {
 public:
  TiledLayout(const Csr& a, const Algebra& algebra, bool has_values, Arena& arena)
      : a_(a),
        algebra_(algebra),
        tiling_(a, spmv_path(a, algebra.dtype), arena.take(spmv_scratch_bytes(a, algebra))) {
    if (has_values) values_.data = arena.take(a.nnz * size_of(algebra.dtype));
    tiling_.cut(device_of(a.offsets).load(Program{"merge_path"}.type("Offset", a.offset_type)), a);
  }

  void load(const Values& values) override {
    copy(Dense::vector(values_.data, a_.nnz, algebra_.dtype), values);
  }

  void run(const SpmvVectors& vectors) override { spmv(a_, values_, algebra_, vectors, tiling_); }

  std::string describe() const override {
    return fmt::format("CSR, {} tile{}", tiling_.tiles, tiling_.tiles == 1 ? "" : "s");
  }

 private:
  Csr a_;
  Algebra algebra_;
  Tiling tiling_;
  Values values_;
};

class SlicedLayout final : public SpmvLayout {
 public:
  SlicedLayout(Csr a, const Algebra& algebra, bool has_values, Arena& arena)
      : algebra_(algebra), cols_(a.cols), nnz_(a.nnz) {
    const bool scattered = scatters(a, algebra.dtype);
    // Copying x pays only if its elements are used more than once or twice.
    const bool relabelled = scattered && a.nnz >= 2 * a.cols && relabel_if_skewed(a, arena);
    const int64_t count = scattered && !relabelled ? panel_count(a, algebra.dtype) : 1;
    if (count == 1) {
      panels_.emplace_back(Panel{a, a.offsets, relabelled_x_.size()}, algebra, has_values, arena);
      return;
    }
    Buffer starts = a.offsets;
    for (int64_t p = 1; p <= count; ++p) {
      Csr part = a;
      part.offsets = Dense::allocate(a.runtime(), {a.rows + 1}, a.offset_type).buffer;
      Buffer ends = Dense::allocate(a.runtime(), {a.rows}, a.offset_type).buffer;
      column_kernels(a).launch("cut_panel", threads(a.rows), a.offsets, a.columns, a.rows,
                               a.cols * p / count, starts, ends, part.offsets);
      exclusive_scan(part.offset_array());
      part.nnz = fetch_index(part.offset_array(), a.rows);
      panels_.emplace_back(Panel{part, starts}, algebra, has_values, arena);
      starts = std::move(ends);
    }
  }

  void load(const Values& values) override {
    for (SlicedPanel& panel : panels_) panel.load(values);
  }

  void run(const SpmvVectors& given) override {
    SpmvVectors vectors = given;
    if (labels_) {
      scatter(relabelled_x_, Dense::vector(given.x, cols_, algebra_.dtype), labels_);
      vectors.x = relabelled_x_.buffer;
    }
    for (SlicedPanel& panel : panels_) {
      panel.run(vectors);
      vectors.old = OldValue::added;
    }
  }

  std::string describe() const override {
    const auto total = [&](int64_t (SlicedPanel::*part)() const) {
      return std::transform_reduce(panels_.begin(), panels_.end(), int64_t{0}, std::plus(),
                                   std::mem_fn(part));
    };
    const int64_t blocks = total(&SlicedPanel::blocks);
    std::string text = fmt::format("row slices, {} block{}", blocks, blocks == 1 ? "" : "s");
    if (panels_.size() > 1) text += fmt::format(" in {} column panels", panels_.size());
    if (const int64_t windows = total(&SlicedPanel::windows)) {
      text += fmt::format(" ({} with x in local memory)", windows);
    }
    if (const int64_t coded = total(&SlicedPanel::coded_blocks)) {
      text += fmt::format(", {} with values as bytes", coded);
    }
    if (labels_) text += ", busiest columns first";
    const auto entries = static_cast<double>(nnz_);
    return text +
           fmt::format(", {:.2f} index bytes per entry, {:.0f}% of lanes busy",
                       static_cast<double>(total(&SlicedPanel::index_bytes)) / entries,
                       100 * entries / static_cast<double>(total(&SlicedPanel::steps) * warp_size));
  }

 private:
  /// Gives `a` new column numbers, by falling class and in the old order within each.
  bool relabel_if_skewed(Csr& a, Arena& arena) {
    Module& module = column_kernels(a);
    const Dense uses = Dense::allocate(a.runtime(), {a.cols}, DType::int32);
    fill(uses, Element::of(int32_t{0}));
    module.launch("count_uses", threads(a.nnz), a.columns, a.nnz, uses.buffer);
    const Buffer class_sizes = to_device(a.runtime(), ClassSizes{});
    module.launch("classify", threads(a.cols), uses.buffer, a.cols, class_sizes);
    const auto sizes = fetch<ClassSizes>(class_sizes);
    if (!is_skewed(sizes, a.cols)) return false;

    labels_ = arena.take<int32_t>(a.cols);
    module.launch("invert", threads(a.cols),
                  sort(numbered(uses, DType::int32), bit_width(classes)).payloads->buffer, a.cols,
                  labels_);
    const int64_t used = a.cols - sizes.back();
    relabelled_x_ = Dense::vector(arena.take(used * size_of(algebra_.dtype)), used, algebra_.dtype);
    const Dense columns = Dense::allocate(a.runtime(), {a.nnz}, DType::int32);
    copy(columns, Values{labels_, a.columns});
    a.columns = columns.buffer;
    return true;
  }

  Algebra algebra_;
  int64_t cols_;
  int64_t nnz_;
  std::vector<SlicedPanel> panels_;
  Buffer labels_;
  Dense relabelled_x_;
};

}  // namespace

bool scatters(const Csr& a, DType dtype) {
  const int64_t samples = std::min(max_samples, a.nnz / sample_length);
  if (samples == 0 || a.cols * size_of(dtype) < sample_length * line_bytes / 2) return false;
  const Buffer lines = to_device(a.runtime(), int32_t{0});
  column_kernels(a).launch("count_lines", groups(samples), a.columns, a.nnz / samples,
                           static_cast<int32_t>(line_bytes / size_of(dtype)), lines);
  return fetch<int32_t>(lines) > samples * sample_length / 3;
}

std::unique_ptr<SpmvLayout> plan_spmv(const Csr& a, const Algebra& algebra, bool has_values,
                                      Arena& arena) {
  // A matrix of this size stays in the cache, where its layout matters less than its launches.
  constexpr int64_t most_cost_for_tiles = 1 << 21;
  if (is_small(a.nnz + a.rows, most_cost_for_tiles)) {
    return std::make_unique<TiledLayout>(a, algebra, has_values, arena);
  }
  return std::make_unique<SlicedLayout>(a, algebra, has_values, arena);
}

}  // namespace sparsum::gpu
