// SIMD through the compiler's 16-byte vectors, which every 64-bit processor has. Sparse kernels are
// bound by loads: one for each index and one for each element of x. Wider vectors would gain
// nothing, so there is no dispatch by processor. The code spells out the lanes, so all processors
// round alike.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace sparsum::cpu {

/// As many `T`s as one instruction works on: a vector for real types, and one value for others.
template <class T>
struct Simd {
  static constexpr int width = 1;
  using Pack = T;

  template <class Lane>
  static Pack make(const Lane& lane) {
    return lane(0);
  }
  static T lane(Pack pack, int /*index*/) { return pack; }
};

template <std::floating_point T>
struct Simd<T> {
  static constexpr int width = 16 / sizeof(T);
  using Pack [[gnu::vector_size(16)]] = T;

  template <class Lane>
  static Pack make(const Lane& lane) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Pack{lane(I)...};
    }(std::make_integer_sequence<int, width>());
  }
  static T lane(Pack pack, int index) { return pack[index]; }
};

/// As many unsigned indices as one load of eight bytes brings. Shifts take them apart, since a
/// sparse kernel has arithmetic units to spare, and no load units.
template <std::unsigned_integral Index>
class Joined {
 public:
  static constexpr int size = 8 / sizeof(Index);

  explicit Joined(const void* first) { std::memcpy(&bits_, first, sizeof bits_); }
  Index operator[](int i) const { return static_cast<Index>(bits_ >> 8 * sizeof(Index) * i); }

 private:
  static_assert(std::endian::native == std::endian::little);
  uint64_t bits_;
};

/// Prefetches what a loop will read a little later. The hardware prefetcher restarts at each page,
/// and keeps too few lines in flight for one core to use its share of the bandwidth.
inline void fetch_ahead(const void* address) {
  constexpr int64_t distance = 4096;
  constexpr int second_level = 2;
  __builtin_prefetch(static_cast<const char*>(address) + distance, 0, second_level);
}

/// A copy that bypasses the cache, and so does not first read the lines that it overwrites.
inline void stream_out(void* to, const void* from, int64_t bytes) {
  auto* const target = static_cast<char*>(to);
  const auto* const source = static_cast<const char*>(from);
  int64_t done = 0;
#ifdef __SSE2__
  constexpr int64_t line = 64;
  done = std::min<int64_t>(bytes, -reinterpret_cast<intptr_t>(to) & (line - 1));
  std::memcpy(target, source, done);
  for (const int64_t end = bytes - (bytes - done) % line; done < end; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(target + done, source + done, bytes - done);
}

}  // namespace sparsum::cpu
