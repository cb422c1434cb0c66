// Textbook forms of the factorisations, on dense rows, and matrices to try them on.
#pragma once

#include <numeric>

#include "solve/solve_support.hpp"

namespace sparsum::test {

using Rows = std::vector<Numbers>;

inline bool is_complex_type(DType dtype) {
  return dtype == DType::complex64 || dtype == DType::complex128;
}

inline double tolerance_for(DType dtype) {
  return dtype == DType::float32 || dtype == DType::complex64 ? 1e-4 : 1e-12;
}

inline SparseMatrix matrix_of(const Rows& rows, DType dtype, Device device) {
  HostSystem system(rows, {});
  if (!rows.empty()) system.a.pattern.cols = std::ssize(rows[0]);
  return system.matrix(device, dtype);
}

inline Rows rows_of_matrix(const SparseMatrix& a) {
  const Numbers all = to_numbers(to_dense(a));
  Rows rows;
  for (int64_t i = 0; i < a.rows(); ++i)
    rows.emplace_back(all.begin() + i * a.cols(), all.begin() + (i + 1) * a.cols());
  return rows;
}

/// A dominant diagonal and a few entries in each row. One row is full, and so is one column.
inline Rows dominant_rows(int order, DType dtype, unsigned seed, bool is_hermitian = false) {
  std::mt19937 random(seed);
  const auto draw = [&] {
    return static_cast<double>(random() % 16 + 1) / 8 * (random() % 3 == 0 ? 1 : -1);
  };
  Rows rows(order, Numbers(order));
  for (int i = 0; i < order; ++i) {
    for (int j = 0; j < order; ++j) {
      if (i == j || (random() % order >= 4 && i != order - 3 && j != 2)) continue;
      rows[i][j] = {draw(), is_complex_type(dtype) ? draw() : 0};
      if (is_hermitian) rows[j][i] = conj(rows[i][j]);
    }
  }
  for (int i = 0; i < order; ++i) {
    double sum = 1;
    for (const Number& value : rows[i]) sum += std::ceil(std::abs(value));
    rows[i][i] = {sum, is_complex_type(dtype) && !is_hermitian ? 1.0 : 0.0};
  }
  return rows;
}

inline Rows viewed(const Rows& rows, Op op) {
  Rows result = rows;
  for (size_t i = 0; i < rows.size() && op != Op::none; ++i) {
    for (size_t j = 0; j < rows.size(); ++j)
      result[i][j] = op == Op::adjoint ? conj(rows[j][i]) : rows[j][i];
  }
  return result;
}

inline Numbers dense_product(const Rows& rows, const Numbers& x) {
  Numbers y;
  for (const Numbers& row : rows)
    y.push_back(std::inner_product(row.begin(), row.end(), x.begin(), Number()));
  return y;
}

inline Numbers substituted(const Rows& rows, Numbers x, bool lower, bool unit_diagonal = false) {
  const int64_t order = std::ssize(rows);
  for (int64_t step = 0; step < order; ++step) {
    const int64_t i = lower ? step : order - 1 - step;
    for (int64_t j = lower ? 0 : i + 1; j < (lower ? i : order); ++j) x[i] -= rows[i][j] * x[j];
    if (!unit_diagonal) x[i] /= rows[i][i];
  }
  return x;
}

/// Solves by elimination without pivoting. Unless it `fills`, zeros stay zero, which is ILU(0).
inline Numbers eliminated(Rows rows, const Numbers& b, bool fills = true) {
  const Rows given = rows;
  for (size_t k = 0; k < rows.size(); ++k) {
    for (size_t i = k + 1; i < rows.size(); ++i) {
      if (rows[i][k] == Number()) continue;
      rows[i][k] /= rows[k][k];
      for (size_t j = k + 1; j < rows.size(); ++j) {
        if (fills || given[i][j] != Number()) rows[i][j] -= rows[i][k] * rows[k][j];
      }
    }
  }
  return substituted(rows, substituted(rows, b, true, true), false);
}

/// Whether the distance is at most `tolerance` times the norm of what is expected.
inline testing::AssertionResult is_close(const Array& x, const Numbers& expected,
                                         double tolerance) {
  Numbers difference = to_numbers(x);
  if (difference.size() != expected.size())
    return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < expected.size(); ++i) difference[i] -= expected[i];
  if (norm_of(difference) <= tolerance * norm_of(expected)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error is " << norm_of(difference) / norm_of(expected);
}

inline Array column_of(const Array& columns, int64_t index) {
  return columns.T().slice(index, index + 1).copy().reshape({columns.shape()[0]});
}

}  // namespace sparsum::test
