// Scans numbers and line ends, eight or more bytes at a time. A bytewise parser spends most of its
// time on branch mispredictions at the end of each number. All of these functions may read up to
// `Bytes::padding` bytes past the text.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace sparsum::io {

/// The first LF, CR or NUL.
inline const char* find_break(const char* at) {
#ifdef __SSE2__
  for (;; at += 32) {
    uint32_t found = 0;
    for (const int half : {0, 16}) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at + half));
      const auto are = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
      found |= static_cast<uint32_t>(_mm_movemask_epi8(are('\n') | are('\r') | are('\0'))) << half;
    }
    if (found != 0) return at + std::countr_zero(found);
  }
#elif defined(__aarch64__)
  for (;; at += 16) {
    const uint8x16_t bytes = vld1q_u8(reinterpret_cast<const uint8_t*>(at));
    const auto are = [&](char c) { return vceqq_u8(bytes, vdupq_n_u8(c)); };
    // The narrowing shift leaves four bits of each byte.
    const uint8x8_t nibbles =
        vshrn_n_u16(vreinterpretq_u16_u8(are('\n') | are('\r') | are('\0')), 4);
    const uint64_t found = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
    if (found != 0) return at + std::countr_zero(found) / 4;
  }
#else
  return at + std::strcspn(at, "\r\n");
#endif
}

/// Moves past a run of digits, and appends them to `number`, which may wrap. Returns how many.
[[gnu::always_inline]] inline int64_t take_few_digits(const char*& at, uint64_t& number) {
  const char* const start = at;
  for (uint8_t digit = 0; (digit = static_cast<uint8_t>(*at - '0')) < 10; ++at)
    number = 10 * number + digit;
  return at - start;
}

/// Like `take_few_digits`, but faster for a long run.
[[gnu::always_inline]] inline int64_t take_digits(const char*& at, uint64_t& number) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t each = 0x0101010101010101;
  static constexpr std::array<uint32_t, 8> scales = {1,      10,      100,       1'000,
                                                     10'000, 100'000, 1'000'000, 10'000'000};
  // Adjacent digits are combined into groups of two, then four, then eight.
  const auto value_of = [](uint64_t digits) {
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return digits * (uint64_t{10'000} << 32 | 1) >> 32;
  };
  const char* const start = at;
  for (int words = 0; words < 2; ++words, at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, at, 8);
    word ^= '0' * each;
    if (const uint64_t others = (word | (word + (128 - 10) * each)) & 128 * each; others != 0) {
      const unsigned count = std::countr_zero(others) / 8U;
      number = number * scales[count] + value_of(word << (56 - 8 * count) << 8);
      at += count;
      return at - start;
    }
    number = number * 100'000'000 + value_of(word);
  }
  return 16 + take_few_digits(at, number);
}

/// A power of ten, approximated as m * 2^exponent with mantissa <= m < mantissa + 2.
struct PowerOfTen {
  /// Beyond this, a result may be infinite or subnormal.
  static constexpr int farthest = 280;

  uint64_t mantissa;
  int exponent;
};

inline constexpr auto powers_of_ten = [] {
  std::array<PowerOfTen, 2 * PowerOfTen::farthest + 1> powers{};
  for (const int step : {1, -1}) {
    __uint128_t mantissa = __uint128_t{1} << 119;
    for (int power = 0, exponent = -63; power * step <= PowerOfTen::farthest; power += step) {
      powers[PowerOfTen::farthest + power] = {static_cast<uint64_t>(mantissa >> 56), exponent};
      mantissa = step > 0 ? mantissa * 10 : mantissa * 16 / 10;
      exponent -= step > 0 ? 0 : 4;
      for (; mantissa >> 120 != 0; ++exponent) mantissa /= 2;
    }
  }
  return powers;
}();

/// Both overloads return exactly what `std::from_chars` does, and call it for rare cases. The byte
/// at `end` must not be part of a number.
template <std::integral T>
[[gnu::always_inline]] inline std::from_chars_result scan_number(const char* begin, const char* end,
                                                                 T& number) {
  const char* at = begin;
  uint64_t digits = 0;
  if (const int64_t count = take_digits(at, digits); count == 0 || count > 18) [[unlikely]] {
    return std::from_chars(begin, end, number);
  }
  static_assert(sizeof(T) == 8);
  number = static_cast<T>(digits);
  return {at, std::errc()};
}

/// One 128-bit product gives the leading bits (Lemire, 2021), and nearly always determines the
/// rounding. `std::from_chars` and fast_float 3.9 take about twice as long for the same numbers.
[[gnu::always_inline]] inline std::from_chars_result scan_number(const char* begin, const char* end,
                                                                 double& number) {
  const bool is_negative = *begin == '-';
  const char* at = begin + int{is_negative};
  const char* const first = at;
  uint64_t digits = 0;
  int64_t count = take_few_digits(at, digits);
  int64_t power = *at == '.' ? -take_digits(++at, digits) : 0;
  count -= power;
  for (const char* zero = first; count > 19 && (*zero == '0' || *zero == '.'); ++zero) {
    count -= int{*zero == '0'};
  }
  bool is_plain = count > 0 && count <= 19;
  if ((*at | ' ') == 'e') {
    const int64_t sign = at[1] == '-' ? -1 : 1;
    at += 1 + int{at[1] == '-' || at[1] == '+'};
    uint64_t exponent = 0;
    const int64_t length = take_few_digits(at, exponent);
    is_plain = is_plain && length > 0 && length < 5;
    power += sign * static_cast<int16_t>(exponent);
  }
  if (!is_plain || digits == 0 || power < -PowerOfTen::farthest || power > PowerOfTen::farthest)
      [[unlikely]] {
    return std::from_chars(begin, end, number);
  }

  const PowerOfTen scale = powers_of_ten[PowerOfTen::farthest + power];
  const int zeros = std::countl_zero(digits);
  auto bits =
      static_cast<uint64_t>(static_cast<__uint128_t>(digits << zeros) * scale.mantissa >> 64);
  const int lacking = 1 - static_cast<int>(bits >> 63);
  bits <<= lacking;
  // `bits` is too small by less than 8. Its lowest 11 bits are rounded off, so the rounding is
  // uncertain if they are at or just below the halfway point, 1024.
  if ((1024 - bits) % 2048 < 8) [[unlikely]]
    return std::from_chars(begin, end, number);
  const uint64_t mantissa = ((bits >> 10) + 1) / 2;
  // The mantissa's leading bit adds one to the exponent, or two if rounding has carried.
  const uint64_t biased = scale.exponent - zeros - lacking + 64 + 63 + 1022;
  number = std::bit_cast<double>((uint64_t{is_negative} << 63) + (biased << 52) + mantissa);
  return {at, std::errc()};
}

}  // namespace sparsum::io
