// SpMV without a plan: each tile of the merge path is a plain loop over its rows.
#include "cpu/spmv.hpp"

#include "core/parallel.hpp"
#include "cpu/rows.hpp"
#include "cpu/spmv_result.hpp"
#include "cpu/values.hpp"

namespace sparsum::cpu {
namespace {

MergePath merge_path(const Csr& a) { return {a, 1 << 15, 2}; }

/// How far ahead of the loop the matrix is fetched, in entries.
constexpr int64_t lookahead = 128;

template <class Semiring, class Reader, class T = Semiring::Value>
[[gnu::always_inline]] inline T row_sum(const int32_t* columns, const Reader& values, const T* x,
                                        int64_t entry, int64_t end) {
  const auto term = [&](int64_t p) { return Semiring::multiply(values[p], x[columns[p]]); };
  const auto fetch_ahead = [&] {
    __builtin_prefetch(columns + entry + lookahead);
    if constexpr (std::is_pointer_v<Reader>) __builtin_prefetch(values + entry + lookahead);
  };
  T sum = Semiring::identity();
  // Four terms are added among themselves, so that the sum waits for one addition in four.
  for (; entry + 4 <= end; entry += 4) {
    fetch_ahead();
    sum = Semiring::add(sum, Semiring::add(Semiring::add(term(entry), term(entry + 1)),
                                           Semiring::add(term(entry + 2), term(entry + 3))));
  }
  for (; entry < end; ++entry) sum = Semiring::add(sum, term(entry));
  return sum;
}

template <class Semiring, class Reader, class T = Semiring::Value>
Carry<T> multiply_tile(const Csr& a, const Reader values, const SpmvVectors& vectors,
                       const Tile tile) {
  const IndexView offsets = a.host_offsets();
  const auto* const columns = a.columns.as<const int32_t>();
  const T* const x = vectors.x.as<const T>();
  const SpmvResult<Semiring> result(vectors);

  Carry<T> carry{Carry<T>::no_row, Semiring::identity(), Semiring::identity()};
  int64_t row = tile.first_row;
  int64_t entry = tile.begin;
  if (row < tile.last_row && entry > offsets[row]) {
    carry.head_row = row++;
    carry.head = row_sum<Semiring>(columns, values, x, entry, offsets[row]);
    entry = offsets[row];
  }
  for (; row < tile.last_row; ++row) {
    const int64_t end = offsets[row + 1];
    result.store(row, row_sum<Semiring>(columns, values, x, entry, end));
    entry = end;
  }
  carry.tail = row_sum<Semiring>(columns, values, x, entry, tile.end);
  return carry;
}

}  // namespace

int64_t spmv_scratch_bytes(const Csr& a, const Algebra& /*algebra*/) {
  return merge_path(a).tiles() * carry_bytes;
}

void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          const Buffer& scratch) {
  const MergePath path = merge_path(a);
  dispatch(algebra, [&]<class Semiring>() {
    using T = Semiring::Value;
    const std::span carries(scratch.as<Carry<T>>(), path.tiles());
    with_reader<T>(values, [&](const auto& reader) {
      parallel_for(path.tiles(), [&](int64_t tile) {
        carries[tile] = multiply_tile<Semiring>(a, reader, vectors, path.tile(tile));
      });
    });
    SpmvResult<Semiring>(vectors).join(carries);
  });
}

}  // namespace sparsum::cpu
