#include "reference.hpp"

#include <algorithm>

namespace sparsum::test {

void HostPattern::add_row(std::vector<int32_t> row) {
  std::ranges::sort(row);
  std::ranges::unique_copy(row, std::back_inserter(columns));
  offsets.push_back(nnz());
}

Numbers whole_numbers(int64_t count, DType dtype, unsigned seed) {
  const bool is_unsigned = dtype == DType::boolean || dtype == DType::uint32;
  const bool is_complex = dtype == DType::complex64 || dtype == DType::complex128;
  std::minstd_rand random(seed);
  std::uniform_int_distribution<int> draw(is_unsigned ? 0 : -3, dtype == DType::boolean ? 1 : 3);
  Numbers numbers(count);
  for (Number& number : numbers) {
    number.real(draw(random));
    if (is_complex) number.imag(draw(random));
  }
  return numbers;
}

Numbers fractions(int64_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::uniform_real_distribution<double> draw(-1, 1);
  Numbers numbers(count);
  for (Number& number : numbers) number = draw(random);
  return numbers;
}

Numbers reference_product(const HostPattern& pattern, const Numbers& values, Op op,
                          const Numbers& x) {
  Numbers y(op == Op::none ? pattern.rows() : pattern.cols);
  for (int64_t row = 0; row < pattern.rows(); ++row) {
    for (int64_t p = pattern.offsets[row]; p < pattern.offsets[row + 1]; ++p) {
      if (op == Op::none) {
        y[row] += values[p] * x[pattern.columns[p]];
      } else {
        y[pattern.columns[p]] += (op == Op::adjoint ? std::conj(values[p]) : values[p]) * x[row];
      }
    }
  }
  return y;
}

Array to_array(const Numbers& numbers, DType dtype, Device device) {
  return Array::borrow(std::span(numbers)).astype(dtype).copy().to(device);
}

Numbers to_numbers(const Array& array) { return array.to_vector<Number>(); }

SparseMatrix to_matrix(const HostPattern& pattern, Device device) {
  return SparseMatrix::from_csr({pattern.rows(), pattern.cols}, Array(pattern.offsets),
                                Array(pattern.columns))
      .to(device);
}

SparseMatrix to_matrix(const HostPattern& pattern, const Numbers& values, DType dtype,
                       Device device) {
  return to_matrix(pattern, device).with_values(to_array(values, dtype, device), {.copy = false});
}

SparseMatrix view(const SparseMatrix& matrix, Op op) {
  if (op == Op::none) return matrix;
  return op == Op::transpose ? matrix.T() : matrix.H();
}

testing::AssertionResult holds(const Array& array, const Numbers& expected, double tolerance) {
  const Numbers actual = to_numbers(array);
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  const bool is_bool = array.dtype() == DType::boolean;
  for (size_t i = 0; i < actual.size(); ++i) {
    const Number wanted = is_bool ? static_cast<double>(expected[i] != 0.0) : expected[i];
    if (actual[i] == wanted || std::abs(actual[i] - wanted) <= tolerance) continue;
    return testing::AssertionFailure()
           << "element " << i << " is " << actual[i] << ", not " << wanted;
  }
  return testing::AssertionSuccess();
}

}  // namespace sparsum::test
