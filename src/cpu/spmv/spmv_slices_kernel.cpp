// Multiplies a block in the `row_slices` format.
#include <array>

#include "algebra/compiled.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/primitives/values.hpp"
#include "cpu/spmv/spmv_slices.hpp"

namespace sparsum::cpu {
namespace {

template <class Semiring, class Reader>
class SliceMultiplier {
 public:
  using T = Semiring::Value;

  SliceMultiplier(Reader values, const T* x, T* sums, bool is_cached)
      : values_(values), x_(x), sums_(sums), is_cached_(is_cached) {}

  void run(const Word* at, const Word* const end) {
    const Word* shifts = nullptr;
    while (at != end) {
      fetch(at);
      const auto header = read<SliceHeader>(at);
      const Word* const payload = at + header_words;
      const Word* const columns = payload + lanes;
      const T* const x = x_ + header.base;
      const int64_t steps = header.length;
      const auto listed_row = [&](int lane) { return payload[lane]; };
      switch (header.kind) {
        case SliceKind::diagonal:
          if (!header.same_shifts) shifts = payload;
          slice(
              steps, [&](int lane) { return int64_t{header.row} + lane; },
              [&](int64_t step, int lane) { return (x + read<int32_t>(shifts, step))[lane]; });
          break;
        case SliceKind::shifted:
          if (!header.same_shifts) shifts = columns + lanes;
          slice(steps, listed_row, [&](int64_t step, int lane) {
            return (x + read<int32_t>(shifts, step))[columns[lane]];
          });
          break;
        case SliceKind::narrow:
          slice(steps, listed_row, [&](int64_t step, int lane) {
            if (lane == 0) fetch(columns + step * lanes);
            return x[index<Word>(columns, step, lane)];
          });
          break;
        case SliceKind::wide:
          slice(steps, listed_row, [&](int64_t step, int lane) {
            if (lane == 0) fetch(columns + 2 * step * lanes);
            return x[index<uint32_t>(columns, step, lane)];
          });
          break;
        case SliceKind::row_run:
          row(header, [&](int64_t i) { return x[i]; });
          break;
        case SliceKind::row_narrow:
          row(header, [&](int64_t i) { return x[payload[i]]; });
          break;
        case SliceKind::row_wide:
          row(header, [&](int64_t i) { return x[read<int32_t>(payload, i)]; });
          break;
      }
      at = payload + header.payload_words();
    }
  }

 private:
  template <class Place>
  [[gnu::always_inline]] void fetch(Place place) const {
    if (!is_cached_) fetch_ahead(place);
  }

  /// A lane's index in a list that has one for each lane and step.
  template <class Index>
  static Index index(const Word* list, int64_t step, int lane) {
    constexpr int size = Joined<Index>::size;
    const int64_t first = step * lanes + lane / size * size;
    return Joined<Index>(reinterpret_cast<const std::byte*>(list) +
                         sizeof(Index) * first)[lane % size];
  }

  /// The one inner loop: `steps` times, each lane multiplies its next value by its `operand`.
  template <class Operand>
  std::array<T, lanes> lane_sums(int64_t steps, const Operand& operand) {
    constexpr int width = Simd<T>::width;
    std::array<typename Simd<T>::Pack, lanes / width> packs;
    packs.fill(Simd<T>::make([](int) { return Semiring::identity(); }));
    for (int64_t step = 0; step < steps; ++step, values_ = values_ + lanes) {
      fetch(values_);
      for (int p = 0; p < lanes / width; ++p) {
        const auto values = Simd<T>::make([&](int i) { return values_[p * width + i]; });
        const auto operands = Simd<T>::make([&](int i) { return operand(step, p * width + i); });
        packs[p] = Semiring::add(packs[p], Semiring::multiply(values, operands));
      }
    }
    std::array<T, lanes> sums;
    for (int lane = 0; lane < lanes; ++lane) {
      sums[lane] = Simd<T>::lane(packs[lane / width], lane % width);
    }
    return sums;
  }

  template <class Row, class Operand>
  void slice(int64_t steps, const Row& row_of, const Operand& operand) {
    const std::array<T, lanes> sums = lane_sums(steps, operand);
    for (int lane = 0; lane < lanes; ++lane) sums_[row_of(lane)] = sums[lane];
  }

  template <class Operand>
  void row(SliceHeader header, const Operand& operand) {
    T sum = sums_[header.row];
    const int64_t steps = header.length / lanes;
    if (steps > 0) {
      auto sums =
          lane_sums(steps, [&](int64_t step, int lane) { return operand(step * lanes + lane); });
      for (int half = lanes / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; ++lane) {
          sums[lane] = Semiring::add(sums[lane], sums[lane + half]);
        }
      }
      sum = Semiring::add(sum, sums[0]);
    }
    fetch(values_);
    for (int64_t i = steps * lanes; i < header.length; ++i, values_ = values_ + 1) {
      sum = Semiring::add(sum, Semiring::multiply(values_[0], operand(i)));
    }
    sums_[header.row] = sum;
  }

  Reader values_;
  const T* x_;
  T* sums_;
  bool is_cached_;
};

template <class Semiring, bool HasValues>
[[gnu::flatten]] void multiply(std::span<const Word> stream, const void* values, const void* x,
                               void* sums, bool is_cached) {
  using T = Semiring::Value;
  const auto reader = block_values<T, HasValues>(values);
  SliceMultiplier<Semiring, std::remove_const_t<decltype(reader)>>(reader, static_cast<const T*>(x),
                                                                   static_cast<T*>(sums), is_cached)
      .run(stream.data(), stream.data() + stream.size());
}

}  // namespace

BlockFormat::Multiply slice_kernel(const Algebra& algebra, bool has_values) {
  return dispatch(algebra, [&]<class Semiring>() -> BlockFormat::Multiply {
    return has_values ? multiply<Semiring, true> : multiply<Semiring, false>;
  });
}

}  // namespace sparsum::cpu
