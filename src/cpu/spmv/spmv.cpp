// SpMV without a plan: each tile of the merge path is a plain loop over its rows.
#include "cpu/spmv/spmv.hpp"

#include "algebra/compiled.hpp"
#include "cpu/primitives/locality.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/primitives/values.hpp"
#include "cpu/spmv/spmv_interpreted.hpp"
#include "cpu/spmv/spmv_result.hpp"
#include "cpu/spmv/spmv_schedule.hpp"

namespace sparsum::cpu {
namespace {

MergePath merge_path(const Csr& a) { return {a, spmv_tile_cost(a, 64, 1 << 15), 2}; }

/// What a tile prefetches. The choice never changes the sums.
enum class Fetch { nothing, matrix, matrix_and_x };

/// The number of rows whose sums are stored together.
constexpr int64_t row_batch = 1024;
/// Where x misses the cache, it is fetched this many entries early.
constexpr int64_t gather_lookahead = 32;
/// Over repeated products, the cores learn where the rows of this many entries end. The limit must
/// not depend on the threads, since the zeros that ragged rows add can change the sign of a zero.
constexpr int64_t predicted_entries = 1 << 16;

template <class Semiring, class T = Semiring::Value>
concept RealProduct = std::floating_point<T> && std::same_as<Semiring, PlusTimes<T>>;

template <Fetch Ahead, class Reader>
[[gnu::always_inline]] inline void fetch_matrix(const int32_t* columns, const Reader& values,
                                                int64_t p) {
  if constexpr (Ahead != Fetch::nothing) fetch_ahead(columns + p);
  if constexpr (Ahead != Fetch::nothing && std::is_pointer_v<Reader>) fetch_ahead(values + p);
}

template <Fetch Ahead, class T>
[[gnu::always_inline]] inline void fetch_x(const int32_t* columns, const T* x, int64_t p) {
  if constexpr (Ahead == Fetch::matrix_and_x) __builtin_prefetch(x + columns[p + gather_lookahead]);
}

/// The loop is limited by its loads, so it takes two values or two columns with each. If rows are
/// `Ragged`, it ends without a branch, and reads up to three entries beyond the row.
template <Fetch Ahead, bool Ragged, class Reader, class T>
[[gnu::always_inline]] inline T real_row_sum(const int32_t* columns, const Reader& values,
                                             const T* x, int64_t entry, int64_t end) {
  using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  using Pair [[gnu::vector_size(2 * sizeof(T))]] = T;
  using PairBits [[gnu::vector_size(2 * sizeof(T))]] = Bits;
  const auto pair = [&](int64_t p) __attribute__((always_inline)) {
    fetch_x<Ahead>(columns, x, p);
    fetch_x<Ahead>(columns, x, p + 1);
    const Joined<uint32_t> two(columns + p);
    return Pair{values[p], values[p + 1]} * Pair{x[two[0]], x[two[1]]};
  };
  const auto single = [&](int64_t p) __attribute__((always_inline)) {
    fetch_x<Ahead>(columns, x, p);
    return values[p] * x[columns[p]];
  };

  Pair sums{};
  for (; entry + 4 <= end; entry += 4) {
    fetch_matrix<Ahead>(columns, values, entry);
    sums += pair(entry) + pair(entry + 2);
  }
  const int64_t rest = end - entry;
  if constexpr (Ragged) {
    const auto mask = [&](int64_t bit) { return -Bits{(rest & bit) != 0}; };
    sums += reinterpret_cast<Pair>(reinterpret_cast<PairBits>(pair(entry)) & mask(2));
    return sums[0] + sums[1] +
           std::bit_cast<T>(std::bit_cast<Bits>(single(entry + (rest & 2))) & mask(1));
  }
  if ((rest & 2) != 0) sums += pair(entry);
  return (rest & 1) != 0 ? sums[0] + sums[1] + single(end - 1) : sums[0] + sums[1];
}

/// Takes summands up to the first that is not NaN, and returns the last one taken.
template <class Summand>
[[gnu::always_inline]] inline auto first_number(const Summand& summand, int64_t& entry,
                                                int64_t end) {
  auto number = summand(entry++);
  while (std::isnan(number) && entry < end) [[unlikely]]
    number = summand(entry++);
  return number;
}

template <class Semiring, Fetch Ahead, bool Ragged = false, class Reader, class T = Semiring::Value>
[[gnu::always_inline]] inline T row_sum(const int32_t* columns, const Reader& values, const T* x,
                                        int64_t entry, int64_t end) {
  if constexpr (RealProduct<Semiring>)
    return real_row_sum<Ahead, Ragged>(columns, values, x, entry, end);
  // Adding one to each of some integers keeps their order, so only the least needs it.
  constexpr bool adds_once = std::same_as<Reader, Ones<T>> && std::integral<T> &&
                             std::same_as<Semiring, Tropical<T, true>>;
  if constexpr (adds_once) {
    T least = Semiring::empty_sum();
    for (; entry < end; ++entry) least = std::min(least, x[columns[entry]]);
    return Semiring::multiply(T{1}, least);
  }
  const auto summand = [&](int64_t p) {
    fetch_x<Ahead>(columns, x, p);
    return Semiring::multiply(values[p], x[columns[p]]);
  };

  T sum = Semiring::empty_sum();
  if constexpr (Semiring::skips_nan) {
    // Once the sum is a number, no addition has to look out for NaN.
    if (entry == end) return sum;
    fetch_matrix<Ahead>(columns, values, entry);
    sum = first_number(summand, entry, end);
  }
  const auto add = [](T a, T b) {
    if constexpr (Semiring::skips_nan) return Semiring::add_to_number(a, b);
    return Semiring::add(a, b);
  };
  const auto pair = [&](int64_t p) {
    return add(Semiring::skips_nan ? add(Semiring::empty_sum(), summand(p)) : summand(p),
               summand(p + 1));
  };

  // Four products are added to each other first, so only one addition in four waits for the sum.
  for (; entry + 4 <= end; entry += 4) {
    fetch_matrix<Ahead>(columns, values, entry);
    sum = add(sum, add(pair(entry), pair(entry + 2)));
  }

  if (entry == end) return sum;
  sum = add(sum, summand(entry));
  if (entry + 1 == end) return sum;
  sum = add(sum, summand(entry + 1));
  return entry + 2 == end ? sum : add(sum, summand(entry + 2));
}

template <class Semiring, Fetch Ahead, bool Ragged = false, class Reader, class T = Semiring::Value>
Carry<T> multiply_tile(const Csr& a, const Reader values, const SpmvVectors& vectors,
                       const Tile tile) {
  const IndexView offsets = a.host_offsets();
  const auto* const columns = a.columns.as<const int32_t>();
  const T* const x = vectors.x.as<const T>();
  const SpmvResult<Semiring> result(vectors);

  const auto piece_sum = [&](int64_t begin, int64_t end) __attribute__((noinline)) {
    return begin == end ? Semiring::identity()
                        : row_sum<Semiring, Ahead>(columns, values, x, begin, end);
  };

  Carry<T> carry{Carry<T>::no_row, Semiring::identity(), Semiring::identity()};
  int64_t row = tile.first_row;
  int64_t entry = tile.begin;
  if (row < tile.last_row && entry > offsets[row]) {
    carry.first_row = row++;
    carry.first = piece_sum(entry, offsets[row]);
    entry = offsets[row];
  }
  const bool around_cache = outgrows_cache(a.nnz * int64_t{sizeof(T) + sizeof(int32_t)});
  alignas(T) std::array<std::byte, row_batch * sizeof(T)> room;
  for (; row < tile.last_row; row += row_batch) {
    const std::span sums(reinterpret_cast<T*>(room.data()),
                         std::min(row_batch, tile.last_row - row));
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
      const int64_t end = offsets[row + i + 1];
      sums[i] = row_sum<Semiring, Ahead, Ragged>(columns, values, x, entry, end);
      entry = end;
    }
    result.store(row, sums, around_cache);
  }
  carry.last = piece_sum(entry, tile.end);
  return carry;
}

template <class Semiring, class Reader, class T = Semiring::Value>
Carry<T> multiply_as_suits(const Csr& a, const Reader& values, const SpmvVectors& vectors,
                           const Tile& tile, bool is_cached) {
  const bool has_room = tile.end + gather_lookahead + 3 <= a.nnz;
  const auto with = [&]<bool Ragged>(std::bool_constant<Ragged>) {
    if (is_cached) return multiply_tile<Semiring, Fetch::nothing, Ragged>(a, values, vectors, tile);
    return has_room && jumps(a, tile, sizeof(T))
               ? multiply_tile<Semiring, Fetch::matrix_and_x, Ragged>(a, values, vectors, tile)
               : multiply_tile<Semiring, Fetch::matrix, Ragged>(a, values, vectors, tile);
  };
  if constexpr (RealProduct<Semiring>) {
    // A few needless products cost less than the mispredicted branches at the ends of such rows.
    if (has_room && a.nnz > predicted_entries && is_ragged(a, tile)) return with(std::true_type());
  }
  return with(std::false_type());
}

}  // namespace

int64_t spmv_scratch_bytes(const Csr& a, const Algebra& /*algebra*/) {
  return merge_path(a).tiles() * carry_bytes;
}

void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          const Buffer& scratch) {
  const MergePath path = merge_path(a);
  const bool is_cached = stays_cached(a.nnz);
  const bool is_done = with_compiled(algebra, [&]<class Semiring>() {
    using T = Semiring::Value;
    const std::span carries(scratch.as<Carry<T>>(), path.tiles());
    with_reader<T>(values, [&](const auto& reader) {
      for_each_tile(a, path.tiles(), [&](int64_t index) {
        carries[index] =
            multiply_as_suits<Semiring>(a, reader, vectors, path.tile(index), is_cached);
      });
    });
    SpmvResult<Semiring>(vectors).join(carries);
  });
  if (!is_done) interpret_spmv(a, values, algebra, vectors);
}

}  // namespace sparsum::cpu
