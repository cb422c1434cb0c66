// Systems on the host, and the serial check of what a solver claims about them.
#pragma once

#include <cstdlib>

#include "support/reference.hpp"

namespace sparsum::test {

inline constexpr std::array all_methods = {SolverMethod::cg, SolverMethod::minres,
                                           SolverMethod::bicgstab, SolverMethod::gmres};

inline bool takes_a_sample(Device device) { return device != Device() && !is_thorough(); }

/// Each type costs a GPU back end some forty programs.
inline std::vector<DType> solver_types(Device device) {
  if (takes_a_sample(device)) return {DType::float64};
  return {DType::float32, DType::float64, DType::complex64, DType::complex128};
}

inline double norm_of(const Numbers& x) {
  double norm = 0;
  for (const Number& value : x) norm = std::hypot(norm, std::abs(value));
  return norm;
}

struct HostSystem {
  /// From dense rows, without their zeros.
  HostSystem(const std::vector<Numbers>& rows, Numbers right) : b(std::move(right)) {
    a.pattern.cols = std::ssize(rows);
    for (const Numbers& row : rows) {
      std::vector<int32_t> columns;
      for (int32_t j = 0; j < std::ssize(row); ++j) {
        if (row[j] == Number()) continue;
        columns.push_back(j);
        a.values.push_back(row[j]);
      }
      a.pattern.add_row(columns);
    }
  }

  /// `growth` makes the diagonal uneven, which gives Jacobi something to do.
  static HostSystem tridiagonal(int32_t order, Number below, double on, Number above,
                                double growth = 0) {
    HostSystem system({}, whole_numbers(order, DType::float64, 1));
    system.a.pattern.cols = order;
    for (int32_t i = 0; i < order; ++i) {
      std::vector<int32_t> columns;
      for (int32_t j = std::max(i - 1, 0); j < std::min(i + 2, order); ++j) {
        columns.push_back(j);
        system.a.values.push_back(
            std::array{below, Number(on + growth * (i % 7)), above}[j - i + 1]);
      }
      system.a.pattern.add_row(columns);
    }
    return system;
  }

  SparseMatrix matrix(Device device, DType dtype = DType::float64) const {
    return to_matrix(a.pattern, a.values, dtype, device);
  }
  Array right(Device device, DType dtype = DType::float64) const {
    return to_array(b, dtype, device);
  }

  SolveResult solved(Device device, const SolverOptions& how,
                     const SolveOptions& options = {}) const {
    const DType dtype = how.dtype.value_or(DType::float64);
    return solve(matrix(device, dtype), right(device, dtype), how, options);
  }

  double residual_of(const Array& x) const {
    Numbers r = reference_product(a.pattern, a.values, Op::none, to_numbers(x));
    for (size_t i = 0; i < r.size(); ++i) r[i] -= b[i];
    return norm_of(r);
  }

  /// The reason, and a residual that is the true one to within `slack` of b.
  void expect(const SolveResult& result, StopReason reason, double slack = 1e-13) const {
    EXPECT_EQ(name_of(result.reason), name_of(reason));
    EXPECT_EQ(result.converged, reason == StopReason::converged);
    EXPECT_NEAR(result.residual, residual_of(result.x), slack * norm_of(b));
  }

  void expect_solved(const SolveResult& result) const {
    const bool is_single =
        result.x.dtype() == DType::float32 || result.x.dtype() == DType::complex64;
    expect(result, StopReason::converged, is_single ? 1e-6 : 1e-13);
    EXPECT_LE(result.residual, (is_single ? 1e-5 : 1e-8) * norm_of(b));
  }

  HostMatrix a;
  Numbers b;
};

}  // namespace sparsum::test
