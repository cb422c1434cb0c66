// The kernels that count and list marked columns and that rank short lists. Each kernel is compiled
// in a portable version, and for AVX2 on x86-64 or NEON on aarch64. AVX2 is chosen at run time.
#include "cpu/spgemm/spgemm_simd.hpp"

#include <array>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace sparsum::cpu {
namespace {

struct Portable {
  using Keys [[gnu::vector_size(16)]] = int32_t;

  /// Returns a block's marks as bits, and clears the block.
  static uint64_t take(uint8_t* block) {
    uint64_t bits = 0;
    for (int i = 0; i < mark_block; i += 8) {
      constexpr uint64_t own_bit =
          std::bit_cast<uint64_t>(std::array<uint8_t, 8>{1, 2, 4, 8, 16, 32, 64, 128});
      uint64_t bytes = 0;
      std::memcpy(&bytes, block + i, sizeof bytes);
      bits |= (bytes & own_bit) * 0x0101010101010101U >> 56U << i;
    }
    std::memset(block, 0, mark_block);
    return bits;
  }

  /// Lists the columns whose bits are set. The AVX2 version may overwrite a whole block of `out`.
  static void list(uint64_t bits, int32_t first, int32_t* out) {
    for (; bits != 0; bits &= bits - 1) *out++ = first + std::countr_zero(bits);
  }
};

template <class Isa, class Visit>
void take_blocks(const WindowMarks marks, const Visit& visit) {
  for (int64_t group = 0; group * mark_block < marks.width; group += mark_block) {
    for (uint64_t blocks = Isa::take(marks.blocks + group); blocks != 0; blocks &= blocks - 1) {
      const int64_t start = (group + std::countr_zero(blocks)) * mark_block;
      visit(Isa::take(marks.columns + start), static_cast<int32_t>(marks.first_column + start));
    }
  }
}

template <class Isa>
int64_t count_marks(const WindowMarks& marks) {
  int64_t count = 0;
  take_blocks<Isa>(marks, [&](uint64_t bits, int32_t) { count += std::popcount(bits); });
  return count;
}

template <class Isa>
int64_t list_marks(const WindowMarks& marks, int32_t* out, const int32_t* end) {
  int32_t* next = out;
  take_blocks<Isa>(marks, [&](uint64_t bits, int32_t first) {
    if (end - next >= mark_block) {
      Isa::list(bits, first, next);
    } else {
      Portable::list(bits, first, next);
    }
    next += std::popcount(bits);
  });
  return next - out;
}

/// Ranking takes quadratic time but has no branch to mispredict, which makes it the fastest way to
/// sort a short list.
template <class Isa>
void rank(const int32_t* keys, int64_t count, int32_t* ranks) {
  using Keys = Isa::Keys;
  constexpr int lanes = sizeof(Keys) / sizeof(int32_t);
  constexpr int vectors = rank_block / lanes;
  for (int64_t first = 0; first < count; first += rank_block) {
    Keys own[vectors];
    Keys lower[vectors] = {};
    for (int v = 0; v < vectors; ++v) own[v] = reinterpret_cast<const Keys*>(keys + first)[v];
    for (int64_t other = 0; other < count; ++other) {
      for (int v = 0; v < vectors; ++v) lower[v] -= own[v] > keys[other];
    }
    for (int v = 0; v < vectors; ++v) reinterpret_cast<Keys*>(ranks + first)[v] = lower[v];
  }
}

#ifdef __x86_64__
#define AVX2 gnu::target("avx2,bmi,popcnt")

/// The positions of each byte's bits.
constexpr auto bit_positions = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bits = byte, i = 0; bits != 0; bits &= bits - 1) {
      table[byte][i++] = static_cast<uint8_t>(std::countr_zero(bits));
    }
  }
  return table;
}();

struct Avx2 {
  using Keys [[gnu::vector_size(32)]] = int32_t;

  [[AVX2]] static uint64_t take(uint8_t* block) {
    auto* const halves = reinterpret_cast<__m256i*>(block);
    const uint32_t low = _mm256_movemask_epi8(_mm256_loadu_si256(halves));
    const uint32_t high = _mm256_movemask_epi8(_mm256_loadu_si256(halves + 1));
    _mm256_storeu_si256(halves, _mm256_setzero_si256());
    _mm256_storeu_si256(halves + 1, _mm256_setzero_si256());
    return uint64_t{high} << 32U | low;
  }

  [[AVX2]] static void list(uint64_t bits, int32_t first, int32_t* out) {
    if (constexpr int few = 4; std::popcount(bits) <= few) {
      for (int i = 0; i < few; ++i, bits &= bits - 1) {
        out[i] = static_cast<int32_t>(first + _tzcnt_u64(bits));
      }
      return;
    }
    __m256i base = _mm256_set1_epi32(first);
    for (int i = 0; i < 8; ++i, bits >>= 8U) {
      const auto byte = static_cast<uint8_t>(bits);
      const __m256i positions = _mm256_cvtepu8_epi32(_mm_loadu_si64(&bit_positions[byte]));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_add_epi32(base, positions));
      out += std::popcount(byte);
      base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
    }
  }

  /// `Kernel`, compiled for these instructions.
  template <auto Kernel, class... Arguments>
  [[AVX2, gnu::flatten]] static auto run(Arguments... arguments) {
    return Kernel(arguments...);
  }
};
#elif defined(__aarch64__)
struct Neon : Portable {
  /// Each mark keeps the bit of its place in eight, and three rounds of pairwise sums join those.
  static uint64_t take(uint8_t* block) {
    const uint8x16_t own_bit = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    const auto quarter = [&](int i) { return vld1q_u8(block + 16 * i) & own_bit; };
    const uint8x16_t fours =
        vpaddq_u8(vpaddq_u8(quarter(0), quarter(1)), vpaddq_u8(quarter(2), quarter(3)));
    std::memset(block, 0, mark_block);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
  }
};
#endif

}  // namespace

const PatternKernels& portable_pattern_kernels() {
  static constexpr PatternKernels kernels = {count_marks<Portable>, list_marks<Portable>,
                                             rank<Portable>};
  return kernels;
}

const PatternKernels& pattern_kernels() {
#ifdef __x86_64__
  static constexpr PatternKernels avx2 = {Avx2::run<count_marks<Avx2>>, Avx2::run<list_marks<Avx2>>,
                                          Avx2::run<rank<Avx2>>};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return avx2;
#elif defined(__aarch64__)
  static constexpr PatternKernels neon = {count_marks<Neon>, list_marks<Neon>, rank<Neon>};
  return neon;
#endif
  return portable_pattern_kernels();
}

}  // namespace sparsum::cpu
