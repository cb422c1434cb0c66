#include <fmt/core.h>

#include <complex>
#include <cstdlib>
#include <numeric>

extern "C" {
#include <GraphBLAS.h>
}

#include "cpu/peers.hpp"

namespace bench {
namespace {

using Vector = std::shared_ptr<GB_Vector_opaque>;

void check(GrB_Info info) {
  if (info != GrB_SUCCESS) {
    throw std::runtime_error(fmt::format("GraphBLAS: error {}", static_cast<int>(info)));
  }
}

Vector new_vector(GrB_Index length) {
  GrB_Vector made = nullptr;
  check(GrB_Vector_new(&made, GrB_FP64, length));
  return {made, [](GrB_Vector done) { GrB_Vector_free(&done); }};
}

/// Absent entries are zeros.
sparsum::Array to_array(const Vector& vector, GrB_Index length) {
  std::vector<GrB_Index> indices(length);
  std::vector<double> values(length);
  std::vector<double> dense(length);
  check(GrB_Vector_extractTuples_FP64(indices.data(), values.data(), &length, vector.get()));
  for (GrB_Index i = 0; i < length; ++i) dense[indices[i]] = values[i];
  return sparsum::Array(dense);
}

}  // namespace

void enter_graphblas(const Problem& problem, Field& field) {
  [[maybe_unused]] static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
  const std::vector<GrB_Index> offsets(problem.offsets.begin(), problem.offsets.end());
  const std::vector<GrB_Index> columns(problem.columns.begin(), problem.columns.end());
  GrB_Matrix made = nullptr;
  check(GrB_Matrix_import_FP64(&made, GrB_FP64, problem.rows, problem.cols, offsets.data(),
                               columns.data(), problem.values.data(), offsets.size(),
                               columns.size(), columns.size(), GrB_CSR_FORMAT));
  const std::shared_ptr<GB_Matrix_opaque> a(made, [](GrB_Matrix done) { GrB_Matrix_free(&done); });
  check(GrB_Matrix_wait(made, GrB_MATERIALIZE));

  const Vector x = new_vector(problem.cols);
  std::vector<GrB_Index> all(problem.cols);
  std::iota(all.begin(), all.end(), 0);
  check(GrB_Vector_build_FP64(x.get(), all.data(), problem.x.span<const double>().data(),
                              all.size(), GrB_PLUS_FP64));
  check(GrB_Vector_wait(x.get(), GrB_MATERIALIZE));

  // Adding into a full vector of zeros takes another path through GraphBLAS, often a faster one.
  for (const bool accumulates : {false, true}) {
    const GrB_Index rows = problem.rows;
    const Vector y = new_vector(rows);
    const auto run = [=] {
      if (accumulates) {
        check(GrB_Vector_assign_FP64(y.get(), nullptr, nullptr, 0, GrB_ALL, rows, nullptr));
      }
      check(GrB_mxv(y.get(), nullptr, accumulates ? GrB_PLUS_FP64 : nullptr,
                    GrB_PLUS_TIMES_SEMIRING_FP64, a.get(), x.get(), nullptr));
      check(GrB_Vector_wait(y.get(), GrB_MATERIALIZE));
    };
    field.push_back({accumulates ? "graphblas accumulate" : "graphblas",
                     run,
                     {},
                     [=] { return to_array(y, rows); },
                     problem.product});
  }
}

std::string graphblas_version() {
  return fmt::format("{}.{}.{}", GxB_IMPLEMENTATION_MAJOR, GxB_IMPLEMENTATION_MINOR,
                     GxB_IMPLEMENTATION_SUB);
}

}  // namespace bench
