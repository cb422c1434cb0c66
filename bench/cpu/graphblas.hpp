// Handles for GraphBLAS, and the ways to and from them.
#pragma once

#include <fmt/core.h>

#include <complex>
#include <cstdlib>

extern "C" {
#include <GraphBLAS.h>
}

#include "cpu/peers.hpp"

namespace bench::graphblas {

using Vector = std::shared_ptr<GB_Vector_opaque>;

inline void check(GrB_Info info) {
  if (info != GrB_SUCCESS) {
    throw std::runtime_error(fmt::format("GraphBLAS: error {}", static_cast<int>(info)));
  }
}

inline void start() { [[maybe_unused]] static const GrB_Info started = GrB_init(GrB_NONBLOCKING); }

inline Vector new_vector(GrB_Index length, GrB_Type type = GrB_FP64) {
  GrB_Vector made = nullptr;
  check(GrB_Vector_new(&made, type, length));
  return {made, [](GrB_Vector done) { GrB_Vector_free(&done); }};
}

using Matrix = std::shared_ptr<GB_Matrix_opaque>;

inline Matrix own(GrB_Matrix made) {
  return {made, [](GrB_Matrix done) { GrB_Matrix_free(&done); }};
}

inline Matrix imported(const sparsum::SparseMatrix& a) {
  start();
  const sparsum::Array offsets = a.offsets().astype(sparsum::DType::int64);
  const sparsum::Array columns = a.indices().astype(sparsum::DType::int64);
  GrB_Matrix made = nullptr;
  check(GrB_Matrix_import_FP64(&made, GrB_FP64, a.rows(), a.cols(), pointer<GrB_Index>(offsets),
                               pointer<GrB_Index>(columns), pointer<double>(a.values().value()),
                               offsets.size(), a.nnz(), a.nnz(), GrB_CSR_FORMAT));
  check(GrB_Matrix_wait(made, GrB_MATERIALIZE));
  return own(made);
}

inline sparsum::SparseMatrix exported(const Matrix& a, sparsum::MatrixShape shape) {
  std::array<GrB_Index, 3> sizes{};
  check(GrB_Matrix_exportSize(sizes.data(), &sizes[1], &sizes[2], GrB_CSR_FORMAT, a.get()));
  const auto room = [&](int i, sparsum::DType dtype) {
    return sparsum::Array::empty({static_cast<int64_t>(sizes[i])}, dtype);
  };
  const sparsum::Array offsets = room(0, sparsum::DType::int64);
  const sparsum::Array columns = room(1, sparsum::DType::int64);
  const sparsum::Array values = room(2, sparsum::DType::float64);
  check(GrB_Matrix_export_FP64(pointer<GrB_Index>(offsets), pointer<GrB_Index>(columns),
                               pointer<double>(values), sizes.data(), &sizes[1], &sizes[2],
                               GrB_CSR_FORMAT, a.get()));
  return sparsum::SparseMatrix::from_csr(shape, offsets, columns, values, {.validate = false});
}

}  // namespace bench::graphblas
