#include "cpu/structure/row_builder.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace sparsum::cpu {

Compressed allocate_compressed(Runtime& runtime, int64_t rows, int64_t cols, int64_t nnz,
                               std::optional<DType> dtype) {
  Compressed result{Csr::allocate(runtime, rows, cols, nnz)};
  if (dtype) result.values = Dense::allocate(runtime, {nnz}, *dtype);
  result.csr.host_offsets().set(0, 0);
  return result;
}

RowBuilder::RowBuilder(Runtime& runtime, int64_t rows, int64_t work, Count count)
    : runtime_(runtime),
      rows_(rows),
      grain_(balanced_grain(rows, work)),
      starts_(ceil_div(rows, grain_) + 1),
      lengths_(runtime.allocate<int32_t>(rows + 1)) {
  int32_t* const lengths = lengths_.as<int32_t>() + 1;
  parallel_ranges(rows, grain_, [&](int64_t begin, int64_t end) {
    count({begin, end}, lengths);
    starts_[begin / grain_ + 1] = std::accumulate(lengths + begin, lengths + end, int64_t{0});
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

Compressed RowBuilder::allocate(int64_t cols, std::optional<DType> dtype) const {
  const DType type = offset_type(nnz());
  Compressed result{{rows_, cols, nnz(), type,
                     type == DType::int32 ? lengths_ : runtime_.allocate<int64_t>(rows_ + 1),
                     runtime_.allocate<int32_t>(nnz())}};
  if (dtype) result.values = Dense::allocate(runtime_, {nnz()}, *dtype);
  return result;
}

void RowBuilder::fill(const Compressed& result, Write write) const {
  const int32_t* const lengths = lengths_.as<const int32_t>() + 1;
  const IndexView offsets = result.csr.host_offsets();
  offsets.set(0, 0);
  parallel_ranges(rows_, grain_, [&](int64_t begin, int64_t end) {
    const RowRange range{begin, end, starts_[begin / grain_], starts_[begin / grain_ + 1]};
    for (int64_t row = begin, entry = range.first_entry; row < end; ++row)
      offsets.set(row + 1, entry += lengths[row]);
    if (range.end_entry > range.first_entry) write(result, range);
  });
}

Compressed build_rows(Runtime& runtime, int64_t rows, int64_t cols, std::optional<DType> dtype,
                      int64_t work, RowBuilder::Count count, RowBuilder::Write write) {
  const RowBuilder builder(runtime, rows, work, count);
  const Compressed result = builder.allocate(cols, dtype);
  builder.fill(result, write);
  return result;
}

}  // namespace sparsum::cpu
