#include "ops/base/systems.hpp"

#include "core/dtype.hpp"
#include "core/error.hpp"
#include "ops/base/backend.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"

namespace sparsum {

DType computed_as(std::optional<DType> dtype) {
  return dtype && kind_of(*dtype) >= Kind::real ? *dtype : DType::float64;
}

void require_floating(std::optional<DType> dtype) {
  if (!dtype || kind_of(*dtype) >= Kind::real) return;
  fail(ErrorKind::type, "a solver computes in a real or complex type, not {}", name_of(*dtype));
}

void require_kind(std::string_view name, DType given, DType dtype) {
  if (kind_of(given) <= kind_of(dtype)) return;
  fail(ErrorKind::type, "{} is {}, but the solver computes in {}; give a complex dtype", name,
       name_of(given), name_of(dtype));
}

void require_square(std::string_view name, MatrixShape shape) {
  if (shape.rows == shape.cols) return;
  fail(ErrorKind::value, "{} must be square, not {} x {}", name, shape.rows, shape.cols);
}

void require_columns(std::string_view name, const Dense& b, const Runtime& runtime,
                     int64_t length) {
  require_same_device("the operator", runtime, name, b.runtime());
  if (b.shape[0] == length) return;
  fail(ErrorKind::value, "{0} must be a vector of length {1} or have {1} rows, but has shape ({2})",
       name, length, fmt::join(b.public_shape(), ", "));
}

void require_no_promotion(DType b, DType dtype, std::string_view holder) {
  if (kind_of(b) < Kind::real || promote(b, dtype) == dtype) return;
  fail(ErrorKind::type, "b is {}, but {} computes in {}; give it a dtype", name_of(b), holder,
       name_of(dtype));
}

void require_pattern(const SparseMatrix& a, const Csr& analysed) {
  require_same_device("the old matrix", analysed.runtime(), "the new matrix", unwrap(a).runtime());
  if (equal(arranged(unwrap(a), false, std::nullopt).csr, analysed)) return;
  fail(ErrorKind::value, "the matrix has another pattern than the one that was analysed");
}

}  // namespace sparsum
