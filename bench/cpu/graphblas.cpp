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

using Matrix = std::shared_ptr<GB_Matrix_opaque>;

Matrix own(GrB_Matrix made) {
  return {made, [](GrB_Matrix done) { GrB_Matrix_free(&done); }};
}

Matrix imported(const sparsum::SparseMatrix& a) {
  [[maybe_unused]] static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
  const sparsum::Array offsets = a.offsets().astype(sparsum::DType::int64);
  const sparsum::Array columns = a.indices().astype(sparsum::DType::int64);
  GrB_Matrix made = nullptr;
  check(GrB_Matrix_import_FP64(&made, GrB_FP64, a.rows(), a.cols(), pointer<GrB_Index>(offsets),
                               pointer<GrB_Index>(columns), pointer<double>(a.values().value()),
                               offsets.size(), a.nnz(), a.nnz(), GrB_CSR_FORMAT));
  check(GrB_Matrix_wait(made, GrB_MATERIALIZE));
  return own(made);
}

sparsum::SparseMatrix exported(const Matrix& a, sparsum::MatrixShape shape) {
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

}  // namespace

void enter_graphblas(const Operands& operands, Field& field) {
  const auto enter = [&](const char* job, sparsum::MatrixShape shape,
                         const std::function<GrB_Info(GrB_Matrix)>& work) {
    const auto result = std::make_shared<Matrix>();
    const auto run = [=] {
      GrB_Matrix made = nullptr;
      check(GrB_Matrix_new(&made, GrB_FP64, shape.rows, shape.cols));
      *result = own(made);
      check(work(made));
      check(GrB_Matrix_wait(made, GrB_MATERIALIZE));
    };
    field.push_back(
        operands.contender("graphblas", job, run, [=] { return exported(*result, shape); }));
  };
  const Matrix a = imported(operands.a);
  const sparsum::Array rows = operands.rows.astype(sparsum::DType::int64);
  const sparsum::Array columns = operands.columns.astype(sparsum::DType::int64);
  enter("assemble", operands.a.shape(), [=](GrB_Matrix c) {
    return GrB_Matrix_build_FP64(c, pointer<GrB_Index>(rows), pointer<GrB_Index>(columns),
                                 pointer<double>(operands.values), rows.size(), GrB_PLUS_FP64);
  });
  enter("transpose", operands.transposed.shape(),
        [=](GrB_Matrix c) { return GrB_transpose(c, nullptr, nullptr, a.get(), nullptr); });
  if (!operands.can_add()) return;
  enter("add", operands.a.shape(), [a, t = imported(operands.transposed)](GrB_Matrix c) {
    return GrB_Matrix_eWiseAdd_BinaryOp(c, nullptr, nullptr, GrB_PLUS_FP64, a.get(), t.get(),
                                        nullptr);
  });
}

void enter_graphblas(const Square& square, Field& field) {
  const Matrix a = imported(square.a);
  const sparsum::MatrixShape shape = square.a.shape();
  for (const auto& [name, method] : {std::pair{"graphblas", GxB_DEFAULT},
                                     {"graphblas gustavson", GxB_AxB_GUSTAVSON},
                                     {"graphblas hash", GxB_AxB_HASH}}) {
    GrB_Descriptor options = nullptr;
    check(GrB_Descriptor_new(&options));
    const std::shared_ptr<GB_Descriptor_opaque> descriptor(
        options, [](GrB_Descriptor done) { GrB_Descriptor_free(&done); });
    check(GrB_Descriptor_set_INT32(options, method, static_cast<GrB_Field>(GxB_AxB_METHOD)));
    // Rows are then sorted as they are made, in the cache, and not by the wait.
    check(GrB_Descriptor_set_INT32(options, 1, static_cast<GrB_Field>(GxB_SORT)));
    const auto c = std::make_shared<Matrix>();
    const auto run = [=] {
      GrB_Matrix made = nullptr;
      check(GrB_Matrix_new(&made, GrB_FP64, shape.rows, shape.cols));
      *c = own(made);
      check(GrB_mxm(made, nullptr, nullptr, GrB_PLUS_TIMES_SEMIRING_FP64, a.get(), a.get(),
                    descriptor.get()));
      check(GrB_Matrix_wait(made, GrB_MATERIALIZE));
    };
    field.push_back(square.contender(name, "whole", run, [=] { return exported(*c, shape); }));
  }
}

void enter_graphblas(const Problem& problem, Field& field) {
  const Matrix a = imported(problem.a);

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
    field.push_back({accumulates ? "graphblas accumulate" : "graphblas", run, {}, [=, &problem] {
                       return matches(to_array(y, rows), problem.product);
                     }});
  }
}

std::string graphblas_version() {
  return fmt::format("{}.{}.{}", GxB_IMPLEMENTATION_MAJOR, GxB_IMPLEMENTATION_MINOR,
                     GxB_IMPLEMENTATION_SUB);
}

}  // namespace bench
