// The CPU's SpMV plan. It chooses a block format, encodes the blocks, and runs them in parallel.
#include <fmt/core.h>

#include <atomic>
#include <bitset>

#include "algebra/compiled.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/locality.hpp"
#include "cpu/spmv/spmv.hpp"
#include "cpu/spmv/spmv_blocks.hpp"
#include "cpu/spmv/spmv_result.hpp"
#include "cpu/spmv/spmv_schedule.hpp"

namespace sparsum::cpu {
namespace {

/// An x of this size stays in the second-level cache, however it is read.
constexpr int64_t cached_bytes = 1 << 19;

/// Whether neighbouring entries mostly fall on different cache lines of x, judging by samples.
bool scatters(const Csr& a, DType dtype) {
  constexpr int64_t sample_length = 1 << 15;
  constexpr int64_t line_bytes = 64;
  const int64_t samples = std::min<int64_t>(16, a.nnz / sample_length);
  if (samples == 0 || a.cols * size_of(dtype) <= cached_bytes) return false;
  const int shift = bit_width(line_bytes / size_of(dtype) - 1);
  std::atomic<int64_t> lines = 0;
  parallel_for(samples, [&](int64_t sample) {
    const std::span columns(a.columns.as<const int32_t>() + a.nnz / samples * sample,
                            sample_length);
    std::bitset<1 << 18> seen;
    for (const int32_t column : columns) seen[(column >> shift) % seen.size()] = true;
    lines += static_cast<int64_t>(seen.count());
  });
  return lines * line_bytes > samples * cached_bytes * 3 / 2;
}

struct PlannedBlock {
  Tile tile;
  int64_t stream_begin;
  int64_t stream_end;
  bool continues_row;  ///< Its first row began in an earlier block.
};

class BlockLayout final : public SpmvLayout {
 public:
  BlockLayout(const Csr& a, const Algebra& algebra, bool has_values, const BlockFormat& format,
              Arena& arena)
      : a_(a), algebra_(algebra), format_(format), multiply_(format.multiply(algebra, has_values)) {
    if (has_values) values_ = arena.take(a.nnz * size_of(algebra.dtype));
    const int64_t cost = spmv_tile_cost(a, format.wanted_blocks, format.max_cost);
    const MergePath path(a, cost, ceil_div(cost, format.max_rows));
    block_count_ = path.tiles();
    blocks_ = arena.take<PlannedBlock>(block_count_);
    carries_ = arena.take(block_count_ * carry_bytes);

    std::vector<std::vector<Word>> streams(block_count_);
    parallel_for(block_count_, [&](int64_t b) { streams[b] = format.encode({a, path.tile(b)}); });
    for (int64_t b = 0; b < block_count_; ++b) {
      const Tile tile = path.tile(b);
      const int64_t begin = std::exchange(words_, words_ + std::ssize(streams[b]));
      blocks()[b] = {tile, begin, words_, tile.begin > a.host_offsets()[tile.first_row]};
    }
    stream_ = arena.take<Word>(words_);
    outgrows_cache_ = outgrows_cache(arena.used());
    parallel_for(block_count_, [&](int64_t b) {
      std::ranges::copy(streams[b], stream_.as<Word>() + blocks()[b].stream_begin);
    });
  }

  void load(const Values& values) override {
    parallel_for(block_count_, [&](int64_t b) {
      const PlannedBlock& block = blocks()[b];
      const int64_t count = block.tile.end - block.tile.begin;
      const auto entries = std::make_unique_for_overwrite<int64_t[]>(count);
      format_.list_entries({a_, block.tile}, stream_of(block), entries.get());
      dispatch(algebra_.dtype, [&]<class T>() {
        const ValueReader<T> source(values);
        T* const target = values_.as<T>() + block.tile.begin;
        for (int64_t i = 0; i < count; ++i) target[i] = source[entries[i]];
      });
    });
  }

  void run(const SpmvVectors& vectors) override {
    const bool is_cached = stays_cached(a_.nnz);
    dispatch(algebra_, [&]<class Semiring>() {
      const std::span carries(carries_.as<Carry<typename Semiring::Value>>(), block_count_);
      for_each_tile(a_, block_count_, [&](int64_t b) {
        carries[b] = run_block<Semiring>(blocks()[b], vectors, is_cached);
      });
      SpmvResult<Semiring>(vectors).join(carries);
    });
  }

  std::string describe() const override {
    return fmt::format("{}, {} block{}, {:.2f} index bytes per entry", format_.name, block_count_,
                       block_count_ == 1 ? "" : "s",
                       static_cast<double>(words_ * sizeof(Word)) /
                           static_cast<double>(std::max<int64_t>(a_.nnz, 1)));
  }

 private:
  PlannedBlock* blocks() const { return blocks_.as<PlannedBlock>(); }

  std::span<const Word> stream_of(const PlannedBlock& block) const {
    return {stream_.as<Word>() + block.stream_begin, stream_.as<Word>() + block.stream_end};
  }

  /// Memory for one block's row sums. Each thread has its own, so it stays in that core's cache.
  static void* thread_sums(int64_t bytes) {
    thread_local std::vector<std::byte> sums;
    if (std::ssize(sums) < bytes) sums.resize(bytes);
    return sums.data();
  }

  template <class Semiring, class T = Semiring::Value>
  Carry<T> run_block(const PlannedBlock& block, const SpmvVectors& vectors, bool is_cached) const {
    const Tile tile = block.tile;
    const int64_t rows = tile.last_row - tile.first_row;
    T* const sums = static_cast<T*>(thread_sums((rows + 1) * int64_t{sizeof(T)}));
    std::fill_n(sums, rows + 1, Semiring::identity());
    multiply_(stream_of(block), values_ ? values_.as<T>() + tile.begin : nullptr, vectors.x.as<T>(),
              sums, is_cached);

    const bool has_first = block.continues_row && rows > 0;

    const Carry<T> carry{has_first ? tile.first_row : Carry<T>::no_row, sums[0], sums[rows]};
    const int64_t first = has_first ? 1 : 0;
    SpmvResult<Semiring>(vectors).store(tile.first_row + first,
                                        std::span(sums + first, sums + rows), outgrows_cache_);
    return carry;
  }

  Csr a_;
  Algebra algebra_;
  const BlockFormat& format_;
  BlockFormat::Multiply multiply_;
  int64_t block_count_ = 0;
  int64_t words_ = 0;
  bool outgrows_cache_ = false;
  Buffer values_;
  Buffer blocks_;
  Buffer carries_;
  Buffer stream_;
};

}  // namespace

std::unique_ptr<SpmvLayout> plan_spmv(const Csr& a, const Algebra& algebra, bool has_values,
                                      Arena& arena) {
  const BlockFormat& format = scatters(a, algebra.dtype) ? column_tiles : row_slices;
  return std::make_unique<BlockLayout>(a, algebra, has_values, format, arena);
}

}  // namespace sparsum::cpu
