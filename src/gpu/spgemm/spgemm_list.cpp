#include "gpu/spgemm/spgemm_list.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "gpu/primitives/coop_group.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/evaluate.hpp"
#include "gpu/primitives/scan.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/primitives/sort.hpp"
#include "gpu/spgemm/spgemm_numeric.hpp"

namespace sparsum::gpu {
namespace {

/// A warp takes 256 words at a time, and a tile may run past its share to the end of a sum.
constexpr int64_t tile_words = 224;
constexpr int64_t list_tile_bytes = 16;

/// The products are sorted in batches, which take this much scratch for each.
constexpr int64_t batch_bytes_per_product = 32;
constexpr int64_t largest_batch = 1 << 24;
/// With room for less, the launches of the batches would take longer than their work.
constexpr int64_t smallest_batch = 1 << 19;

class ListLayout final : public SpgemmLayout {
 public:
  ListLayout(Csr a, Csr b, Csr c) : a_(std::move(a)), b_(std::move(b)), c_(std::move(c)) {}

  /// Returns false if the list cannot be made.
  bool build(int64_t room) {
    // Room is set aside for the pool's rounding, and for the arrays that `measure` makes.
    room -= room / 16 + ScratchLimit::least + 12 * a_.nnz + 8 * a_.rows;
    if (room < 4 * c_.nnz) return false;
    const std::vector<int64_t> row_firsts = measure();
    products_ = row_firsts.back();
    if (products_ > max_dimension - tile_words) return false;
    tile_count_ = ceil_div(products_, tile_words);
    const int64_t batch =
        std::min((room - word_bytes() - tile_bytes()) / batch_bytes_per_product, largest_batch);
    if (batch < std::min(products_, smallest_batch)) return false;

    words_ = device_.allocate(word_bytes());
    tiles_ = device_.allocate(tile_bytes());
    const Buffer overflows = to_device(device_, int32_t{0});
    for (auto first = row_firsts.begin(); *first < products_;) {
      const auto end = std::upper_bound(first, row_firsts.end(), *first + batch) - 1;
      if (end == first) return false;
      if (*end > *first)
        list_rows(first - row_firsts.begin(), end - row_firsts.begin(), *first, *end - *first,
                  overflows);
      first = end;
    }
    firsts_ = {};
    return fetch<int32_t>(overflows) == 0;
  }

  const Csr& pattern() const override { return c_; }
  int64_t bytes() const override {
    return Pool::size_class(word_bytes()) + Pool::size_class(tile_bytes()) +
           Pool::size_class(4 * a_.nnz);
  }

  void relocate(FunctionRef<void(Buffer&, int64_t)> move) override {
    move(words_, word_bytes());
    move(tiles_, tile_bytes());
    move(b_starts_, 4 * a_.nnz);
  }

  void run(const OperandValues& v, const Buffer& result) override {
    const int64_t variant = form_of(v.a) << 16 | form_of(v.b);
    if (sums_ == nullptr || variant != variant_) {
      Program program{"coop_group", "scaling", "spgemm_values", "spgemm_list", "spgemm_list_sums"};
      program.type("Offset", DType::int32).constant("TILE_WORDS", tile_words).registers(64);
      sums_ = &CoopGroup(device_, true, 0).load(reading(program, v));
      variant_ = variant;
    }
    sums_->launch("sum_listed", warps(tile_count_, CoopGroup::most_warps), tiles_, tile_count_,
                  words_, b_bits_, b_starts_, v.a.data, v.a.order, v.b.data, v.b.order, result,
                  v.scaling.alpha, v.scaling.beta, v.scaling.scales, v.scaling.old,
                  v.algebra.multiply());
  }

 private:
  int64_t word_bytes() const { return 4 * products_; }
  int64_t tile_bytes() const { return (tile_count_ + 1) * list_tile_bytes; }
  Module& builders() const {
    return device_.load(Program{"spgemm_list"}.constant("TILE_WORDS", tile_words));
  }

  /// Returns the first product of each row, and then the number of products.
  std::vector<int64_t> measure() {
    b_starts_ = device_.allocate<int32_t>(a_.nnz);
    firsts_ = Dense::allocate(device_, {a_.nnz + 1}, DType::int64);
    const Buffer longest = to_device(device_, int32_t{1});
    builders().launch("measure_rows", threads(a_.nnz), a_.columns, a_.nnz, b_.offsets, b_starts_,
                      firsts_.buffer, longest);
    exclusive_scan(firsts_);
    b_bits_ = bit_width(fetch<int32_t>(longest) - 1);

    const Dense by_row = Dense::allocate(device_, {a_.rows + 1}, DType::int64);
    evaluate(by_row, at(firsts_, each(a_.offset_array())));
    std::vector<int64_t> on_host(by_row.size());
    device_.download(on_host.data(), by_row.buffer, by_row.bytes());
    return on_host;
  }

  /// Lists the rows up to `end_row`, whose `count` products start at `first`.
  void list_rows(int64_t first_row, int64_t end_row, int64_t first, int64_t count,
                 const Buffer& overflows) const {
    const auto first_entry = fetch<int32_t>(c_.offsets, first_row);
    const int64_t entries = fetch<int32_t>(c_.offsets, end_row) - first_entry;
    const Dense a_entries = Dense::allocate(device_, {count}, DType::int32);
    expand_offsets(a_entries, firsts_, first);
    Dense keys = Dense::allocate(device_, {count}, DType::int32);
    Module& module = builders();
    module.launch("find_entries", threads(count), first, count, first_entry, a_entries.buffer,
                  firsts_.buffer, a_.offsets, static_cast<int32_t>(first_row),
                  static_cast<int32_t>(end_row), b_starts_, b_.columns, c_.offsets, c_.columns,
                  keys.buffer);
    const SortItems sorted = sort(numbered(std::move(keys), DType::int32), bit_width(entries));
    const Dense starts = Dense::allocate(device_, {entries + 1}, DType::int32);
    compress_indices(starts, sorted.keys);

    // The last batch also writes the tile that marks the end.
    const int64_t first_tile = ceil_div(first, tile_words);
    const int64_t end_tile =
        ceil_div(first + count, tile_words) + (first + count == products_ ? 1 : 0);
    module.launch("cut_list", threads(end_tile - first_tile), first, count, first_entry,
                  sorted.keys.buffer, starts.buffer, first_tile, end_tile, a_.offsets, c_.offsets,
                  static_cast<int32_t>(c_.rows), tiles_);
    module.launch("pack_words", threads(count), first, count, sorted.keys.buffer, starts.buffer,
                  sorted.payloads->buffer, a_entries.buffer, firsts_.buffer, tiles_, b_bits_,
                  words_, overflows);
  }

  Csr a_;
  Csr b_;
  Csr c_;
  GpuRuntime& device_ = device_of(a_.offsets);
  int64_t products_ = 0;
  int64_t tile_count_ = 0;
  int32_t b_bits_ = 0;
  Dense firsts_;  ///< The first product of each entry of A, while the list is made.
  Buffer b_starts_;
  Buffer words_;
  Buffer tiles_;
  Module* sums_ = nullptr;
  int64_t variant_ = 0;
};

}  // namespace

std::unique_ptr<SpgemmLayout> list_products(const Csr& a, const Csr& b, const Csr& c,
                                            int64_t room) try {
  if (c.nnz == 0 || a.offset_type != DType::int32 || c.offset_type != DType::int32) return nullptr;
  // The plan's results need room on the device too.
  const MemoryUse memory = a.runtime().memory();
  auto layout = std::make_unique<ListLayout>(a, b, c);
  return layout->build(std::min(room, (memory.total - memory.in_use) / 4)) ? std::move(layout)
                                                                           : nullptr;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::memory) throw;
  return nullptr;
}

}  // namespace sparsum::gpu
