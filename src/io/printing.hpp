// What the writers of text share.
#pragma once

#include <charconv>
#include <string>

#include "core/csr.hpp"
#include "core/dtype.hpp"
#include "core/math.hpp"

namespace sparsum::io {

/// Appends a number and then `end`. A real gets the fewest digits that read back as the same
/// float64, and a complex number its two parts with a blank between.
template <class T>
void print_number(std::string& text, T number, char end) {
  if constexpr (is_complex<T>) {
    print_number(text, number.real(), ' ');
    print_number(text, number.imag(), end);
  } else {
    using Wide = std::conditional_t<std::floating_point<T>, double, int64_t>;
    std::array<char, 32> digits;
    char* const stop = std::to_chars(digits.begin(), digits.end(), static_cast<Wide>(number)).ptr;
    *stop = end;
    text.append(digits.data(), stop + 1 - digits.data());
  }
}

/// Calls `visit(row, column, entry)` for some of the entries of a CSR pattern on the CPU.
template <class Visit>
void for_each_entry(const Csr& a, int64_t begin, int64_t end, const Visit& visit) {
  const IndexView offsets = a.host_offsets();
  int64_t row = 0;
  for (int64_t step = int64_t{1} << bit_width(a.rows); step > 0; step /= 2) {
    if (row + step < a.rows && offsets[row + step] <= begin) row += step;
  }
  for (int64_t entry = begin; entry < end; ++entry) {
    while (offsets[row + 1] <= entry) ++row;
    visit(row, int64_t{a.columns.as<const int32_t>()[entry]}, entry);
  }
}

}  // namespace sparsum::io
